package service

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/sessions"
)

// resolveAny is like [Service.Resolve], but an id or a prefix may name a forgotten session.
func (s *Service) resolveAny(ctx context.Context, name string) (string, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if name == "last" {
		for id, err := range s.log.NewestSessions(ctx) {
			if err != nil {
				return "", err
			}
			if isGate(id) {
				continue
			}
			if forgotten, err := s.log.Forgotten(ctx, id); err != nil || !forgotten {
				return id, err
			}
		}
		return "", actors.Refuse(actors.ErrNotFound, "there are no sessions yet")
	}
	missing := actors.Refuse(actors.ErrNotFound, "no session is called %.70q; `ponder sessions` lists them", name)
	if !events.ValidName(name) {
		return "", missing
	}
	if exists, err := s.log.Has(ctx, name); exists || err != nil {
		return name, err
	}
	ids, err := s.log.Sessions(ctx, name)
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0:
		return "", missing
	case len(ids) > 1:
		return "", invalid("%d sessions start with %q (%s, %s …); give more of the id", len(ids), name, ids[0], ids[1])
	}
	return ids[0], nil
}

// Sessions lists the sessions that pass a filter, the last written first. A damaged one is listed with its fault.
func (s *Service) Sessions(ctx context.Context, filter sessions.Filter) ([]sessions.Entry, error) {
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

func (s *Service) list(ctx context.Context, filter sessions.Filter) ([]sessions.Entry, error) {
	entries := []sessions.Entry{}
	pools := map[string][]int{} // the running entries of each pool
	for session, err := range s.load(ctx, withGatesIf(filter, s.candidates(filter.Search))) {
		if err = cmp.Or(err, session.err); err != nil && !eventlog.Damaged(err) {
			return nil, err
		}
		if slices.ContainsFunc(session.events, isForgotten) {
			continue
		}
		var state *projections.Session
		if err == nil {
			state, err = projections.Fold(session.id, session.events)
		}
		switch {
		case err != nil:
			entries = append(entries, sessions.Entry{Session: session.id, Status: run.Failed, Error: err.Error()})
		case filter.Passes(state):
			if state.Status() == run.Running {
				pools[runningIn(state)] = append(pools[runningIn(state)], len(entries))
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
			dead := s.poolIsDead(ctx, pool)
			for _, i := range running {
				entries[i].Interrupted = dead || s.orchestrator.Imported(ctx, entries[i].Session)
			}
		})
	}
	asking.Wait()
	return entries, nil
}

// candidates returns the sessions that a search may list, the last written first.
func (s *Service) candidates(search string) func(context.Context) iter.Seq2[string, error] {
	if strings.TrimSpace(search) == "" {
		return s.log.NewestSessions
	}
	return func(ctx context.Context) iter.Seq2[string, error] {
		return func(yield func(string, error) bool) {
			ids, err := s.searchIndex().Sessions(ctx, search)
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
