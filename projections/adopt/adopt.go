// Package adopt projects an adopt run: the clauses that were drawn out of some prose.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package adopt

import (
	"errors"
	"strconv"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// State is an adopt run as its events have left it.
type State struct {
	*run.State
	Settings events.AdoptSettings
	// Drawn is nil until the thinker has replied.
	Drawn *events.Drawing
}

// New returns the state of a run that has just started.
func New(r *run.State) (*State, error) {
	if r.Started.Adopt == nil {
		return nil, errors.New("an adopt run starts without its settings")
	}
	return &State{State: r, Settings: *r.Started.Adopt}, nil
}

// Evolve applies an event. The caller must first apply it to the embedded [run.State].
func (s *State) Evolve(e events.Event) error {
	switch data := e.Data.(type) {
	case *events.ClausesDrawn:
		s.Drawn = &data.Drawing
	case *events.RunCompleted:
		if data.Adopt == nil || s.Drawn == nil {
			return errors.New("it has no result")
		}
	}
	return nil
}

// Clauses returns what was drawn, as C1, C2 and so on. The thinker must have replied.
func (s *State) Clauses() []events.Clause {
	clauses := []events.Clause{}
	for i, drawn := range s.Drawn.Clauses {
		clauses = append(clauses, events.Clause{
			ID:       "C" + strconv.Itoa(i+1),
			Text:     drawn.Text,
			Boundary: drawn.Boundary || len(drawn.ProtectedPaths) > 0,
			Paths:    drawn.ProtectedPaths,
			Span:     drawn.Span,
		})
	}
	return clauses
}

// Lines returns each clause with its quotation, as one line of plain text.
func (s *State) Lines(v text.Voice) (lines []string) {
	for i, clause := range s.Clauses() {
		lines = append(lines, text.Line(v.Say("%s: %s (from “%s”)", "%s: %s (근거: “%s”)",
			clause.ID, verify.WholeText(&clause, v), s.Drawn.Clauses[i].Quotation)))
	}
	return lines
}

// Report returns the run as Markdown.
func (s *State) Report(v text.Voice) string {
	r := &text.Report{Voice: v}
	r.Heading(1, "Clauses", "조항")
	r.Add(s.Notice(v))
	switch {
	case s.Result == nil:
	case s.Result.Adopt.Adopted:
		r.Add(r.Say("> **Adopted.** A change is held to these clauses.", "> **채택했습니다.** 이 조항을 기준으로 검증합니다."))
		r.TextList(s.Lines(v))
	case len(s.Drawn.Clauses) == 0:
		r.Add(r.Say("> **Not adopted.** It demands nothing of a change.", "> **채택하지 않았습니다.** 변경에 대한 요구가 없습니다."))
	default:
		r.Add(r.Say("> **Not adopted.** The user did not confirm the clauses.",
			"> **채택하지 않았습니다.** 사용자가 조항을 확인하지 않았습니다."))
	}
	r.Add("---")
	r.Add(r.Say("**Drawn from:** %s", "**출처:** %s", text.Inline(s.Started.Input)))
	r.Add(s.Credit(v))
	return r.String()
}
