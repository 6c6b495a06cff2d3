package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/projections"
)

// retrySessions is how many of the newest sessions are searched for the first call of a retry.
const retrySessions = 20

// SessionThatHas returns the recent session in which a think with a request id has been carried out, or "".
func (s *Store) SessionThatHas(ctx context.Context, command rules.Think) (string, error) {
	searched := 0
	for session, err := range s.Load(ctx, s.Log.NewestSessions) {
		if err = cmp.Or(err, session.Err); err != nil && !eventlog.Damaged(err) {
			return "", err
		}
		// A fork is passed over if it only inherits the thoughts.
		added, _ := command.Earlier(&projections.Session{ID: session.ID, Events: session.Events})
		isOwn := func(e events.Event) bool { return e.Data == added && e.Session == session.ID }
		if added != nil && slices.ContainsFunc(session.Events, isOwn) {
			return session.ID, nil
		}
		searched++
		if searched == retrySessions {
			break
		}
	}
	return "", nil
}
