package store

import (
	"context"
	"iter"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/sessions"
)

// GatePrefix starts the id of every session that holds a Gate.
const GatePrefix = "gate-"

func isGate(session string) bool { return strings.HasPrefix(session, GatePrefix) }

type sessionIDs = func(context.Context) iter.Seq2[string, error]

// withGatesIf leaves the hooks' Gates out of a list, unless its filter asks for them. They would crowd out the rest.
func withGatesIf(filter sessions.Filter, all sessionIDs) sessionIDs {
	searches := strings.TrimSpace(filter.Search) != ""
	if searches || filter.Protocol == string(events.Guard) || filter.Status == string(run.Waiting) {
		return all
	}
	return func(ctx context.Context) iter.Seq2[string, error] {
		return func(yield func(string, error) bool) {
			for id, err := range all(ctx) {
				if (err != nil || !isGate(id)) && !yield(id, err) {
					return
				}
			}
		}
	}
}

// NewestWithoutGates returns the ids of the sessions, the last written first. It leaves out the hooks' Gates.
func (s *Store) NewestWithoutGates(ctx context.Context) iter.Seq2[string, error] {
	return withGatesIf(sessions.Filter{}, s.Log.NewestSessions)(ctx)
}
