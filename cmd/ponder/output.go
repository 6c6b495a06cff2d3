package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/text"
)

// print writes a status. The result goes to stdout; any error and the suggested next command go to stderr.
func (a *app) print(status service.Status) error {
	status.Next = a.nextCommand(status)
	if a.json {
		if status.Error != "" {
			a.stderr.Complain("ponder", status.Error)
		}
		return a.printJSON(status)
	}
	if err := a.printBody(status); err != nil {
		return err
	}
	if status.Error != "" {
		a.stderr.Complain("ponder", status.Error)
	}
	if status.Next != "" {
		a.stderr.Say(text.Voice(status.Language).Say("[Next] %s", "[다음] %s", status.Next))
	}
	return nil
}

// printBody writes the report if there is one, and otherwise the open question and the open steps.
func (a *app) printBody(status service.Status) error {
	if status.Report != "" {
		return a.stdout.Markdown(status.Report)
	}
	if status.Question != nil {
		a.stdout.Question(status.Question, text.Voice(status.Language))
	}
	for _, step := range status.Steps {
		a.stdout.Say(fmt.Sprintf("[%s] %s, %s\n\n%s\n", step.ID, step.Role, step.Task, step.Prompt))
	}
	return nil
}

func (a *app) printJSON(v any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// nextCommand returns the command line that the user should run next, or "" if there is none.
func (a *app) nextCommand(status service.Status) string {
	if a.hideNextCommand {
		return ""
	}
	ponder := "ponder" + a.storeFlags
	switch status.Awaits() {
	case service.AwaitsResume:
		return ponder + " resume " + status.Session
	case service.AwaitsModel:
		return ponder + " status " + status.Session
	case service.AwaitsReply:
		return ponder + " submit " + status.Session + " " + status.Steps[0].ID + " < reply.json"
	case service.AwaitsAnswer:
		return ponder + " answer " + status.Session + " " + status.Question.ID + " OPTION"
	case service.AwaitsChange:
		return ponder + " verify " + status.Session
	case service.AwaitsFix:
		return a.howToFix(ponder, status)
	case service.AwaitsChoice:
		return ponder + " choose " + status.Session + " PERSONA"
	}
	return ""
}

var (
	shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	userInfo  = regexp.MustCompile(`(^|,|://)[^,/]*@`)
)

// shellQuote returns s as one word for a POSIX shell. It adds quotes only if they are needed.
func shellQuote(s string) string {
	if shellSafe.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// withoutSecret puts a placeholder for the password or token in NATS URLs.
func withoutSecret(urls string) string { return userInfo.ReplaceAllString(urls, "${1}SECRET@") }
