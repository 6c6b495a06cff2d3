package protocols

import (
	"github.com/ponder/ponder/actors/internal/prompt"
	rules "github.com/ponder/ponder/actors/orchestrator/socratic"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/socratic"
)

// A Socratic loop that stalls holds a debate, so it leaves a debate's events to unstuckProtocol.
type socraticProtocol struct{ Defaults }

func (socraticProtocol) Version() int { return 1 }

func (socraticProtocol) HasSettings(started *events.RunStarted) bool { return started.Socratic != nil }

func (socraticProtocol) Request(started *events.RunStarted) []prompt.Block {
	return prompt.One("question", started.Input)
}

func (socraticProtocol) Next(r *projections.Run) events.Payload {
	return rules.Next(r.Protocol.(*socratic.State))
}

func (socraticProtocol) Show(s *projections.Session, input events.Input) []prompt.Block {
	switch data := s.Event(input.Event).Data.(type) {
	case *events.AnswerDrafted:
		return showAnswer(data.Answer, input.Part)
	case *events.AnswerRefined:
		return showAnswer(data.Answer, input.Part)
	case *events.AnswerScored:
		followUp := showFollowUp(data.FollowUpQuestion, input.Part)
		if input.Part == events.PartAsked {
			return followUp
		}
		return append(prompt.One("critique", data.Critique), followUp...)
	case *events.QuestionAnswered: // After a stall, the move that the user chose is the follow-up.
		_, question := s.Question(data.Question)
		return showFollowUp(question.Said(), input.Part)
	}
	return unstuckProtocol{}.Show(s, input)
}

func showAnswer(answer events.Answer, part events.Part) []prompt.Block {
	if part == events.PartSummary {
		return prompt.One("earlier_answer", answer.Summary)
	}
	text := "Analysis: " + answer.Analysis + "\nCore insight: " + answer.CoreInsight
	text += prompt.List("Supporting points", answer.SupportingPoints)
	text += prompt.List("Limitations", answer.Limitations)
	text += prompt.List("Further exploration", answer.FurtherExploration)
	return prompt.One("answer", text)
}

func showFollowUp(question string, part events.Part) []prompt.Block {
	if part == events.PartAsked {
		return prompt.One("earlier_follow_up", question)
	}
	return prompt.One("follow_up", question)
}

func (socraticProtocol) Checks(r *projections.Run, step *run.Step) events.Checks {
	return debateChecks(r.Protocol.(*socratic.State).Debate, step)
}

func (socraticProtocol) Annotate(_ *projections.Run, reply events.Reply) {
	if scored, ok := reply.(*events.AnswerScored); ok {
		scored.Score = rules.Mean(scored.Assessment)
	}
}

func (socraticProtocol) Thoughts(r *projections.Run, data events.Payload, newID func() string) []string {
	return unstuckProtocol{}.Thoughts(r, data, newID)
}
