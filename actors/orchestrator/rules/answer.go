package rules

import (
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/socratic"
	"github.com/ponder/ponder/projections/unstuck"
)

// Answer answers a question with an option, the user's own words, or both.
type Answer struct {
	Question, Option, Text string
	Channel                events.Channel
}

func (c Answer) decide(s *projections.Session) (Decision, error) {
	answer := &events.QuestionAnswered{
		Question: normalID(c.Question),
		Option:   normalID(c.Option),
		Text:     c.Text,
		Channel:  c.Channel,
	}
	r, q := s.Question(answer.Question)
	switch {
	case q == nil:
		return Decision{}, actors.Refuse(actors.ErrNotFound, "session %s has no question %.40q; %s", s.ID, c.Question,
			whatIsOpen(s))
	case q.Answer != nil && q.Answer.Option == answer.Option && q.Answer.Text == answer.Text:
		return Decision{}, nil
	case q.Answer != nil:
		return Decision{}, actors.Refuse(
			actors.ErrConflict,
			"%s already has another answer, and the log is never rewritten: "+
				"to try this one, fork the session at that question; %s",
			q.ID,
			whatIsOpen(s),
		)
	case r.Ended():
		return Decision{}, actors.Refuse(actors.ErrConflict, "the run of %s was cancelled", q.ID)
	}
	if err := checkAnswer(r, q, answer); err != nil {
		return Decision{}, err
	}
	return Decision{Source: events.User, Cause: s.Event(q.AskedAt).ID, Data: answer}, nil
}

func checkAnswer(r *projections.Run, q *run.Question, answer *events.QuestionAnswered) error {
	var options []string
	for _, option := range q.Options {
		options = append(options, option.ID)
	}
	valid := "give one of " + strings.Join(options, ", ") + ", or your own words as text"
	if q.Kind.Guards() {
		valid = "give approve to go on; reconsider, or any other answer, halts the run"
	}
	switch {
	case answer.Option == "" && answer.Text == "":
		return actors.Refuse(actors.ErrInvalid, "%s", valid)
	case answer.Option != "" && answer.Option != events.OptionSkip && !slices.Contains(options, answer.Option):
		return actors.Refuse(actors.ErrInvalid, "%s has no option %.40q; %s", q.ID, answer.Option, valid)
	case answer.Option == events.OptionSkip && answer.Text != "":
		return actors.Refuse(actors.ErrInvalid, "skip takes no text: give the text alone, or skip alone")
	case answer.Option == events.OptionModify && answer.Text == "":
		return actors.Refuse(actors.ErrInvalid, "modify needs text: what should it be instead?")
	case answer.Option == events.OptionApprove && r.Started.StrictGates() && !answer.Channel.Direct():
		return actors.Refuse(
			actors.ErrConflict,
			"this run has strict Gates, so only a person at a prompt may approve: "+
				"run `ponder resume` on it in a terminal, or use an elicitation or the web page",
		)
	}
	return nil
}

// Choose records which move of a debate the user took.
// If a stalled Socratic loop held the debate, it answers that loop's question.
type Choose struct {
	Run     int // the debate's; 0 for the latest
	Persona string
	Channel events.Channel
}

func (c Choose) decide(s *projections.Session) (Decision, error) {
	for _, r := range slices.Backward(s.Runs) {
		if c.Run != 0 && c.Run != r.Started.Run {
			continue
		}
		switch state := r.Protocol.(type) {
		case *socratic.State:
			if len(r.Questions) > 0 { // A Socratic run asks no other question.
				return Answer{Question: r.Questions[0].ID, Option: c.Persona, Channel: c.Channel}.decide(s)
			}
		case *unstuck.State:
			if r.Result != nil && len(r.Result.Unstuck.Options) > 0 {
				return c.move(s, state)
			}
		}
	}
	return Decision{}, actors.Refuse(actors.ErrConflict,
		"session %s has no completed unstuck run with moves to choose from", s.ID)
}

func (c Choose) move(s *projections.Session, state *unstuck.State) (Decision, error) {
	persona := events.Persona(normalID(c.Persona))
	switch {
	case state.Debate.Move(persona) == "":
		return Decision{}, actors.Refuse(actors.ErrInvalid, "%.40q gave no move; choose from %v", c.Persona,
			personasWithMoves(state.Debate))
	case state.Chosen == persona:
		return Decision{}, nil
	}
	return Decision{
		Source: events.User,
		Cause:  s.Event(state.CompletedAt).ID,
		Data:   &events.MoveChosen{Run: state.Started.Run, Persona: persona, Channel: c.Channel},
	}, nil
}

func personasWithMoves(d *unstuck.Debate) []events.Persona {
	var personas []events.Persona
	for _, move := range d.Moves() {
		personas = append(personas, move.Persona)
	}
	return personas
}

// normalID returns an id as the log spells it, however it was typed.
func normalID(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }
