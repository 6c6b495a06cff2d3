package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/internal/service"
)

func (a *app) cancel() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel SESSION",
		Short: "End a run for good",
		Args:  cobra.ExactArgs(1),
		RunE: a.withService(func(ctx context.Context, s *service.Service, args []string) error {
			checkpoint, err := s.Cancel(ctx, args[0])
			if err != nil {
				return err
			}
			return a.printHeadline(ctx, s, checkpoint.Session)
		}),
	}
}
