package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/archive"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
)

func (a *app) importFile() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Add an export's events to the log",
		Long: "Checks the whole file first, and then appends what the log lacks. " +
			"An unfinished run waits for `resume`. FILE may be -.",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			file, err := a.readArchive(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			return a.useService(command.Context(), a.config(), func(s *service.Service) error {
				imported, err := s.Import(command.Context(), file)
				if err != nil {
					return err
				}
				if a.json {
					return a.printJSON(imported)
				}
				last := imported.Sessions[len(imported.Sessions)-1]
				a.stdout.Say(fmt.Sprintf("Sessions: %d (the last is %s). Events added: %d. Already there: %d.",
					len(imported.Sessions), last, imported.Added, imported.Present))
				return nil
			})
		},
	}
}

// readArchive reads an exported file, or standard input for "-". The caller must close the archive.
func (a *app) readArchive(path string) (*archive.Archive, error) {
	if path == "-" {
		return a.untilInterrupted(archive.Read, a.stdin)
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
	return archive.Read(file)
}

// namesFile reports whether a "SESSION | FILE" argument means a file. It does if it is "-", if such a file exists,
// or if it could not be the name of a session.
func namesFile(argument string) bool {
	info, err := os.Stat(argument)
	fileExists := err == nil && !info.IsDir()
	return argument == "-" || fileExists || !events.ValidName(strings.ToLower(argument))
}
