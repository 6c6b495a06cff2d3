package service

import (
	"context"
	"errors"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/internal/secret"
	"github.com/ponder/ponder/projections"
)

// A Batch is several replies and answers that are given together.
type Batch struct {
	Replies []rules.Submit
	Answers []rules.Answer
}

// A Rejection names a reply or an answer that was not taken, and says why.
type Rejection struct {
	Step     string `json:"step,omitempty"`
	Question string `json:"question,omitempty"`
	Error    string `json:"error"`
}

// Give records every good reply and answer of a batch, and returns those that it refused. Each must be for a step or
// a question that existed before the call, so nobody can approve a Gate that the other answers go on to raise.
func (s *Service) Give(ctx context.Context, session string, batch Batch) (Mark, []Rejection, error) {
	var f cleaner
	if !f.fits("replies and answers", len(batch.Replies)+len(batch.Answers)) {
		return Mark{}, nil, f.err
	}
	session, err := s.Resolve(ctx, session)
	if err != nil {
		return Mark{}, nil, err
	}
	mark := Mark{Session: session}
	existing := map[string]bool{}
	err = s.Look(ctx, session, func(state *projections.Session) {
		mark.Sequence = len(state.Events)
		for _, r := range state.Runs {
			for _, step := range r.Steps {
				existing[step.ID] = true
			}
			for _, q := range r.Questions {
				existing[q.ID] = true
			}
		}
	})
	var rejected []Rejection
	give := func(item Rejection, record func() (Mark, error)) {
		id := item.Step + item.Question
		refusal := actors.Refuse(actors.ErrNotFound, "%.40q was not open when this call began", id)
		if err == nil && existing[strings.ToLower(strings.TrimSpace(id))] {
			var recorded Mark
			recorded, refusal = record()
			mark.Masked = secret.Merge(mark.Masked, recorded.Masked)
		}
		if errors.Is(refusal, actors.ErrRefused) {
			item.Error = refusal.Error()
			rejected = append(rejected, item)
		} else {
			err = refusal
		}
	}
	for _, reply := range batch.Replies {
		give(Rejection{Step: reply.Step}, func() (Mark, error) { return s.Submit(ctx, session, reply) })
	}
	for _, answer := range batch.Answers {
		give(Rejection{Question: answer.Question}, func() (Mark, error) { return s.Answer(ctx, session, answer) })
	}
	return mark, rejected, err
}
