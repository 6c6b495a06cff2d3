package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/check"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections/text"
)

func (a *app) verify() *cobra.Command {
	command := &cobra.Command{
		Use:   "verify [SESSION|FILE]",
		Short: "Check a finished change against what was agreed",
		Long: "Reads what the task has changed since the contract was made, and gives a verdict on each clause.\n" +
			"With no argument, that is this repository's open contract, the records that the change adds, and the\n" +
			"lasting clauses that it touches. FILE is a record, a spec, a plan or an ADR, or - for standard input.\n" +
			"Exits with 5 if the change is broken, or not proven.",
		Example: `  ponder verify --exec
  ponder verify docs/decisions/0007-retry-payments.md --base origin/main`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := command.Flags()
	run := flags.Int("run", 0, "the think run that made the contract (default: the latest)")
	base := flags.String("base", "", "a `commit` or branch to compare with, besides the contract's commit")
	result := flags.String("result", "", "a `file` with a diff, in place of the work tree's changes")
	acceptEdits := flags.Bool("accept-edits", false, "accept that clauses or tests have been weakened")
	noModel := flags.Bool("no-model", false, "decide only what code and the checks can; needs no key")
	exec := flags.Bool("exec", false, "run the clauses' checks")
	timeout := flags.Duration("check-timeout", check.DefaultTimeout, "how long one check may take")
	a.startsProtocol(command, events.Verify, func(request *service.Start, args []string) (err error) {
		request.Run = *run
		request.Base = *base
		request.MayAsk = a.ask != nil
		request.NoModel = *noModel
		if *timeout <= 0 {
			return actors.Refuse(actors.ErrInvalid, "--check-timeout must be above 0, not %s", *timeout)
		}
		if *exec || a.ask != nil {
			request.RunChecks = a.checkRunner(!*exec, *timeout)
		}
		if *acceptEdits {
			request.AcceptEditsVia = events.ViaCommand
		}
		if *result != "" {
			document, err := a.readDocument(*result)
			if err != nil {
				return err
			}
			request.Result = &document
		}
		if name := optional(args, 0); service.NamesRecord(name) {
			request.Record, err = a.readRecord(name)
		} else {
			request.Session = cmp.Or(name, request.Session)
		}
		return err
	})
	_ = flags.MarkHidden("session") // It works, but the argument is the usual way to name a session here.
	return command
}

// readRecord reads a decision record, or names it by its path if it is in the project.
func (a *app) readRecord(path string) (*events.Document, error) {
	document, err := a.readDocument(path)
	if err != nil {
		return nil, err
	}
	if document.Text == "" {
		return nil, actors.Refuse(actors.ErrInvalid, "%s is empty, so it has no clauses", path)
	}
	folder, _ := a.openWorkspace("") // The command has opened it once already.
	absolute, _ := filepath.Abs(path)
	absolute, _ = filepath.EvalSymlinks(absolute)
	root, _ := filepath.EvalSymlinks(string(cmp.Or(workspace.Around(string(folder)), folder)))
	inside, err := filepath.Rel(root, absolute)
	if folder != "" && err == nil && filepath.IsLocal(inside) && strings.EqualFold(filepath.Ext(inside), ".md") {
		document = events.Document{Name: filepath.ToSlash(inside)} // The service reads it, and can read it again.
	}
	a.recordPath = path
	return &document, nil
}

// howToFix says what does not fit, and gives the command that verifies again.
func (a *app) howToFix(ponder string, status service.Status) string {
	v := text.Voice(status.Language)
	if status.Verify == nil {
		again := "git diff | " + ponder + " think --session " + status.Session + " --result -"
		return status.HowToFix(v, service.Advice{Again: again})
	}
	again := ponder + " verify"
	if file := cmp.Or(a.recordPath, status.Verify.Record); file != "" {
		again += " " + shellQuote(file)
	}
	if status.Verify.Run != 0 && a.recordPath == "" {
		session := cmp.Or(status.Verify.Session, status.Session)
		again = fmt.Sprintf("%s verify %s --run %d", ponder, session, status.Verify.Run)
	}
	if status.Verify.NamedBase {
		again += " --base " + shellQuote(cmp.Or(status.Verify.Ref, status.Verify.Base))
	} else if status.Verify.Base == "" {
		again += " --result FILE"
	}
	if status.Verify.NoModel {
		again += " --no-model"
	}
	return status.HowToFix(v, service.Advice{Again: again, Accept: "--accept-edits", Ponder: ponder})
}
