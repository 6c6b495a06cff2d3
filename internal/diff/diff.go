// Package diff shows where the decisions and conclusions of two sessions part.
package diff

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/socratic"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/unstuck"
)

// A Diff compares two sessions.
type Diff struct {
	A           string       `json:"a"`
	B           string       `json:"b"`
	Shared      int          `json:"shared_events"` // the length of the history that they have in common
	Differences []Difference `json:"differences"`
}

// A Difference is one fact on which the two sessions differ. A or B is empty if that session lacks the fact.
type Difference struct {
	What string `json:"what"`
	A    string `json:"a"`
	B    string `json:"b"`
}

// Of compares two sessions, which need not be related.
func Of(a, b *projections.Session) Diff {
	d := Diff{A: a.ID, B: b.ID, Differences: []Difference{}}
	for d.Shared < min(len(a.Events), len(b.Events)) && a.Events[d.Shared].ID == b.Events[d.Shared].ID {
		d.Shared++
	}
	ours, theirs := factsOf(a), factsOf(b)
	seen := map[string]bool{}
	for _, what := range slices.Concat(ours.order, theirs.order) {
		if !seen[what] && ours.values[what] != theirs.values[what] {
			d.Differences = append(d.Differences, Difference{what, ours.values[what], theirs.values[what]})
		}
		seen[what] = true
	}
	return d
}

// facts are a session's decisions and conclusions, by name.
type facts struct {
	prefix string
	order  []string
	values map[string]string
}

func (f *facts) note(what string, value any) {
	what = f.prefix + what
	if _, taken := f.values[what]; taken {
		what += " (again)"
	}
	f.order = append(f.order, what)
	f.values[what] = fmt.Sprint(value)
}

func factsOf(s *projections.Session) *facts {
	f := &facts{values: map[string]string{}}
	for i, r := range s.Runs {
		if i > 0 {
			f.prefix = "run " + strconv.Itoa(i+1) + ": "
		}
		f.note("input", r.Started.Input)
		for _, q := range r.Questions {
			what := q.Text
			said := "(open)"
			if q.Kind.Guards() {
				what = string(q.Kind) + " " + text.Join(q.Signals)
			}
			if q.Answer != nil {
				said = q.Said()
			}
			f.note(what, said)
		}
		f.noteRun(r)
		f.note("status", r.Status())
	}
	f.prefix = ""
	for _, n := range s.Graph.Nodes {
		if n.Author == events.Agent {
			f.note(n.ID, n.Content+" "+n.Pruned)
		}
	}
	return f
}

func (f *facts) noteRun(r *projections.Run) {
	switch state := r.Protocol.(type) {
	case *socratic.State:
		f.note("scores", state.Scores())
	case *unstuck.State:
		for _, move := range state.Debate.Moves() {
			f.note(string(move.Persona), move.NextMove)
		}
		f.note("chosen", state.Chosen)
	}
	if r.Result == nil {
		return
	}
	if r.Result.Socratic == nil && r.Result.Unstuck == nil && r.Result.Think == nil && r.Result.Verify == nil {
		result, _ := json.Marshal(r.Result) // A protocol with no wording here is compared by its whole result.
		f.note("result", string(result))
	}
	if result := r.Result.Socratic; result != nil {
		f.note("core insight", result.FinalAnswer.CoreInsight)
		f.note("stopped for", result.TerminationReason)
	}
	if result := r.Result.Unstuck; result != nil {
		for _, pick := range result.Recommended {
			f.note("recommended "+string(pick.Persona), pick.Reason)
		}
	}
	if result := r.Result.Verify; result != nil {
		f.note("fits", result.Fits)
		for _, clause := range result.Clauses {
			f.note("clause "+clause.ID, clause.Verdict)
		}
	}
	if result := r.Result.Think; result != nil {
		f.note("proceed", result.Proceed)
		for _, phase := range result.Phases {
			f.note("phase "+string(phase.Name), string(phase.Reason)+" "+phase.Gives)
		}
		if c := result.GoalContract; c != nil {
			f.note("outcome", c.Outcome)
			f.note("metric", c.Metric)
			f.note("boundary", c.Boundary)
			f.note("priority", c.Priority)
		}
		if result.Verification != nil {
			f.note("fits", result.Verification.Fits)
		}
		f.note("next steps", text.Join(result.NextSteps))
	}
}

// Report returns the diff as Markdown.
func (d Diff) Report(v text.Voice) string {
	r := &text.Report{Voice: v}
	r.Heading(1, "Diff", "비교")
	r.Add(v.Say("They share their first %d events.", "처음 %d개의 이벤트가 같습니다.", d.Shared))
	if len(d.Differences) == 0 {
		r.Add(v.Say("Their decisions and conclusions are the same.", "결정과 결론이 같습니다."))
		return r.String()
	}
	var rows [][]string
	for _, x := range d.Differences {
		rows = append(rows, []string{text.Clip(x.What, 200), text.Clip(x.A, 400), text.Clip(x.B, 400)})
	}
	r.Table(v.Say("What | %s | %s", "항목 | %s | %s", d.A, d.B), rows)
	return r.String()
}
