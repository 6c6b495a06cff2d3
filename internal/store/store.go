// Package store finds and reads the sessions of one log. The service and the administrator's commands both stand on it.
package store

import (
	"context"
	"slices"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/index"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// A Store is one process's connection to a log. It is safe for concurrent use.
type Store struct {
	// Options are those that the connection was made with.
	Options      broker.Options
	Conn         *broker.Conn
	Log          *eventlog.Log
	Orchestrator *orchestrator.Orchestrator
	Index        *index.Index

	overview overview
}

// Open connects to a log, and replays nothing. The orchestrator's options must have a logger.
// The caller must close the store.
func Open(ctx context.Context, where broker.Options, how orchestrator.Options) (*Store, error) {
	if where.Notify == nil {
		where.Notify = func(message string) { how.Logger.Warn(message) }
	}
	conn, err := broker.Connect(ctx, where)
	if err != nil {
		return nil, err
	}
	return &Store{
		Options:      where,
		Conn:         conn,
		Log:          eventlog.New(conn),
		Orchestrator: orchestrator.New(conn, how),
		Index:        index.New(conn, where, how.Logger),
	}, nil
}

// Close stops the orchestrator, and lets go of the log.
func (s *Store) Close() {
	s.Orchestrator.Close()
	s.Conn.Close()
}

// View calls read with a session's current state. id is a whole id, and may be that of a session with no event yet.
// read must not block, nor keep the state.
func (s *Store) View(ctx context.Context, id string, read func(*projections.Session)) error {
	return s.Orchestrator.View(ctx, id, orchestrator.Latest, read)
}

// At returns a session as it was after an event, or as it is now for 0. It is a fresh fold,
// so the caller may keep it and take its time over it without holding up the session's actor.
func (s *Store) At(ctx context.Context, session string, sequence int) (*projections.Session, error) {
	id, err := s.Resolve(ctx, session)
	if err != nil {
		return nil, err
	}
	var all []events.Event
	if err := s.View(ctx, id, func(state *projections.Session) { all = slices.Clip(state.Events) }); err != nil {
		return nil, err
	}
	if sequence < 0 || sequence > len(all) {
		return nil, invalid("session %s has events 1 to %d, and no event %d", id, len(all), sequence)
	}
	if sequence > 0 {
		all = all[:sequence]
	}
	return projections.Fold(id, all)
}

// Has reports whether a session has any event. id is a whole id.
func (s *Store) Has(ctx context.Context, id string) (bool, error) { return s.Log.Has(ctx, id) }

// IsEmpty reports whether the log is known to have no event.
func (s *Store) IsEmpty(ctx context.Context) bool {
	head, err := s.Log.Head(ctx)
	return err == nil && head == 0
}

// PoolIsDead reports whether no live process answers for a pool.
func (s *Store) PoolIsDead(ctx context.Context, pool string) bool {
	return pool == "" || !s.Orchestrator.Alive(ctx, pool) && ctx.Err() == nil
}

// RunningIn is the pool that has the session's run, or empty if no run needs one now.
func RunningIn(state *projections.Session) string {
	if state.Status() != run.Running {
		return ""
	}
	return state.Last().Assignment.Pool
}

func invalid(format string, args ...any) error {
	return actors.Refuse(actors.ErrInvalid, format, args...)
}
