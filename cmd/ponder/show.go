package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/text"
)

func (a *app) show() *cobra.Command {
	command := &cobra.Command{
		Use:   "show SESSION",
		Short: "Print a session's reports, and the questions that it can be forked at",
		Args:  cobra.ExactArgs(1),
	}
	at := atFlag(command)
	command.RunE = a.withService(func(ctx context.Context, s *service.Service, args []string) error {
		status, err := s.Show(ctx, args[0], *at)
		if err != nil {
			return err
		}
		a.hideNextCommand = *at > 0 // an earlier state cannot be acted on
		if err := a.print(status); err != nil || a.json {
			return err
		}
		for _, point := range status.ForkPoints {
			a.stderr.Say(fmt.Sprintf("[Fork point] %s, event %d: %s (answered %s, of %s)",
				point.Question, point.At, text.Clip(point.Text, 60), point.Answered, text.Join(point.Options)))
		}
		return nil
	})
	return command
}
