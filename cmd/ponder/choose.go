package main

import (
	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
)

func (a *app) choose() *cobra.Command {
	return &cobra.Command{
		Use:   "choose SESSION PERSONA",
		Short: "Record which move of a debate you took",
		Args:  cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			return a.advanceRun(command.Context(), func(s *service.Service) (service.Checkpoint, error) {
				return s.Choose(command.Context(), args[0], rules.Choose{Persona: args[1], Channel: events.ViaCommand})
			})
		},
	}
}
