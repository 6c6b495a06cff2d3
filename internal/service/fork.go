package service

import (
	"context"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// A Fork says where to branch off: after an event, or at a question, perhaps with another answer.
type Fork struct {
	At       int    `json:"at,omitempty"`
	Question string `json:"question,omitempty"`
	Option   string `json:"option,omitempty"`
	Text     string `json:"text,omitempty"`
}

// answers reports whether the fork comes with an answer, and so goes on at once. Any other waits to be resumed.
func (f Fork) answers() bool { return f.Option != "" || f.Text != "" }

// Fork makes a new session from the first events of another, which is left as it is.
func (s *Service) Fork(ctx context.Context, session string, fork Fork, channel events.Channel) (Checkpoint, error) {
	if (fork.At == 0) == (fork.Question == "") || fork.answers() && fork.Question == "" {
		return Checkpoint{}, invalid(
			"fork either at an event's number, from 1, or at a question; an option or text goes with a question",
		)
	}
	state, err := s.At(ctx, session, fork.At)
	if err != nil {
		return Checkpoint{}, err
	}
	var f cleaner
	answer := rules.Answer{
		Question: fork.Question,
		Option:   fork.Option,
		Text:     f.text("the answer", fork.Text),
		Channel:  channel,
	}
	if fork.Question != "" {
		r, q := state.Question(strings.ToLower(strings.TrimSpace(fork.Question)))
		if q == nil {
			return Checkpoint{}, actors.Refuse(actors.ErrNotFound, "session %s has no question %.40q; show lists them",
				state.ID, fork.Question)
		}
		if state, err = projections.Fold(state.ID, state.Events[:forkPoint(r, q)]); err != nil {
			return Checkpoint{}, err
		}
	}
	if fork.answers() { // a bad answer must leave no fork behind
		_, err = rules.Decide(state, answer)
		f.fail(err)
	}
	if f.err != nil {
		return Checkpoint{}, f.err
	}
	done, err := s.admit()
	if err != nil {
		return Checkpoint{}, err
	}
	defer done()
	checkpoint := Checkpoint{Session: NewID(), Sequence: len(state.Events)}
	if err := s.Orchestrator.Fork(ctx, state.Event(checkpoint.Sequence), checkpoint.Session); err != nil ||
		!fork.answers() {
		return checkpoint, err
	}
	answered, err := s.execute(ctx, checkpoint.Session, answer)
	checkpoint.Masked = answered.Masked
	return checkpoint, err
}

// forkPoint returns the last event that a fork at a question keeps. In a round, the answers that came before this
// question's are kept too.
func forkPoint(r *projections.Run, q *run.Question) int {
	at := q.AskedAt
	for _, other := range r.Questions {
		for _, sequence := range []int{other.AskedAt, other.AnsweredAt} {
			if q.Answer == nil || sequence < q.AnsweredAt {
				at = max(at, sequence)
			}
		}
	}
	return at
}
