package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/admin/archive"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
)

func (a *app) importFile() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Add an export's events to the log",
		Long: "Checks the whole file first, and then appends what the log lacks. " +
			"A session that lacks an event is imported up to there, and the exit code is then 1. " +
			"An unfinished run waits for `resume`. FILE may be -.",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			file, err := a.readArchive(archive.ReadWithHoles, args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			return a.useService(command.Context(), a.config(), func(s *service.Service) error {
				imported, err := admin.Of(s.Store).Import(command.Context(), file)
				if err != nil {
					return err
				}
				if len(imported.Forgotten) > 0 {
					a.stderr.Complain("warning", "left out, because they or their parents were forgotten here: "+
						strings.Join(imported.Forgotten, ", "))
				}
				return a.printImported(imported)
			})
		},
	}
}

// printImported returns exitFailed if any event was left out.
func (a *app) printImported(imported admin.Imported) error {
	if a.json {
		if err := a.printJSON(imported); err != nil {
			return err
		}
	} else {
		last := ""
		if n := len(imported.Sessions); n > 0 {
			last = " (the last is " + imported.Sessions[n-1] + ")"
		}
		a.stdout.Say(fmt.Sprintf("Sessions: %d%s. Events added: %d. Already there: %d.",
			len(imported.Sessions), last, imported.Added, imported.Present))
	}
	for _, left := range imported.LeftOut {
		a.stderr.Complain("ponder", fmt.Sprintf("session %s lacks an event. Later events left out: %d",
			left.Session, left.Events))
	}
	if len(imported.LeftOut) > 0 {
		return exitFailed
	}
	return nil
}

// readArchive calls read on an exported file, or on standard input for "-". The caller must close the archive.
func (a *app) readArchive(read func(io.Reader) (*archive.Archive, error), path string) (*archive.Archive, error) {
	if path == "-" {
		return a.untilInterrupted(read, a.stdin)
	}
	path, err := workspace.Expand(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, actors.Refuse(actors.ErrNotFound, "%s is a folder; a data directory goes after --data-dir", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, actors.Refuse(actors.ErrNotFound, "%v", err)
	}
	defer file.Close()
	return read(file)
}

// namesFile reports whether a "SESSION | FILE" argument means a file. It does if it is "-", if such a file exists,
// or if it could not be the name of a session.
func namesFile(argument string) bool {
	info, err := os.Stat(argument)
	fileExists := err == nil && !info.IsDir()
	return argument == "-" || fileExists || !events.ValidName(strings.ToLower(argument))
}
