package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/text"
)

func (a *app) worker() *cobra.Command {
	command := &cobra.Command{
		Use:   "worker",
		Short: "Play roles for a pool",
		Long: "Takes steps from the pool that `ponder serve` keeps, and calls its own models. " +
			"On SIGTERM it finishes the steps in hand.",
		Args: cobra.NoArgs,
	}
	configure := a.poolFlags(command.Flags())
	command.RunE = func(command *cobra.Command, _ []string) error {
		config, err := configure()
		if err != nil {
			return err
		}
		models, err := a.models(events.Models{})
		if err != nil {
			return err
		}
		if models.Deep == nil || len(config.Pool.Roles) == 0 {
			return actors.Refuse(actors.ErrInvalid, "a worker needs a role, and a model other than host")
		}
		return a.useService(command.Context(), config, func(s *service.Service) error {
			names := models.Names()
			a.stderr.Say("[Worker] " + text.Join(config.Pool.Roles) + " for pool " + config.Pool.Name +
				", on " + names.Deep + " and " + names.Standard)
			<-command.Context().Done()
			drain(command.Context(), s)
			return nil
		})
	}
	return command
}

// drainTime is how long calls in flight get to finish. Any that do not are made again by another worker.
const drainTime = 45 * time.Second

// drain waits up to drainTime for the model calls in flight, even if ctx has already ended.
func drain(ctx context.Context, s *service.Service) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	s.Drain(ctx)
}
