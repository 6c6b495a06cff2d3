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
	// LeaveRun keeps this process from taking the run over after an answer. The run then keeps its model.
	LeaveRun bool
}

// A Rejection names a reply or an answer that was not taken, and says why.
type Rejection struct {
	Step     string `json:"step,omitempty"`
	Question string `json:"question,omitempty"`
	Error    string `json:"error"`
}

// SubmitBatch records every good reply and answer of a batch, and returns those that it refused. Each must be for a
// step or a question that existed before the call, so nobody can approve a Gate that the other answers go on to raise.
func (s *Service) SubmitBatch(ctx context.Context, session string, batch Batch) (Checkpoint, []Rejection, error) {
	var f cleaner
	if !f.fits("replies and answers", len(batch.Replies)+len(batch.Answers)) {
		return Checkpoint{}, nil, f.err
	}
	session, err := s.Resolve(ctx, session)
	if err != nil {
		return Checkpoint{}, nil, err
	}
	checkpoint := Checkpoint{Session: session}
	existing := map[string]bool{}
	err = s.View(ctx, session, func(state *projections.Session) {
		checkpoint.Sequence = len(state.Events)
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
	give := func(item Rejection, record func() (Checkpoint, error)) {
		if err != nil { // The store has failed, so the rest is neither taken nor rejected.
			return
		}
		id := item.Step + item.Question
		refusal := actors.Refuse(actors.ErrNotFound, "%.40q was not open when this call began", id)
		if existing[strings.ToLower(strings.TrimSpace(id))] {
			var recorded Checkpoint
			recorded, refusal = record()
			checkpoint.Masked = secret.Merge(checkpoint.Masked, recorded.Masked)
		}
		if errors.Is(refusal, actors.ErrRefused) {
			item.Error = refusal.Error()
			rejected = append(rejected, item)
		} else {
			err = refusal
		}
	}
	for _, reply := range batch.Replies {
		give(Rejection{Step: reply.Step}, func() (Checkpoint, error) { return s.Submit(ctx, session, reply) })
	}
	for _, answer := range batch.Answers {
		give(Rejection{Question: answer.Question}, func() (Checkpoint, error) {
			if batch.LeaveRun {
				return s.answerOnly(ctx, session, answer)
			}
			return s.Answer(ctx, session, answer)
		})
	}
	return checkpoint, rejected, err
}

// answerOnly records an answer, and tells the run's pool of it if that is alive.
func (s *Service) answerOnly(ctx context.Context, session string, answer rules.Answer) (Checkpoint, error) {
	var f cleaner
	if answer.Text = f.text("the answer", answer.Text); f.err != nil {
		return Checkpoint{}, f.err
	}
	checkpoint, pool, err := s.record(ctx, session, answer)
	if err == nil && pool != "" {
		s.Orchestrator.Nudge(ctx, pool, session)
	}
	if err == nil && pool == "" {
		err = s.writeAmendments(ctx, session)
	}
	return checkpoint, err
}
