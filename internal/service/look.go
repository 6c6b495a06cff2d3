package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/ponder/ponder/actors/orchestrator"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/sessions"
	"github.com/ponder/ponder/projections/text"
)

// Look calls look with a session's current state. id is a whole id, and may be that of a session with no event yet.
// look must not block, nor keep the state.
func (s *Service) Look(ctx context.Context, id string, look func(*projections.Session)) error {
	return s.orchestrator.View(ctx, id, orchestrator.Latest, look)
}

// At returns a session as it was after an event, or as it is now for 0. It is a fresh fold,
// so the caller may keep it and take its time over it without holding up the session's actor.
func (s *Service) At(ctx context.Context, session string, sequence int) (*projections.Session, error) {
	id, err := s.Resolve(ctx, session)
	if err != nil {
		return nil, err
	}
	var all []events.Event
	if err := s.Look(ctx, id, func(state *projections.Session) { all = slices.Clip(state.Events) }); err != nil {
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

// Show returns a session's status after an event, or now for 0, with the reports of all its runs.
func (s *Service) Show(ctx context.Context, session string, at int) (Status, error) {
	state, err := s.At(ctx, session, at)
	if err != nil {
		return Status{}, err
	}
	status := Whole(state, s.config.Language)
	status.Interrupted = at == 0 && s.interrupted(ctx, status)
	return status, nil
}

// Voice returns the voice of the language that the user chose, or else of the session's own.
func (s *Service) Voice(state *projections.Session) text.Voice {
	return text.Voice(LanguageOf(state, s.config.Language))
}

// LanguageOf is the chosen language, or else a session's own.
func LanguageOf(state *projections.Session, chosen events.Language) events.Language {
	if r := state.Last(); r != nil {
		return cmp.Or(chosen, r.Started.Language)
	}
	return cmp.Or(chosen, detectLanguage(sessions.Title(state)))
}
