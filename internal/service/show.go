package service

import (
	"cmp"
	"context"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/sessions"
	"github.com/ponder/ponder/projections/text"
)

// Show returns a session's status after an event, or now for 0, with the reports of all its runs.
func (s *Service) Show(ctx context.Context, session string, at int) (Status, error) {
	state, err := s.Current(ctx, session, at)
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
