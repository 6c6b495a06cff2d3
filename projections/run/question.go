package run

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ponder/ponder/events"
)

// A Question is a question and, once it has one, its answer.
type Question struct {
	*events.QuestionAsked
	AskedAt    int                      // the sequence of the question
	Answer     *events.QuestionAnswered // nil until the user answers
	AnsweredAt int                      // the sequence of the answer
}

// Chose reports whether the user answered with this option. The option "" matches an answer in the user's own words.
func (q *Question) Chose(option string) bool { return q.Answer != nil && q.Answer.Option == option }

// Said returns the answer in words. The question must have an answer.
func (q *Question) Said() string { return q.QuestionAsked.Said(q.Answer) }

// Asking returns the first question that awaits its answer, or nil.
func (s *State) Asking() *Question {
	if open := s.OpenQuestions(); len(open) > 0 {
		return open[0]
	}
	return nil
}

// OpenQuestions returns the questions that await their answers. The questions of a round open together, so there is
// none until the last of them has been asked.
func (s *State) OpenQuestions() []*Question {
	if n := len(s.Questions); n == 0 || s.Questions[n-1].More || s.Ended() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Questions), func(q *Question) bool { return q.Answer != nil })
}

// Question finds a question by its id, or returns nil.
func (s *State) Question(id string) *Question {
	for _, q := range s.Questions {
		if q.ID == id {
			return q
		}
	}
	return nil
}

func (s *State) ask(asked *events.QuestionAsked, sequence int) error {
	if s.Asking() != nil || s.Question(asked.ID) != nil {
		return errors.New("a question is open already, or has its id")
	}
	s.Questions = append(s.Questions, &Question{QuestionAsked: asked, AskedAt: sequence})
	return nil
}

func (s *State) answer(answer *events.QuestionAnswered, sequence int) error {
	q := s.Question(answer.Question)
	if !slices.Contains(s.OpenQuestions(), q) {
		return fmt.Errorf("it answers %q, which is not an open question", answer.Question)
	}
	q.Answer = answer
	q.AnsweredAt = sequence
	return nil
}
