package socratic

import (
	"embed"

	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/actors/unstuck"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/socratic"
)

//go:embed *.tmpl
var prompts embed.FS

// Protocol refines an answer. A loop that stalls holds a debate, so it leaves a debate's events to [unstuck.Protocol].
type Protocol struct{ protocol.Defaults }

func (Protocol) Version() int { return 2 }

func (Protocol) Tasks() protocol.Tasks { return protocol.Join(thinkerTasks, questionerTasks) }

func (Protocol) HasSettings(started *events.RunStarted) bool { return started.Socratic != nil }

func (Protocol) Request(started *events.RunStarted) []prompt.Block {
	return prompt.One("question", started.Input)
}

func (Protocol) Next(r *projections.Run) events.Payload {
	return next(r.Protocol.(*socratic.State))
}

func (Protocol) Show(s *projections.Session, input events.Input) []prompt.Block {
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
	return unstuck.Protocol{}.Show(s, input)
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

func (Protocol) Checks(r *projections.Run, step *run.Step) events.Checks {
	state := r.Protocol.(*socratic.State)
	checks := unstuck.DebateChecks(state.Debate, step)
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
func (Protocol) LookupsUsed(r *projections.Run, step *run.Step) int {
	if r.Started.Rules == 1 && step.Task != events.TaskReframe {
		return r.Started.Lookups
	}
	return 0
}

func (Protocol) Annotate(r *projections.Run, reply, _ events.Reply) {
	switch reply := reply.(type) {
	case *events.AnswerScored:
		reply.Score = Mean(reply.Assessment)
		if r.Started.Rules == 1 {
			reply.ContradictedBy = "" // Version 1 goes by the scores alone.
		}
	case *events.AnswerChecked:
		if !r.Hosted() { // The run has moved to a model that has no tools, so it cannot have run anything.
			reply.Trial = events.Trial{}
		}
	}
}

func (Protocol) Thoughts(r *projections.Run, data events.Payload, newID func() string) []string {
	return unstuck.Protocol{}.Thoughts(r, data, newID)
}
