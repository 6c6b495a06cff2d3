package store

import (
	"context"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
)

// Resolve turns an id, a unique prefix of one, or "last" into an id. It refuses a session that has been forgotten.
func (s *Store) Resolve(ctx context.Context, name string) (string, error) {
	id, err := s.ResolveAny(ctx, name)
	if err != nil {
		return "", err
	}
	if forgotten, err := s.Log.Forgotten(ctx, id); err != nil || !forgotten {
		return id, err
	}
	return "", actors.Refuse(actors.ErrNotFound, "session %s was forgotten", id)
}

// ResolveAny is like [Store.Resolve], but an id or a prefix may name a forgotten session.
func (s *Store) ResolveAny(ctx context.Context, name string) (string, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if name == "last" {
		for id, err := range s.Log.NewestSessions(ctx) {
			if err != nil {
				return "", err
			}
			if isGate(id) {
				continue
			}
			if forgotten, err := s.Log.Forgotten(ctx, id); err != nil || !forgotten {
				return id, err
			}
		}
		return "", actors.Refuse(actors.ErrNotFound, "there are no sessions yet")
	}
	missing := actors.Refuse(actors.ErrNotFound, "no session is called %.70q; `ponder sessions` lists them", name)
	if !events.ValidName(name) {
		return "", missing
	}
	if exists, err := s.Log.Has(ctx, name); exists || err != nil {
		return name, err
	}
	ids, err := s.Log.Sessions(ctx, name)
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

// WasForgotten reports whether a session is known to have been forgotten. id is a whole id.
func (s *Store) WasForgotten(ctx context.Context, id string) bool {
	forgotten, err := s.Log.Forgotten(ctx, id)
	return err == nil && forgotten
}

// IsForgotten reports whether an event stands in for one that was erased.
func IsForgotten(e events.Event) bool {
	_, is := e.Data.(*events.SessionForgotten)
	return is
}
