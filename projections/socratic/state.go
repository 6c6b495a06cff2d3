// Package socratic projects a Socratic run: its answers and their scores, its narration and its report.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package socratic

import (
	"errors"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/unstuck"
)

// A Round is an answer and its assessment. Round 0 is the first answer; each
// later one answers the follow-up of the round before. The fields whose names end in At hold the sequence of an event.
type Round struct {
	Number     int
	FollowUp   string // the question or the move that the answer responds to; empty in round 0
	FollowUpAt int
	Answer     events.Answer
	AnsweredAt int
	Scored     *events.AnswerScored // nil until the questioner has replied
	ScoredAt   int
	Checked    *events.AnswerChecked // nil unless the host has replied to the critique's check
	CheckedAt  int
	// Excerpts are what the thinker and the questioner looked up for this round.
	Excerpts []events.Excerpt
}

// Contradicted reports whether evidence shows the round's answer to be wrong.
func (r *Round) Contradicted() bool {
	return r.Scored != nil && r.Scored.ContradictedBy != "" || r.Checked != nil && r.Checked.Refuted()
}

// Probability is the mean of the thinker's estimate and the questioner's. It is nil if neither gave one, and 0 for an
// answer that evidence contradicts.
func (r *Round) Probability() *events.Score {
	if r.Contradicted() {
		return new(events.Score)
	}
	own := r.Answer.Probability
	if r.Scored == nil || r.Scored.Probability == nil {
		return own
	}
	if own == nil {
		return r.Scored.Probability
	}
	return new((*own + *r.Scored.Probability) / 2)
}

// State is a Socratic run as its events have left it.
type State struct {
	*run.State
	Settings events.SocraticSettings
	Rounds   []Round
	// Stall is set once the loop has stalled and started its Debate. StalledAfter is how many rounds came before that.
	Stall        *events.LoopStalled
	StalledAfter int
	Debate       *unstuck.Debate
}

// New returns the state of a run that has just started.
func New(r *run.State) (*State, error) {
	if r.Started.Socratic == nil {
		return nil, errors.New("a socratic run starts without its settings")
	}
	return &State{State: r, Settings: *r.Started.Socratic, Debate: unstuck.NewDebate(r)}, nil
}

// Evolve applies an event. The caller must first apply it to the embedded [run.State].
func (s *State) Evolve(e events.Event) error {
	switch data := e.Data.(type) {
	case *events.AnswerDrafted:
		return s.startRound(data.Answer, data.Looked, e.Sequence)
	case *events.AnswerRefined:
		return s.startRound(data.Answer, data.Looked, e.Sequence)
	case *events.AnswerScored:
		if len(s.Rounds) == len(s.Scores()) {
			return errors.New("it scores no new answer")
		}
		s.Last().Scored = data
		s.Last().ScoredAt = e.Sequence
		s.Last().Excerpts = slices.Concat(s.Last().Excerpts, data.Excerpts)
	case *events.AnswerChecked:
		if len(s.Rounds) == 0 || s.Last().Scored == nil {
			return errors.New("it follows no critique")
		}
		s.Last().Checked = data
		s.Last().CheckedAt = e.Sequence
	case *events.LoopStalled:
		if len(s.Rounds) == 0 || s.Last().Scored == nil {
			return errors.New("it follows no score")
		}
		s.Stall = data
		s.StalledAfter = len(s.Rounds)
	case *events.RunCompleted:
		result := data.Socratic
		if result == nil || result.FinalAnswer.Round < 0 || result.FinalAnswer.Round >= len(s.Scores()) {
			return errors.New("its result names no scored answer")
		}
	}
	return s.Debate.Evolve(e)
}

// startRound adds a round for a new answer. Its follow-up is the questioner's last question
// or, just after a stall, the move that the user chose.
func (s *State) startRound(answer events.Answer, looked events.Looked, sequence int) error {
	if len(s.Rounds) != len(s.Scores()) {
		return errors.New("the answer before it was never scored")
	}
	round := Round{Number: len(s.Rounds), Answer: answer, AnsweredAt: sequence, Excerpts: looked.Excerpts}
	if round.Number == s.StalledAfter && len(s.Questions) > 0 && s.Questions[0].Answer != nil {
		round.FollowUp = s.Questions[0].Said()
		round.FollowUpAt = s.Questions[0].AnsweredAt
	} else if last := s.Last(); last != nil {
		round.FollowUp = last.Scored.FollowUpQuestion
		round.FollowUpAt = last.ScoredAt
	}
	s.Rounds = append(s.Rounds, round)
	return nil
}

// Last returns the latest round, or nil before the first answer.
func (s *State) Last() *Round {
	if len(s.Rounds) == 0 {
		return nil
	}
	return &s.Rounds[len(s.Rounds)-1]
}

// Scores returns the score of each round that has one.
func (s *State) Scores() []events.Score {
	var scores []events.Score
	for _, round := range s.Rounds {
		if round.Scored != nil {
			scores = append(scores, round.Scored.Score)
		}
	}
	return scores
}

// Best returns the best-scoring round that no evidence contradicts, the earliest on a tie. If evidence contradicts
// them all, it returns the last. It returns nil before the first score.
func (s *State) Best() *Round {
	var best *Round
	for i, score := range s.Scores() {
		round := &s.Rounds[i]
		if best == nil || best.Contradicted() || !round.Contradicted() && score > best.Scored.Score {
			best = round
		}
	}
	return best
}

// History returns the rounds after the first answer that have been scored.
func (s *State) History() []events.Exchange {
	history := []events.Exchange{}
	for i, score := range s.Scores() {
		if i > 0 {
			history = append(history, events.Exchange{
				Round: i, Question: s.Rounds[i].FollowUp, AnswerSummary: s.Rounds[i].Answer.Summary, Score: score,
			})
		}
	}
	return history
}
