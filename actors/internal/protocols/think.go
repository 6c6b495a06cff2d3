package protocols

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/task"
	rules "github.com/ponder/ponder/actors/orchestrator/think"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/think"
)

type thinkProtocol struct{ Defaults }

func thinkState(r *projections.Run) *think.State { return r.Protocol.(*think.State) }

func (thinkProtocol) Version() int { return 2 }

func (thinkProtocol) Tasks() map[events.Task]task.Definition { return nil }

func (thinkProtocol) HasSettings(started *events.RunStarted) bool { return started.Think != nil }

func (thinkProtocol) Request(started *events.RunStarted) []prompt.Block {
	return prompt.One("request", started.Input)
}

func (thinkProtocol) Next(r *projections.Run) events.Payload { return rules.Next(thinkState(r)) }

// Prepare points a run that has a result and no request at the last run that vetted a request.
func (thinkProtocol) Prepare(s *projections.Session, started *events.RunStarted) error {
	if started.Input != "" {
		return nil
	}
	candidates := s.Thinks()
	if started.Think.NamedRun {
		candidates = slices.DeleteFunc(candidates, func(r *think.State) bool {
			return r.Started.Run != started.Think.Verifies
		})
	}
	earlier := rules.Vetted(candidates)
	if earlier == nil && started.Think.NamedRun {
		return actors.Refuse(actors.ErrConflict,
			"run %d of session %s is no completed think run that vetted a request", started.Think.Verifies, s.ID)
	}
	if earlier == nil {
		return actors.Refuse(actors.ErrConflict,
			"session %s has no completed think run to verify a result against; give the request too", s.ID)
	}
	settings := *started.Think // The caller's settings are not changed.
	settings.Verifies = earlier.Started.Run
	started.Think = &settings
	started.Input = earlier.Started.Input
	started.Language = cmp.Or(started.Language, earlier.Started.Language)
	return nil
}

func (thinkProtocol) AsRequested(started *events.RunStarted) {
	if started.Think == nil || started.Think.Verifies == 0 {
		return
	}
	settings := *started.Think
	if !settings.NamedRun {
		settings.Verifies = 0
	}
	started.Think = &settings
	started.Input = ""
}

func (thinkProtocol) Show(s *projections.Session, input events.Input) []prompt.Block {
	switch data := s.Event(input.Event).Data.(type) {
	case *events.RunStarted:
		if data.Think != nil && input.Part == events.PartRecords {
			return showRecords(data.Think.Records)
		}
		if data.Think != nil && data.Think.Result != nil {
			return prompt.One("result", data.Think.Result.Text)
		}
	case *events.RequestScanned:
		return showScan(data, input.Part)
	case *events.QuestionAnswered:
		_, question := s.Question(data.Question)
		return showDecision(question)
	case *events.PhaseActivated:
		return prompt.One("phase_that_ran", string(data.Phase))
	case *events.RunCompleted:
		if data.Think != nil {
			return showDecided(data.Think)
		}
	}
	return nil
}

func showRecords(clauses []events.RecordedClause) []prompt.Block {
	var lines []string
	for _, clause := range clauses {
		lines = append(lines, clause.Ref+": "+clause.Text)
	}
	return prompt.One("recorded_decisions", strings.Join(lines, "\n"))
}

func showScan(scanned *events.RequestScanned, part events.Part) []prompt.Block {
	var blocks []prompt.Block
	if part == events.PartExcerpts {
		for _, excerpt := range scanned.Excerpts {
			blocks = append(blocks, prompt.Excerpt(excerpt))
		}
		return blocks
	}
	for _, signal := range scanned.All() {
		text := fmt.Sprintf("%s, evidence: %s\n%s", signal.ID, signal.Evidence, signal.Question)
		blocks = append(blocks, prompt.Block{Tag: "earlier_signal", Text: text})
	}
	return blocks
}

func showDecision(q *run.Question) []prompt.Block {
	if q.Chose(events.OptionSkip) {
		return prompt.One("user_answer", "Asked: "+q.Text+"\nThe user skipped it.")
	}
	text := "Asked: " + q.Text + "\nAnswered: " + q.Said()
	consequence := q.Option(q.Answer.Option).Consequence
	if q.Kind == events.AskSignal && consequence != "" && !q.Chose(events.OptionModify) {
		text += "\nThey were told: " + consequence
	}
	return prompt.One("user_answer", text)
}

func showDecided(result *events.ThinkResult) []prompt.Block {
	var lines []string
	for _, d := range result.Decisions {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s → %s (%s)", d.Question, d.Answer, d.By)))
	}
	if c := result.GoalContract; c != nil {
		lines = append(lines, "Outcome: "+c.Outcome, "Metric: "+c.Metric)
		lines = append(lines, "Boundary: "+c.Boundary, "Priority: "+c.Priority)
	}
	return prompt.One("decided_earlier", strings.Join(lines, "\n"))
}

func (thinkProtocol) Checks(r *projections.Run, step *run.Step) events.Checks {
	if step.Task == events.TaskScan {
		return events.Checks{Quotable: rules.Quotable(thinkState(r))}
	}
	return events.Checks{Verification: thinkState(r).Verifies()}
}

// LookupsUsed counts over the whole run, since all its scans share one allowance.
func (thinkProtocol) LookupsUsed(r *projections.Run, _ *run.Step) int { return thinkState(r).Lookups }

func (thinkProtocol) Annotate(r *projections.Run, reply events.Reply) {
	if scanned, ok := reply.(*events.RequestScanned); ok {
		// The scan is not in the state yet, and its intent decides whether the context counts.
		state := *thinkState(r)
		state.Intent = state.Intent || scanned.ExecutionIntent
		scanned.Literal = rules.Literals(&state)
	}
}

func (p thinkProtocol) Thoughts(r *projections.Run, data events.Payload, newID func() string) []string {
	switch data := data.(type) {
	case *events.RequestScanned:
		return rules.Thoughts(thinkState(r), data, newID)
	case *events.RequestConcluded:
		return newIDs(len(data.Assumptions)+1, newID)
	}
	return p.Defaults.Thoughts(r, data, newID)
}

func (thinkProtocol) RemoveWording(data events.Payload) {
	switch data := data.(type) {
	case *events.RequestScanned:
		for i := range data.Literal {
			data.Literal[i].Question = ""
		}
	case *events.RunCompleted:
		if data.Think != nil {
			data.Think.NextSteps = nil
		}
	}
}
