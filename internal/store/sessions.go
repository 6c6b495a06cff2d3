package store

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/sessions"
)

// Sessions lists the sessions that pass a filter, the last written first. A damaged one is listed with its fault.
func (s *Store) Sessions(ctx context.Context, filter sessions.Filter) ([]sessions.Entry, error) {
	if err := checkFilter(&filter); err != nil {
		return nil, err
	}
	if filter.Status != statusInterrupted {
		return s.list(ctx, filter)
	}
	// Which runs are interrupted is known only once they are listed, so the limit comes last.
	limit := filter.Limit
	filter.Status = string(run.Running)
	filter.Limit = 0
	entries, err := s.list(ctx, filter)
	entries = slices.DeleteFunc(entries, func(e sessions.Entry) bool { return !e.Interrupted })
	if limit > 0 && len(entries) > limit {
		entries = entries[:limit]
	}
	return entries, err
}

// statusInterrupted is no run's status, but picks the running ones that no live process has.
const statusInterrupted = "interrupted"

func (s *Store) list(ctx context.Context, filter sessions.Filter) ([]sessions.Entry, error) {
	entries := []sessions.Entry{}
	pools := map[string][]int{} // the running entries of each pool
	for session, err := range s.Load(ctx, withGatesIf(filter, s.candidates(filter.Search))) {
		if err = cmp.Or(err, session.Err); err != nil && !eventlog.Damaged(err) {
			return nil, err
		}
		if slices.ContainsFunc(session.Events, IsForgotten) {
			continue
		}
		var state *projections.Session
		if err == nil {
			state, err = projections.Fold(session.ID, session.Events)
		}
		switch {
		case err != nil:
			entries = append(entries, sessions.Entry{Session: session.ID, Status: run.Failed, Error: err.Error()})
		case filter.Passes(state):
			if state.Status() == run.Running {
				pools[RunningIn(state)] = append(pools[RunningIn(state)], len(entries))
			}
			entry := sessions.Of(state)
			entry.Match = matchingExcerpt(state, filter.Search)
			entries = append(entries, entry)
		}
		if len(entries) == filter.Limit && filter.Limit > 0 {
			break
		}
	}
	var asking sync.WaitGroup
	for pool, running := range pools {
		asking.Go(func() {
			dead := s.PoolIsDead(ctx, pool)
			for _, i := range running {
				entries[i].Interrupted = dead || s.Orchestrator.Imported(ctx, entries[i].Session)
			}
		})
	}
	asking.Wait()
	return entries, nil
}

// candidates returns the sessions that a search may list, the last written first.
func (s *Store) candidates(search string) func(context.Context) iter.Seq2[string, error] {
	if strings.TrimSpace(search) == "" {
		return s.Log.NewestSessions
	}
	return func(ctx context.Context) iter.Seq2[string, error] {
		return func(yield func(string, error) bool) {
			ids, err := s.Index.Sessions(ctx, search)
			if err != nil {
				yield("", err)
				return
			}
			for _, id := range ids {
				if !yield(id, nil) {
					return
				}
			}
		}
	}
}

func checkFilter(f *sessions.Filter) error {
	f.Search = decode.Clean(f.Search)
	f.Status = strings.ToLower(f.Status)
	f.Protocol = strings.ToLower(f.Protocol)
	statuses := run.Idle.Values()
	protocols := events.Think.Values()
	switch {
	case f.Status != "" && f.Status != statusInterrupted && !slices.Contains(statuses, f.Status):
		return invalid("status must be one of %s, not %.40q", strings.Join(statuses, ", "), f.Status)
	case f.Protocol != "" && !slices.Contains(protocols, f.Protocol):
		return invalid("protocol must be one of %s, not %.40q", strings.Join(protocols, ", "), f.Protocol)
	case f.Limit < 0:
		return invalid("limit must be 0 (all) or more")
	}
	return nil
}
