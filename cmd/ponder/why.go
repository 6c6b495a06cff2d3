package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/internal/service"
)

func (a *app) why() *cobra.Command {
	return &cobra.Command{
		Use:   "why SESSION [THOUGHT]",
		Short: "Show the evidence, objections and decisions under a conclusion",
		Args:  cobra.RangeArgs(1, 2),
		RunE: a.withService(func(ctx context.Context, s *service.Service, args []string) error {
			state, err := s.At(ctx, args[0], 0)
			if err != nil {
				return err
			}
			grounds, err := service.Why(state, optional(args, 1))
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(grounds)
			}
			return a.stdout.Markdown(grounds.Report(s.Voice(state)))
		}),
	}
}
