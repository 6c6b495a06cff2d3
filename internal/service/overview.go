package service

import (
	"context"
	"strings"

	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/sessions"
	"github.com/ponder/ponder/projections/text"
)

// Waiting lists the sessions that await the user's answer, among the latest few. The hooks' Gates are included.
func (s *Service) Waiting(ctx context.Context, among int) ([]sessions.Entry, error) {
	var waiting []sessions.Entry
	for session, err := range s.load(ctx, s.log.NewestSessions) {
		if err != nil && !eventlog.Damaged(err) {
			return nil, err
		}
		state, err := projections.Fold(session.id, session.events)
		if err == nil && session.err == nil && state.Status() == run.Waiting && state.Last().Asking() != nil {
			waiting = append(waiting, sessions.Of(state))
		}
		if among--; among == 0 {
			break
		}
	}
	return waiting, nil
}

// matchingExcerpt returns the line of a session's thoughts in which the first word of a search is, from a
// little before it.
func matchingExcerpt(state *projections.Session, search string) string {
	words := strings.Fields(strings.ToLower(search))
	if len(words) == 0 {
		return ""
	}
	for _, node := range state.Graph.Nodes {
		content := strings.Fields(node.Content)
		for i, word := range content {
			if strings.Contains(strings.ToLower(word), words[0]) {
				return text.Clip(strings.Join(content[max(0, i-6):], " "), 160)
			}
		}
	}
	return ""
}
