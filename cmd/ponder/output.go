package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/ponder/ponder/internal/check"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/text"
)

// print writes a status. The result goes to stdout; any error and the suggested next commands go to stderr.
func (a *app) print(status service.Status) error {
	next := a.nextCommands(status)
	status.Next = optional(next, 0)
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
	for _, command := range next {
		a.stderr.Say(text.Voice(status.Language).Say("[Next] %s", "[다음] %s", command))
	}
	return nil
}

// printBody writes the report if there is one, and otherwise the open questions and the open steps.
func (a *app) printBody(status service.Status) error {
	if status.Report != "" {
		return a.stdout.Markdown(status.Report)
	}
	for i, q := range status.Questions {
		if i > 0 {
			a.stdout.Say("")
		}
		a.stdout.Question(q, text.Voice(status.Language))
	}
	for _, step := range status.Steps {
		a.stdout.Say(fmt.Sprintf("[%s] %s, %s\n\n%s\n", step.ID, step.Role, step.Task, step.Prompt))
	}
	return nil
}

func (a *app) printJSON(v any) error {
	encoder := json.NewEncoder(escapingWriter{a.stdout})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// eventWriter returns the writer for events on their way to stdout through w. Only a terminal gets them escaped:
// a file or a pipe gets the very bytes that are stored.
func (a *app) eventWriter(w io.Writer) io.Writer {
	if file, ok := a.stdout.Writer.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return escapingWriter{w}
	}
	return w
}

// An escapingWriter writes JSON with the characters escaped that could control a terminal or reorder its line.
// The JSON's meaning stays the same. Each write must hold whole characters.
type escapingWriter struct{ io.Writer }

var unsafeInJSON = regexp.MustCompile(`[\x{7f}-\x{9f}\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

func (w escapingWriter) Write(text []byte) (int, error) {
	_, err := w.Writer.Write(unsafeInJSON.ReplaceAllFunc(text, func(character []byte) []byte {
		r, _ := utf8.DecodeRune(character)
		return fmt.Appendf(nil, `\u%04x`, r)
	}))
	if err != nil {
		return 0, err
	}
	return len(text), nil
}

// nextCommands returns the command lines that the user should run next: one for each open question,
// and otherwise one at most.
func (a *app) nextCommands(status service.Status) []string {
	if a.hideNextCommand {
		return nil
	}
	var commands []string
	suggest := func(command string, args ...string) {
		words := append([]string{"ponder" + a.storeFlags, command, status.Session}, args...)
		commands = append(commands, strings.Join(words, " "))
	}
	switch status.Awaits() {
	case service.AwaitsResume:
		suggest("resume")
	case service.AwaitsModel:
		suggest("status")
	case service.AwaitsReply:
		suggest("submit", status.Steps[0].ID, "< reply.json")
	case service.AwaitsAnswer:
		for _, q := range status.Questions {
			suggest("answer", q.ID, "OPTION")
		}
	case service.AwaitsChange:
		suggest("verify")
	case service.AwaitsFix:
		return []string{a.howToFix("ponder"+a.storeFlags, status)}
	case service.AwaitsNothing:
		if status.AwaitsRecord() {
			status.Session = cmp.Or(status.Verify.Session, status.Session)
			suggest("record", "--write")
		}
	case service.AwaitsChoice:
		suggest("choose", "PERSONA")
	}
	return commands
}

// shellQuote returns s as one word for a POSIX shell. It adds quotes only if they are needed.
func shellQuote(s string) string { return check.Line([]string{s}) }

// withoutSecret puts a placeholder for the password or token in NATS URLs.
// It parses no URL, because a password with a slash or a comma must be hidden too.
func withoutSecret(urls string) string {
	parts := strings.Split(urls, "://")
	for i, part := range parts {
		if at := strings.LastIndex(part, "@"); at >= 0 {
			parts[i] = "SECRET" + part[at:]
		}
	}
	return strings.Join(parts, "://")
}
