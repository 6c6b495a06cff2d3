package service

import (
	"cmp"
	"context"
	"time"

	"github.com/ponder/ponder/actors/orchestrator"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// Wait follows a run that the caller has moved, until it ends or waits for
// someone. If the process that has the run dies meanwhile, this one takes over.
// progress, if not nil, is told each time the session moves, with the narration
// that is new. The status comes back with an error too, as far as it is known.
func (s *Service) Wait(ctx context.Context, checkpoint Checkpoint, progress func(Status)) (Status, error) {
	status, err := s.follow(ctx, checkpoint, nil, func(status Status, quiet bool) (bool, error) {
		if progress != nil {
			progress(status)
		}
		if status.Status != run.Running || !quiet {
			return status.Status == run.Running, nil
		}
		if err := s.Orchestrator.Blocked(checkpoint.Session); err != nil {
			return false, err
		}
		return true, s.keepGoing(ctx, checkpoint, status.pool)
	})
	if err != nil {
		return status, err
	}
	return s.settle(ctx, status, true)
}

// Watching says how to watch a session.
type Watching struct {
	After *int            // narrate the events after this sequence; nil for those to come
	Until <-chan struct{} // stop waiting when this closes
	// Pending, if set, says whether to go on waiting on a run that is not running.
	Pending func(Status) bool
	// Enough, if set, says whether to stop waiting, even on a run that is running.
	Enough func(Status) bool
}

// Watch is like [Service.Wait] for a caller who only looks: it never takes a run over. id is a whole session id.
func (s *Service) Watch(ctx context.Context, id string, how Watching) (Status, error) {
	now, err := s.status(ctx, id)
	if err != nil {
		return now, err
	}
	interrupted := now.Interrupted
	from := Checkpoint{Session: id, Sequence: *cmp.Or(how.After, &now.Sequence)}
	status, err := s.follow(ctx, from, how.Until, func(status Status, quiet bool) (bool, error) {
		interrupted = interrupted || quiet && s.interrupted(ctx, status)
		if how.Enough != nil && how.Enough(status) {
			return false, nil
		}
		moving := status.Status == run.Running && !interrupted
		return moving || how.Pending != nil && how.Pending(status), nil
	})
	status.Interrupted = interrupted && status.Status == run.Running
	if err != nil {
		return status, err
	}
	return s.settle(ctx, status, true) // A pool may have finished a think run with nobody else to see it.
}

// An observer is called with each change of a session, and says whether to go on following it. A dead process sends
// no notice, so the observer is also called every second in which nothing happened, with quiet set.
type observer func(status Status, quiet bool) (goOn bool, err error)

func (s *Service) follow(
	ctx context.Context, checkpoint Checkpoint, until <-chan struct{}, observe observer,
) (Status, error) {
	status := Status{Session: checkpoint.Session, Status: run.Running, Sequence: checkpoint.Sequence}
	news, stop, err := s.Log.News(checkpoint.Session)
	if err != nil {
		return status, err
	}
	defer stop()
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	link := s.Conn.Link()
	position := orchestrator.Latest
	quietSeconds := 0
	for {
		told := status.Narration
		err := s.Orchestrator.View(ctx, checkpoint.Session, position, func(state *projections.Session) {
			status = describe(state, status.Sequence, s.config.Language)
		})
		if err != nil {
			return status, err
		}
		status.Masked = checkpoint.Masked
		goOn, err := observe(status, quietSeconds > 0)
		status.Narration = append(told, status.Narration...)
		if !goOn || err != nil {
			return status, err
		}
		select {
		case <-ctx.Done():
			return status, ctx.Err()
		case <-until:
			return status, nil
		case position = <-news:
			quietSeconds = 0
		case <-ticker.C:
			quietSeconds++
			position = 0
			// Notices are lost with the connection, and seldom otherwise. So the log is not read at every tick:
			// a thousand followers doing that would crowd out the work.
			if link.Err() != nil || quietSeconds%5 == 0 || !s.Conn.NATS.IsConnected() {
				link = s.Conn.Link()
				position = orchestrator.Latest
			}
		}
	}
}
