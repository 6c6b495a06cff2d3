package main

import (
	"github.com/spf13/cobra"

	"github.com/ponder/ponder/internal/service"
)

func (a *app) resume() *cobra.Command {
	command := &cobra.Command{
		Use:   "resume SESSION",
		Short: "Go on after a crash, Ctrl-C or a model's failure",
		Long: "Goes on from the last recorded event, with the run's own models and limits unless others are given.\n" +
			"No step that has a reply is asked again.",
		Args: cobra.ExactArgs(1),
	}
	a.workspaceFlag(command.Flags(), "the run's own")
	limits := limitFlags(command.Flags())
	command.RunE = func(command *cobra.Command, args []string) error {
		return a.advanceRun(command.Context(), func(s *service.Service) (service.Checkpoint, error) {
			return s.Resume(command.Context(), args[0], limits())
		})
	}
	return command
}
