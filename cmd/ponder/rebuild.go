package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/service"
)

func (a *app) rebuild() *cobra.Command {
	return &cobra.Command{
		Use:   "rebuild",
		Short: "Throw away what is derived from the log, index it again, and check that every session loads",
		Args:  cobra.NoArgs,
		RunE: a.withService(func(ctx context.Context, s *service.Service, _ []string) error {
			return a.printChecked(admin.Of(s.Store).Rebuild(ctx))
		}),
	}
}
