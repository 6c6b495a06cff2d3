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
func (s *Service) Wait(ctx context.Context, mark Mark, progress func(Status)) (Status, error) {
	return s.follow(ctx, mark, nil, func(status Status, quiet bool) (bool, error) {
		if progress != nil {
			progress(status)
		}
		if status.Status != run.Running || !quiet {
			return status.Status == run.Running, nil
		}
		if err := s.orchestrator.Fault(mark.Session); err != nil {
			return false, err
		}
		return true, s.keepGoing(ctx, mark, status.pool)
	})
}

// Watching says how to watch a session.
type Watching struct {
	After *int            // narrate the events after this sequence; nil for those to come
	Until <-chan struct{} // stop waiting when this closes
	// Pending, if set, says whether to go on waiting on a run that is not running.
	Pending func(Status) bool
}

// Watch is Wait for someone who only looks, at a session that has been resolved: it takes nothing over.
func (s *Service) Watch(ctx context.Context, id string, how Watching) (Status, error) {
	now, err := s.status(ctx, id)
	if err != nil {
		return now, err
	}
	interrupted := now.Interrupted
	status, err := s.follow(ctx, Mark{Session: id, Sequence: *cmp.Or(how.After, &now.Sequence)}, how.Until, func(status Status, quiet bool) (bool, error) {
		interrupted = interrupted || quiet && s.interrupted(ctx, status)
		return status.Status == run.Running && !interrupted || how.Pending != nil && how.Pending(status), nil
	})
	status.Interrupted = interrupted && status.Status == run.Running
	return status, err
}

// follow shows goOn each change of a session, for as long as it returns true.
// A dead process sends no notice, so it is also called every second, as quiet.
func (s *Service) follow(ctx context.Context, mark Mark, until <-chan struct{}, goOn func(status Status, quiet bool) (bool, error)) (Status, error) {
	status := Status{Session: mark.Session, Status: run.Running, Sequence: mark.Sequence}
	news, stop, err := s.log.News(mark.Session)
	if err != nil {
		return status, err
	}
	defer stop()
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	link, ticks := s.conn.Link(), 0 // since the last notice
	position, quiet := orchestrator.Latest, false
	for {
		told := status.Narration
		if err := s.orchestrator.View(ctx, mark.Session, position, func(state *projections.Session) { status = describe(state, status.Sequence, s.config.Language) }); err != nil {
			return status, err
		}
		more, err := goOn(status, quiet)
		status.Narration = append(told, status.Narration...)
		if !more || err != nil {
			return status, err
		}
		select {
		case <-ctx.Done():
			return status, ctx.Err()
		case <-until:
			return status, nil
		case position = <-news:
			ticks, quiet = 0, false
		case <-ticker.C:
			ticks++
			position, quiet = 0, true
			// Notices are lost with the connection, and seldom otherwise. A thousand followers reading every second would crowd out the work.
			if link.Err() != nil || ticks%5 == 0 || !s.conn.NATS.IsConnected() {
				link, position = s.conn.Link(), orchestrator.Latest
			}
		}
	}
}
