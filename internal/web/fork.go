package web

import (
	"context"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/diff"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

// maxForksRead is how many of a session's forks are read for their answers.
const maxForksRead = 20

// A forkView says where a fork left its parent, and how the two compare now.
type forkView struct {
	*events.SessionForked
	// Differences are facts that both have. OneSided are those that only one has, of which a young fork has many.
	Differences, OneSided comparison
}

// viewFork returns nil if the session is not a fork.
func (s Site) viewFork(ctx context.Context, state *projections.Session, v text.Voice) *forkView {
	if state.Fork == nil {
		return nil
	}
	view := &forkView{state.Fork, comparison{Voice: v}, comparison{Voice: v}}
	parent, err := s.Service.At(ctx, state.Fork.Parent, 0)
	if err != nil {
		return view // The fork can still be read, though its parent is damaged after the fork point.
	}
	for _, d := range diff.InWords(parent, state, v) {
		if d.A == "" || d.B == "" {
			view.OneSided.add(d)
		} else {
			view.Differences.add(d)
		}
	}
	return view
}

// A forkLink is a fork of the session. If it was made at a question, it has that and both sessions' answers.
type forkLink struct {
	store.ForkLink
	Question    string
	Here, There string
}

// viewForks returns the forks that were made up to the event that is shown, with the answers as they are now.
func (s Site) viewForks(ctx context.Context, state *projections.Session, v text.Voice) ([]forkLink, error) {
	forks, err := s.Service.Forks(ctx, state.ID)
	if len(forks) == 0 || err != nil {
		return nil, err
	}
	whole, err := s.Service.At(ctx, state.ID, 0)
	if err != nil {
		return nil, err
	}
	var links []forkLink
	for _, fork := range forks {
		if fork.At > len(state.Events) {
			continue
		}
		link := forkLink{ForkLink: fork}
		other := &projections.Session{}
		if len(links) < maxForksRead {
			if read, err := s.Service.At(ctx, fork.Session, 0); err == nil {
				other = read
			}
		}
		if q := forkedAt(whole, other, fork.At); q != nil {
			link.Question = q.Text
			link.Here = saidSoFar(q, v)
			if _, theirs := other.Question(q.ID); theirs != nil {
				link.There = saidSoFar(theirs, v)
			}
		}
		links = append(links, link)
	}
	return links, nil
}

func saidSoFar(q *run.Question, v text.Voice) string {
	if q.Answer == nil {
		return v.Say("not answered yet", "아직 답하지 않음")
	}
	return q.Said()
}

// forkedAt returns the parent's question at which a fork was made, or nil if none was open. A fork at a question keeps
// every answer that came before that one's, so it is the next that the parent answered. If the parent has answered
// none, it is the first that the fork did.
func forkedAt(parent, fork *projections.Session, at int) *run.Question {
	r := parent.RunAt(at)
	if r == nil {
		return nil
	}
	open := slices.DeleteFunc(slices.Clone(r.Questions), func(q *run.Question) bool {
		return q.AskedAt > at || q.Answer != nil && q.AnsweredAt <= at
	})
	for _, session := range []*projections.Session{parent, fork} {
		for _, e := range session.Events[min(at, len(session.Events)):] {
			answer, ok := e.Data.(*events.QuestionAnswered)
			if ok && slices.Contains(open, r.Question(answer.Question)) {
				return r.Question(answer.Question)
			}
		}
	}
	if len(open) == 0 {
		return nil
	}
	return open[0]
}
