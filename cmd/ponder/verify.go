package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/text"
)

func (a *app) verify() *cobra.Command {
	command := &cobra.Command{
		Use:   "verify SESSION|RECORD",
		Short: "Check a finished change against what was agreed",
		Long: "Reads the work tree's changes since the contract was made, and gives a verdict on each clause.\n" +
			"Exits with 5 unless every clause is met.",
		Example: `  ponder verify last
  ponder verify docs/decisions/0007-retry-payments.md --base origin/main`,
		Args: cobra.ExactArgs(1),
	}
	flags := command.Flags()
	run := flags.Int("run", 0, "the think run that made the contract (default: the latest)")
	base := flags.String("base", "", "the `commit` to compare with (default: the contract's)")
	result := flags.String("result", "", "a `file` with a diff, in place of the work tree's changes")
	a.startsProtocol(command, events.Verify, func(request *service.Start, args []string) (err error) {
		request.Run = *run
		request.Base = *base
		if *result != "" {
			document, err := a.readDocument(*result)
			if err != nil {
				return err
			}
			request.Result = &document
		}
		if strings.ContainsAny(args[0], `./\`) { // No session id has one of these.
			request.Record, err = a.readRecord(args[0])
		} else {
			request.Session = args[0]
		}
		return err
	})
	_ = flags.MarkHidden("session") // It is the argument here.
	return command
}

// readRecord reads a decision record, and names it by its path in the repository.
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
	if inside, err := filepath.Rel(string(folder), absolute); err == nil && filepath.IsLocal(inside) {
		document.Name = filepath.ToSlash(inside)
	}
	a.recordPath = path
	return &document, nil
}

// howToFix says what does not fit, and gives the command that verifies again.
func (a *app) howToFix(ponder string, status service.Status) string {
	v := text.Voice(status.Language)
	if status.Verify == nil {
		return status.HowToFix(v, "git diff | "+ponder+" think --session "+status.Session+" --result -")
	}
	again := ponder + " verify " + shellQuote(cmp.Or(a.recordPath, status.Verify.Record))
	if status.Verify.Run != 0 && a.recordPath == "" {
		again = ponder + " verify " + status.Session + " --run " + strconv.Itoa(status.Verify.Run)
	}
	if status.Verify.NamedBase {
		again += " --base " + shellQuote(fmt.Sprintf("%.12s", status.Verify.Base))
	} else if status.Verify.Base == "" {
		again += " --result FILE"
	}
	return status.HowToFix(v, again)
}
