package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/text"
)

func (a *app) status() *cobra.Command {
	return &cobra.Command{
		Use:   "status SESSION",
		Short: "Say where a run stands, and what to do next",
		Args:  cobra.ExactArgs(1),
		RunE: a.withService(func(ctx context.Context, s *service.Service, args []string) error {
			return a.printHeadline(ctx, s, args[0])
		}),
	}
}

// printHeadline prints a session's status. In place of the report it writes one line about the run,
// the answers so far and the steps in progress.
func (a *app) printHeadline(ctx context.Context, s *service.Service, session string) error {
	status, err := s.Status(ctx, session)
	if err != nil {
		return err
	}
	if !a.json {
		headline := fmt.Sprintf("[%s] %s %s at event %d",
			status.Session, status.Protocol, status.Status, status.Sequence)
		if status.Interrupted {
			headline += ", but interrupted: no process is working on it"
		}
		a.stdout.Say(headline)
		for _, answered := range status.Answers {
			a.stdout.Hang("  "+answered.Question+": ", text.Clip(answered.Text, 200))
			a.stdout.Hang("    → ", text.Line(answered.Answer))
		}
		for _, step := range status.Working {
			a.stdout.Say(fmt.Sprintf("  %s: %s, %s", step.ID, step.Role, step.Task))
		}
		status.Report = ""
	}
	return a.print(status)
}
