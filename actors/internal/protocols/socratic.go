package protocols

import (
	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/task"
	rules "github.com/ponder/ponder/actors/orchestrator/socratic"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/socratic"
)

// A Socratic loop that stalls holds a debate, so it leaves a debate's events to unstuckProtocol.
type socraticProtocol struct{ Defaults }

func (socraticProtocol) Version() int { return 2 }

func (socraticProtocol) Tasks() map[events.Task]task.Definition { return nil }

func (socraticProtocol) HasSettings(started *events.RunStarted) bool { return started.Socratic != nil }

func (socraticProtocol) Request(started *events.RunStarted) []prompt.Block {
	return prompt.One("question", started.Input)
}

func (socraticProtocol) Next(r *projections.Run) events.Payload {
	return rules.Next(r.Protocol.(*socratic.State))
}

func (socraticProtocol) Show(s *projections.Session, input events.Input) []prompt.Block {
	if looker, ok := s.Event(input.Event).Data.(events.Looker); ok && input.Part == events.PartExcerpts {
		var blocks []prompt.Block
		for _, excerpt := range looker.Looking().Excerpts {
			blocks = append(blocks, prompt.Excerpt(excerpt))
		}
		return blocks
	}
	switch data := s.Event(input.Event).Data.(type) {
	case *events.AnswerChecked:
		return prompt.One("check_output", data.Output)
	case *events.AnswerDrafted:
		return showAnswer(data.Answer, input.Part)
	case *events.AnswerRefined:
		return showAnswer(data.Answer, input.Part)
	case *events.AnswerScored:
		if input.Part == events.PartCheck {
			return prompt.One("check", data.Check)
		}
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
	state := r.Protocol.(*socratic.State)
	checks := debateChecks(state.Debate, step)
	for _, round := range state.Rounds {
		for _, excerpt := range round.Excerpts {
			checks.Quotable = append(checks.Quotable, excerpt.Text)
		}
		if round.Checked != nil {
			checks.Quotable = append(checks.Quotable, round.Checked.Output)
		}
	}
	for _, document := range r.Started.Context {
		checks.Quotable = append(checks.Quotable, document.Text)
	}
	if step.Task != events.TaskScore {
		checks.Quotable = nil // Only a critique quotes.
	}
	return checks
}

// LookupsUsed leaves none to the thinker and the questioner under version 1, where only personas look things up.
func (socraticProtocol) LookupsUsed(r *projections.Run, step *run.Step) int {
	if r.Started.Rules == 1 && step.Task != events.TaskReframe {
		return r.Started.Lookups
	}
	return 0
}

func (socraticProtocol) Annotate(r *projections.Run, reply events.Reply) {
	switch reply := reply.(type) {
	case *events.AnswerScored:
		reply.Score = rules.Mean(reply.Assessment)
		if r.Started.Rules == 1 {
			reply.ContradictedBy = "" // Version 1 goes by the scores alone.
		}
	case *events.AnswerChecked:
		if !r.Hosted() { // The run has moved to a model that has no tools, so it cannot have run anything.
			reply.Trial = events.Trial{}
		}
	}
}

func (socraticProtocol) Thoughts(r *projections.Run, data events.Payload, newID func() string) []string {
	return unstuckProtocol{}.Thoughts(r, data, newID)
}
