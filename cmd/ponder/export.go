package main

import (
	"bufio"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/service"
)

func (a *app) export() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   "export SESSION | --all",
		Short: "Write events to standard output as CloudEvents, one a line",
		Args:  oneOrAll(&all),
		RunE: a.withService(func(ctx context.Context, s *service.Service, args []string) error {
			out := bufio.NewWriter(a.stdout)
			if !all {
				return errors.Join(admin.Of(s.Store).Export(ctx, args[0], a.eventWriter(out)), out.Flush())
			}
			err := errors.Join(admin.Of(s.Store).ExportAll(ctx, a.eventWriter(out)), out.Flush())
			if err == nil && s.IsEmpty(ctx) {
				a.stderr.Complain("warning", "the log is empty, and so is this export; check --data-dir")
			}
			return err
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "every session")
	return command
}

// oneOrAll accepts one argument, or none with --all.
func oneOrAll(all *bool) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if (*all && len(args) == 0) || (!*all && len(args) == 1) {
			return nil
		}
		return errors.New("name one, or give --all")
	}
}
