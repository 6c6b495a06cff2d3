package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
)

func (a *app) amend() *cobra.Command {
	command := &cobra.Command{
		Use:   "amend [RECORD|SESSION] ID",
		Short: "Change or withdraw one clause",
		Long: "Marks the clause as superseded, and leaves the others as they are.\n" +
			"ID alone is a clause of the open contract, or a ref such as 0003/D1, which `ponder clauses` lists.",
		Example: `  ponder amend 0003/D1 --text "Retry 5 times" --why "3 was too few for the new gateway"
  ponder amend last boundary --withdraw --why "The upgrade needs go.mod"`,
		Args: cobra.RangeArgs(1, 2),
	}
	request := service.Start{Protocol: events.Amend, AcceptEditsVia: events.ViaCommand}
	flags := command.Flags()
	flags.StringVar(&request.Input, "text", "", "what the clause is to say")
	flags.StringVar(&request.Why, "why", "", "the reason")
	flags.StringVar(&request.CheckWith, "check", "", "the new clause's check; the old one goes with the old words")
	flags.StringArrayVar(&request.Protect, "protect", nil, "a `path` that the new clause protects; may be repeated")
	withdraw := flags.Bool("withdraw", false, "withdraw the clause")
	command.MarkFlagsOneRequired("text", "withdraw")
	for _, name := range []string{"text", "check", "protect"} {
		command.MarkFlagsMutuallyExclusive(name, "withdraw")
	}
	command.RunE = a.withService(func(ctx context.Context, s *service.Service, args []string) (err error) {
		if strings.TrimSpace(request.Input) == "" && !*withdraw {
			return actors.Refuse(actors.ErrInvalid, "--text is empty; to withdraw the clause, give --withdraw")
		}
		a.workspace = string(workspace.Current())
		request.Clause = args[len(args)-1]
		if len(args) == 2 && service.NamesRecord(args[0]) {
			request.Record, err = a.readRecord(args[0])
		} else if len(args) == 2 {
			request.Session = args[0]
		}
		if err != nil {
			return err
		}
		return a.startAndFollow(ctx, s, request)
	})
	return command
}
