package socratic

import (
	"github.com/ponder/ponder/actors/unstuck"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/socratic"
	"github.com/ponder/ponder/projections/text"
)

// RoundsAfterStall is how many more rounds a loop gets once a debate has given it a new move.
const RoundsAfterStall = 3

// afterStall returns the next event of a stalled loop. First the personas debate, then the user picks a move,
// and then the thinker refines the best answer with it. If there is no move or the user skips, the run completes.
func afterStall(s *socratic.State) events.Payload {
	var inputs []events.Input
	for _, round := range s.Rounds[:len(s.Rounds)-1] {
		inputs = append(inputs, events.Input{Event: round.ScoredAt, Part: events.PartAsked})
	}
	inputs = append(inputs, events.Input{Event: s.Best().AnsweredAt, Part: events.PartAnswer})
	if due := unstuck.Debate(s.Debate, inputs...); due != nil {
		return due
	}
	switch {
	case len(s.Debate.Moves()) > 0 && len(s.Questions) == 0:
		return askMove(s)
	case len(s.Questions) == 0 || s.Questions[0].Chose(events.OptionSkip):
		return complete(s, s.Stall.Reason)
	}
	move := events.Input{Event: s.Questions[0].AnsweredAt, Part: events.PartFollowUp}
	return s.RequestOrFail(events.Thinker, events.TaskRefine, append(inputs, move)...)
}

// askMove offers the recommended moves or, if the synthesis failed, the first three.
func askMove(s *socratic.State) events.Payload {
	v := text.Voice(s.Started.Language)
	q := &events.QuestionAsked{
		Kind:     events.AskMove,
		Evidence: s.Best().Scored.Critique,
		Text: v.Say(
			"The answer has stopped short of the mark. Which move should the thinker take?",
			"답변이 기준에 못 미친 채 멈췄습니다. 어느 방향으로 이어 갈까요?"),
	}
	offer := func(id, label, consequence string) {
		q.Options = append(q.Options, events.Option{ID: id, Label: label, Consequence: consequence})
	}
	if synthesis := s.Debate.Synthesis; synthesis != nil {
		for _, pick := range synthesis.Recommended {
			offer(string(pick.Persona), s.Debate.Move(pick.Persona), pick.Reason)
		}
	} else {
		moves := s.Debate.Moves()
		for _, move := range moves[:min(len(moves), 3)] {
			offer(string(move.Persona), move.NextMove, move.Diagnosis)
		}
	}
	offer(events.OptionSkip, v.Say("Stop with the best answer so far", "지금까지의 최선으로 마치기"), "")
	return q
}
