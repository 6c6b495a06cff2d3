package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/internal/diff"
	"github.com/ponder/ponder/internal/service"
)

func (a *app) diff() *cobra.Command {
	return &cobra.Command{
		Use:   "diff SESSION SESSION",
		Short: "Show where two sessions' decisions and conclusions part",
		Args:  cobra.ExactArgs(2),
		RunE: a.withService(func(ctx context.Context, s *service.Service, args []string) error {
			first, err := s.At(ctx, args[0], 0)
			if err != nil {
				return err
			}
			second, err := s.At(ctx, args[1], 0)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(diff.Of(first, second))
			}
			return a.stdout.Markdown(diff.Report(first, second, s.Voice(first)))
		}),
	}
}
