package think

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/think"
)

//go:embed *.tmpl
var prompts embed.FS

// Protocol vets a request.
type Protocol struct{ protocol.Defaults }

func thinkState(r *projections.Run) *think.State { return r.Protocol.(*think.State) }

func (Protocol) Version() int { return 3 }

func (Protocol) Tasks() protocol.Tasks { return protocol.Join(thinkerTasks, questionerTasks) }

func (Protocol) HasSettings(started *events.RunStarted) bool { return started.Think != nil }

func (Protocol) Request(started *events.RunStarted) []prompt.Block {
	return prompt.One("request", started.Input)
}

func (Protocol) Next(r *projections.Run) events.Payload { return next(thinkState(r), hasUnseenLiteral) }

// AlsoPossible covers both things that the guard of another release may have said of the latest answers.
func (Protocol) AlsoPossible(r *projections.Run) []events.Payload {
	foundCommand := func(*think.State) bool { return true }
	foundNone := func(*think.State) bool { return false }
	return []events.Payload{next(thinkState(r), foundCommand), next(thinkState(r), foundNone)}
}

// Prepare points a run that has a result and no request at the last run that vetted a request.
func (Protocol) Prepare(s *projections.Session, started *events.RunStarted) error {
	if started.Input != "" {
		return nil
	}
	candidates := s.Thinks()
	if started.Think.NamedRun {
		candidates = slices.DeleteFunc(candidates, func(r *think.State) bool {
			return r.Started.Run != started.Think.Verifies
		})
	}
	earlier := ContractRun(candidates)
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

func (Protocol) AsRequested(started *events.RunStarted) {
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

func (Protocol) Show(s *projections.Session, input events.Input) []prompt.Block {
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
	for _, reading := range scanned.Readings {
		blocks = append(blocks, prompt.Block{Tag: "reading_already_assumed", Text: stated(reading)})
	}
	return blocks
}

func showDecision(q *run.Question) []prompt.Block {
	if q.Chose(events.OptionSkip) {
		return prompt.One("user_answer", "Asked: "+q.Text+"\nThe user skipped it.")
	}
	text := "(" + q.ID + ")\nAsked: " + q.Text + "\nAnswered: " + q.Said()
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

func (Protocol) Checks(r *projections.Run, step *run.Step) events.Checks {
	if step.Task == events.TaskScan {
		return events.Checks{Quotable: quotable(thinkState(r))}
	}
	return events.Checks{Verification: thinkState(r).Verifies()}
}

// LookupsUsed counts over the whole run, since all its scans share one allowance.
func (Protocol) LookupsUsed(r *projections.Run, _ *run.Step) int { return thinkState(r).Lookups }

func (Protocol) Annotate(r *projections.Run, reply, stored events.Reply) {
	scanned, isScan := reply.(*events.RequestScanned)
	if !isScan {
		return
	}
	if !scanProtects(thinkState(r)) {
		scanned.ProtectedPaths = nil
	}
	if !thinkState(r).Settings.ScanChecks {
		scanned.Check = ""
	}
	if !scanAssumes(thinkState(r)) {
		scanned.Readings = nil
	}
	// The scan is not in the state yet, and its intent decides whether the context counts.
	state := *thinkState(r)
	state.Intent = state.Intent || scanned.ExecutionIntent
	if stored, audited := stored.(*events.RequestScanned); audited {
		scanned.Literal = literals(&state, stored.Literal)
	} else {
		scanned.Literal = literals(&state, guardFindings(&state))
	}
}

func (p Protocol) Thoughts(r *projections.Run, data events.Payload, newID func() string) []string {
	switch data := data.(type) {
	case *events.RequestScanned:
		return thoughtsOf(thinkState(r), data, newID)
	case *events.RequestConcluded:
		return protocol.NewIDs(len(data.Assumptions)+1, newID)
	}
	return p.Defaults.Thoughts(r, data, newID)
}

func (Protocol) RemoveWording(data events.Payload) {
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
