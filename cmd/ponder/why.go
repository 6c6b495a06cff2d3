package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
)

func (a *app) why() *cobra.Command {
	return &cobra.Command{
		Use:   "why [SESSION] [THOUGHT | CLAUSE | WORDS]",
		Short: "Show what a decision was between, or what a conclusion rests on",
		Args:  cobra.MinimumNArgs(1),
		RunE: a.withService(func(ctx context.Context, s *service.Service, args []string) error {
			a.workspace = cmp.Or(a.workspace, string(workspace.Current()))
			state, explanation, err := s.Explain(ctx, args[0], args[1:])
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(explanation)
			}
			return a.stdout.Markdown(explanation.Report(s.Voice(state)))
		}),
	}
}
