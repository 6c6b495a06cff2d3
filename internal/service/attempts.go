package service

import (
	"cmp"
	"context"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/internal/workspace"
)

// A Stall is a command that keeps failing. A hook leaves it in the spool under the id of a session that has not begun.
// It enters the log only if the agent starts unstuck in that session.
type Stall struct {
	Problem  string   `json:"problem"`
	Attempts []string `json:"attempts"`
}

// prepareUnstuck gives a run the stall that was left for its session, or else the problem of the session's last run.
func (s *Service) prepareUnstuck(
	ctx context.Context, r *Start, _ workspace.Workspace, started *events.RunStarted,
) error {
	var stall Stall
	switch {
	case r.Session != "" && s.spool().Read(r.Session, store.Attempts, &stall):
		r.Preferred = r.Session
		r.tookStall = true
	case r.Session != "" && started.Input == "":
		state, err := s.At(ctx, r.Session, 0)
		if err != nil {
			return err
		}
		for _, earlier := range state.Runs {
			if earlier.Started.Unstuck != nil {
				stall.Problem = earlier.Started.Input
			}
		}
	}
	if started.Input = cmp.Or(started.Input, stall.Problem); started.Input == "" {
		return invalid("the problem is empty")
	}
	started.Language = cmp.Or(started.Language, detectLanguage(started.Input))
	started.Unstuck.FailedAttempts = append(stall.Attempts, started.Unstuck.FailedAttempts...)
	return nil
}

func (s *Service) spool() store.Spool { return store.SpoolIn(s.config.Broker.DataDir) }
