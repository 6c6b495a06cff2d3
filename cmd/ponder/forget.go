package main

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/terminal"
	"github.com/ponder/ponder/projections/sessions"
)

func (a *app) forget() *cobra.Command {
	var request admin.Forget
	var yes bool
	command := &cobra.Command{
		Use:   "forget SESSION",
		Short: "Erase a session's text for good",
		Long: "Replaces each of the session's events with one that has no content. This cannot be undone. " +
			"If it is interrupted, run it again. With --nats it takes an operator's credentials.",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			request.Session = args[0]
			if !yes {
				request.Confirm = func(entries []sessions.Entry) error { return a.confirmForget(ctx, entries) }
			}
			config := a.config()
			config.Broker.Operator = true
			return a.useService(ctx, config, func(s *service.Service) error {
				forgotten, err := admin.Of(s.Store).Forget(ctx, request)
				if err != nil {
					return err
				}
				if a.json {
					return a.printJSON(forgotten)
				}
				a.stdout.Say("Forgotten: " + strings.Join(forgotten.Sessions, ", ") + ". Ponder cannot reach:")
				for _, place := range forgotten.NotReached {
					a.stdout.Say("- " + place)
				}
				a.stdout.Say("If the session held a key or a password, replace that too.")
				return nil
			})
		},
	}
	command.Flags().BoolVar(&yes, "yes", false, "do not ask for confirmation")
	command.Flags().BoolVar(&request.WithForks, "with-forks", false, "forget the session's forks too")
	return command
}

// confirmForget lists the sessions, and returns a refusal unless a person at the terminal agrees.
func (a *app) confirmForget(ctx context.Context, entries []sessions.Entry) error {
	for _, entry := range entries {
		a.stderr.Say(fmt.Sprintf("%s  %d events  %s", entry.Session, entry.Events, entry.Title))
	}
	if !terminal.Attended() {
		return actors.Refuse(actors.ErrInvalid, "forgetting cannot be undone; pass --yes to confirm it")
	}
	a.stderr.Say("Erase for good? This cannot be undone. Type yes to go on.")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n') // The end of the input means no.
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case line := <-answer:
		if line != "yes" && line != "y" {
			return actors.Refuse(actors.ErrInvalid, "nothing was forgotten")
		}
		return nil
	}
}
