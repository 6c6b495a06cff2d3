package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections/text"
)

func (a *app) watch() *cobra.Command {
	var subscription store.Subscription
	var fromStart bool
	command := &cobra.Command{
		Use:     "watch [SESSION]",
		Short:   "Follow events as they are stored",
		Example: `  ponder watch --json --type run.completed --durable notifier | your-program`,
		Args:    cobra.MaximumNArgs(1),
		RunE: a.withService(func(ctx context.Context, s *service.Service, args []string) error {
			subscription.Session = optional(args, 0)
			if fromStart {
				subscription.After = new(uint64)
			}
			stored, _, err := s.Subscribe(ctx, subscription)
			if err != nil {
				return err
			}
			a.stderr.Say("[Watching] Ctrl-C stops.")
			for record, err := range stored {
				switch {
				case err != nil:
					a.stderr.Complain("warning", err.Error())
					continue
				case a.json:
					_, err = fmt.Fprintf(a.eventWriter(a.stdout), "%s\n", record.Raw)
				default:
					_, err = fmt.Fprintf(a.stdout, "%s  %s %4d  %-12s %s\n",
						record.Time.Local().Format(time.TimeOnly), record.Session, record.Sequence,
						text.Line(string(record.Source)), text.Line(record.Data.EventType()))
				}
				if err != nil {
					return err
				}
			}
			if ctx.Err() == nil {
				return exitFailed // the subscription ended although the user did not stop it
			}
			return ctx.Err()
		}),
	}
	flags := command.Flags()
	flags.StringVar(&subscription.Type, "type", "", "only events whose type starts with this `prefix`")
	flags.BoolVar(&fromStart, "from-start", false, "begin with the events that are stored already")
	flags.StringVar(&subscription.Durable, "durable", "",
		"keep the position under this `name`, and go on from it next time")
	return command
}
