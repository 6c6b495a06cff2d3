package web

import (
	"context"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/diff"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections"
)

// A forkView says where a fork left its parent, and how the two compare now.
type forkView struct {
	*events.SessionForked
	// Differences are facts that both have. OneSided are those that only one has, of which a young fork has many.
	Differences, OneSided []diff.Difference
}

// viewFork returns nil if the session is not a fork.
func (s Site) viewFork(ctx context.Context, state *projections.Session) *forkView {
	if state.Fork == nil {
		return nil
	}
	view := &forkView{SessionForked: state.Fork}
	parent, err := s.Service.At(ctx, state.Fork.Parent, 0)
	if err != nil {
		return view // The fork can still be read, though its parent is damaged after the fork point.
	}
	for _, d := range diff.Of(parent, state).Differences {
		if d.A == "" || d.B == "" {
			view.OneSided = append(view.OneSided, d)
		} else {
			view.Differences = append(view.Differences, d)
		}
	}
	return view
}

// A forkLink is a fork of the session, with the question that was open at its fork point, if any.
type forkLink struct {
	store.ForkLink
	Question string
}

// viewForks returns the forks that were made up to the event that is shown.
func (s Site) viewForks(ctx context.Context, state *projections.Session) ([]forkLink, error) {
	forks, err := s.Service.Forks(ctx, state.ID)
	var links []forkLink
	for _, fork := range forks {
		if fork.At <= len(state.Events) {
			links = append(links, forkLink{fork, openAt(state, fork.At)})
		}
	}
	return links, err
}

// openAt returns the text of the first question that was open after an event, or "".
func openAt(state *projections.Session, sequence int) string {
	for _, r := range state.Runs {
		for _, q := range r.Questions {
			if q.AskedAt <= sequence && (q.AnsweredAt > sequence || q.Answer == nil && !r.Ended()) {
				return q.Text
			}
		}
	}
	return ""
}

// A comparison is a table of differences, with the page's language.
type comparison struct {
	frame
	Rows []diff.Difference
}

// Compare returns differences for the template "comparison".
func (p sessionPage) Compare(rows []diff.Difference) comparison { return comparison{p.frame, rows} }
