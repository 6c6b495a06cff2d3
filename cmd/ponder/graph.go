package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/web/picture"
)

func (a *app) graph() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "graph SESSION",
		Short: "Print a session's thought graph",
		Args:  cobra.ExactArgs(1),
	}
	at := atFlag(command)
	command.Flags().StringVar(&format, "format", "tree", "tree, mermaid, dot, svg or json")
	command.RunE = a.withService(func(ctx context.Context, s *service.Service, args []string) error {
		state, err := s.At(ctx, args[0], *at)
		if err != nil {
			return err
		}
		var out string
		format = strings.ToLower(format)
		switch {
		case a.json || format == "json":
			return a.printJSON(state.Graph.Document())
		case format == "tree":
			a.stdout.Tree(state.Graph.Tree())
			return nil
		case format == "mermaid":
			out = state.Graph.Mermaid()
		case format == "dot":
			out = state.Graph.DOT()
		case format == "svg":
			out = picture.SVG(&state.Graph, picture.Options{})
		default:
			return actors.Refuse(actors.ErrInvalid, "--format must be tree, mermaid, dot, svg or json, not %q", format)
		}
		_, err = io.WriteString(a.stdout, out)
		return err
	})
	return command
}

// atFlag adds --at, whose value stays 0 if it is left out.
func atFlag(command *cobra.Command) *int {
	at := command.Flags().Int("at", 0, "as it was after event `N`")
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if command.Flags().Changed("at") && *at < 1 {
			return actors.Refuse(actors.ErrInvalid, "--at must be 1 or more: events are numbered from 1")
		}
		return nil
	}
	return at
}
