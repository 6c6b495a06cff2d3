package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
)

// recorded is what `record --json` prints.
type recorded struct {
	Session  string          `json:"session"`
	Run      int             `json:"run"`
	Title    string          `json:"title"`
	Status   string          `json:"status"`
	Date     string          `json:"date"`
	Commit   string          `json:"commit,omitempty"`
	Language events.Language `json:"language"`
	Clauses  []events.Clause `json:"clauses"`
	Markdown string          `json:"markdown"`
	Path     string          `json:"path,omitempty"`
	Saved    contract.Saved  `json:"saved,omitempty"`
}

func (a *app) record() *cobra.Command {
	command := &cobra.Command{
		Use:   "record SESSION",
		Short: "Print a run as a decision record, or save it in the repository",
		Args:  cobra.ExactArgs(1),
	}
	flags := command.Flags()
	run := flags.Int("run", 0, "the run's `number` (default: the latest completed run that is no verification)")
	format := flags.String("format", "madr", "madr for a decision record, or pr for a pull request's description")
	write := flags.Bool("write", false, "save the record in the folder that --decisions-dir names, and print its path")
	command.RunE = a.withService(func(ctx context.Context, s *service.Service, args []string) error {
		forPullRequest := strings.EqualFold(*format, "pr")
		switch {
		case !forPullRequest && !strings.EqualFold(*format, "madr"):
			return actors.Refuse(actors.ErrInvalid, "--format must be madr or pr, not %q", *format)
		case forPullRequest && *write:
			return actors.Refuse(actors.ErrInvalid, "--write saves only a decision record; leave out --format pr")
		}
		draft, err := s.Draft(ctx, args[0], *run, workspace.Current())
		if err != nil {
			return err
		}
		out := recorded{
			Session: draft.Session, Run: draft.Run, Title: draft.Title, Status: draft.Status, Date: draft.Date,
			Commit: draft.Commit, Language: draft.Language, Clauses: append([]events.Clause{}, draft.Clauses...),
			Markdown: draft.Markdown(),
		}
		if forPullRequest {
			out.Markdown = draft.PullRequest()
		}
		if *write {
			if out.Path, out.Saved, err = saveRecord(ctx, s, draft); err != nil {
				return err
			}
		}
		return a.printRecorded(out)
	})
	return command
}

// saveRecord saves a record in the repository around the current folder or, outside git, under that folder.
// The path that it returns is relative to the current folder.
func saveRecord(ctx context.Context, s *service.Service, draft *contract.Draft) (string, contract.Saved, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", "", err
	}
	root := cmp.Or(string(workspace.Current()), here)
	saved, err := s.SaveDraft(ctx, draft, workspace.Workspace(root))
	if err != nil {
		return "", "", err
	}
	path, err := filepath.Rel(here, filepath.Join(root, draft.Path))
	return path, saved, err
}

// printRecorded prints the Markdown unrendered even on a terminal, since it is there to be copied.
func (a *app) printRecorded(out recorded) error {
	if out.Saved == contract.Kept {
		a.stderr.Complain("warning", out.Path+" has been edited, so it was left as it is; "+
			"leave out --write to see what would have been written")
	}
	switch {
	case a.json:
		return a.printJSON(out)
	case out.Path != "":
		a.stdout.Say(out.Path)
		return nil
	}
	_, err := a.stdout.Write([]byte(out.Markdown))
	return err
}
