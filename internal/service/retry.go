package service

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

// Has reports whether a session has any event. id is a whole id.
func (s *Service) Has(ctx context.Context, id string) (bool, error) { return s.log.Has(ctx, id) }

// SessionThatHas returns the recent session in which a think with a request id has been carried out, or "".
func (s *Service) SessionThatHas(ctx context.Context, command rules.Think) (string, error) {
	searched := 0
	for session, err := range s.load(ctx, s.log.NewestSessions) {
		if err = cmp.Or(err, session.err); err != nil && !eventlog.Damaged(err) {
			return "", err
		}
		// A fork is passed over if it only inherits the thoughts.
		added, _ := command.Earlier(&projections.Session{ID: session.id, Events: session.events})
		isOwn := func(e events.Event) bool { return e.Data == added && e.Session == session.id }
		if added != nil && slices.ContainsFunc(session.events, isOwn) {
			return session.id, nil
		}
		searched++
		if searched == retrySessions {
			break
		}
	}
	return "", nil
}
