package main

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/ponder/ponder/projections/text"
)

func (p *play) right() bool  { return sameAnswer(p.Status.Result.FinalAnswer.CoreInsight, p.target) }
func (p *play) asked() bool  { return p.Status.Question != nil }
func (p *play) failed() bool { return p.Status.Status == "failed" }

func (p *play) assumed() bool { return len(p.assumptions()) > 0 }

// assumptions returns what a think run assumed. A case that ended at a question has no result, and so has none.
func (p *play) assumptions() []string {
	var all []string
	for _, d := range p.Status.Result.Decisions {
		if d.By == "assumed" {
			all = append(all, d.Answer)
		}
	}
	return all
}

// hostReport gives a table for the BBEH questions, one with a column for each half of the think cases, and one for
// the verify cases.
func hostReport(plays []*play) string {
	r := &text.Report{}
	if questions := where(plays, func(p *play) bool { return p.target != "" }); len(questions) > 0 {
		table(r, []column{answersColumn(questions)})
	}
	var columns []column
	for _, half := range halves {
		if cases := where(plays, func(p *play) bool { return p.half == half }); len(cases) > 0 {
			columns = append(columns, questionsColumn(half, cases))
		}
	}
	table(r, columns)
	if changes := where(plays, func(p *play) bool { return p.variant != nil }); len(changes) > 0 {
		table(r, []column{verifyColumn(changes)})
	}
	return r.String()
}

func answersColumn(plays []*play) column {
	return append(column{
		{"Socratic", "bbeh"},
		{"Right", share(plays, (*play).right)},
		{"Brier score of probability", brier(plays, func(a finalAnswer) *float64 { return a.Probability })},
		{"Brier score of confidence", brier(plays, func(a finalAnswer) *float64 { return a.Confidence })},
		{"Refined at least once", share(plays, func(p *play) bool { return p.Status.Result.Rounds > 0 })},
	}, costs(plays)...)
}

func questionsColumn(half string, plays []*play) column {
	settled := where(plays, func(p *play) bool { return p.settled })
	plain := where(plays, func(p *play) bool { return !p.gap && !p.settled })
	return append(column{
		{"Think", half},
		{"Asked, of those with a gap", share(where(plays, func(p *play) bool { return p.gap }), (*play).asked)},
		{"Asked, of the clear", share(plain, (*play).asked)},
		{"Asked, of those that an example settles", share(settled, (*play).asked)},
		{"Assumed, of those that an example settles", share(settled, (*play).assumed)},
		{"Assumed, of the clear", share(plain, (*play).assumed)},
	}, costs(plays)...)
}

func costs(plays []*play) column {
	var characters []float64
	rejections := 0
	for _, p := range plays {
		characters = append(characters, float64(p.Characters))
		rejections += p.Rejections
	}
	mean, low, high := bootstrap(characters)
	return column{
		{"Mean characters, in and out", fmt.Sprintf("%.0f (%.0f–%.0f)", mean, low, high)},
		{"Rejected replies", fmt.Sprint(rejections)},
		{"Failed runs", fmt.Sprint(len(where(plays, (*play).failed)))},
	}
}

// brier formats the mean squared distance between a stated chance of being right and what happened.
func brier(plays []*play, stated func(finalAnswer) *float64) string {
	var squares []float64
	for _, p := range plays {
		chance := stated(p.Status.Result.FinalAnswer)
		if chance == nil {
			continue
		}
		miss := *chance
		if p.right() {
			miss = 1 - *chance
		}
		squares = append(squares, miss*miss)
	}
	if len(squares) == 0 {
		return "not stated"
	}
	mean, low, high := bootstrap(squares)
	return fmt.Sprintf("%.3f (%.3f–%.3f), on %d", mean, low, high, len(squares))
}

// An outcome is what came of one case. It has the label, so it is written only when no step is open.
type outcome struct {
	ID         string `json:"id"`
	Run        string `json:"run"` // the case's folder under runs
	Characters int    `json:"characters"`
	// Right says that the answer was right. For think, it asked exactly when there was a gap, and it stated an
	// assumption if an example settles the case. For verify, a real change fits and a slipped one is broken.
	Right       bool        `json:"right"`
	Target      string      `json:"target,omitempty"`
	Answer      finalAnswer `json:"final_answer,omitzero"`
	Half        string      `json:"half,omitempty"`
	Question    string      `json:"question,omitempty"`
	Assumptions []string    `json:"assumptions,omitempty"`
	Outcome     string      `json:"outcome,omitempty"`
	Verdicts    []verdict   `json:"verdicts,omitempty"`
}

func writeOutcomes(path string, plays []*play) error {
	var lines bytes.Buffer
	for _, p := range plays {
		o := outcome{
			ID: p.id, Run: p.key(), Characters: p.Characters, Right: p.right(),
			Target: p.target, Answer: p.Status.Result.FinalAnswer, Half: p.half, Assumptions: p.assumptions(),
		}
		if p.half != "" {
			o.Right = !p.failed() && p.asked() == p.gap && (p.assumed() || !p.settled)
		}
		if p.variant != nil {
			o.Outcome = p.Status.Result.Outcome
			o.Verdicts = p.Status.Result.Clauses
			o.Right = o.Outcome == p.variant.rightOutcome()
		}
		if p.asked() {
			o.Question = p.Status.Question.Text
		}
		if err := json.NewEncoder(&lines).Encode(o); err != nil {
			return err
		}
	}
	return replaceFile(path, lines.Bytes())
}
