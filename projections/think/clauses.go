package think

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
)

// Clauses returns the run's contract: the user's decisions, and then each dimension of the goal that was stated.
// An approval is no clause, since no change can meet or break it. Nor is an assumption, since nobody agreed to it.
func (s *State) Clauses() []events.Clause {
	var clauses []events.Clause
	for _, q := range s.Questions {
		undecided := q.Answer == nil || q.Chose(events.OptionSkip) || q.Chose(events.OptionReject)
		if q.Kind == events.AskSignal && !undecided {
			clause := decisionClause("D"+strconv.Itoa(len(clauses)+1), q)
			if clause = s.withTerms(clause, q.ID); q.Chose(events.OptionKeep) || q.Chose(events.OptionReplace) {
				clause.Span = events.ThisTask // What lasts is the clause in the older record.
			}
			clauses = append(clauses, clause)
		}
	}
	none := events.Undefined
	nothing := events.GoalContract{Outcome: none, Metric: none, Boundary: none, Priority: none}
	goal := nothing
	paths := slices.Clone(s.Protected)
	if s.Conclusion != nil {
		goal = s.Conclusion.GoalContract
		named := slices.DeleteFunc(paths, func(path string) bool {
			return slices.Contains(s.Conclusion.ProtectedPaths, path)
		})
		paths = slices.Concat(s.Conclusion.ProtectedPaths, named)
	}
	// From version 3 of the rules, a contract always says what is to be done.
	if s.Started.Rules >= 3 && goal.Outcome == none && (len(clauses)+len(paths)+len(s.Check) > 0 || goal != nothing) {
		clauses = append(clauses, s.withTerms(events.Clause{ID: "request", Text: s.Started.Input}, "outcome"))
	}
	boundary := events.Clause{ID: "boundary", Text: goal.Boundary, Boundary: true, Paths: paths}
	if boundary.Text == events.Undefined && len(boundary.Paths) > 0 {
		boundary.Text = strings.Join(boundary.Paths, ", ")
	}
	for _, clause := range []events.Clause{
		{ID: "outcome", Text: goal.Outcome},
		{ID: "metric", Text: goal.Metric},
		boundary,
		{ID: "priority", Text: goal.Priority},
	} {
		if clause.Text != events.Undefined {
			clauses = append(clauses, s.withTerms(clause, clause.ID))
		}
	}
	return clauses
}

// withTerms returns a clause with what the thinker has added to it, under its own id or under another name.
// A check that the scan found in the request belongs to the outcome.
func (s *State) withTerms(clause events.Clause, name string) events.Clause {
	if name == "outcome" {
		clause.Check = strings.TrimSpace(s.Check)
	}
	if s.Conclusion == nil || s.Started.Rules < 3 {
		return clause
	}
	for _, term := range s.Conclusion.Terms {
		if id := strings.TrimSpace(term.ID); strings.EqualFold(id, name) || strings.EqualFold(id, clause.ID) {
			clause.Check = cmp.Or(strings.TrimSpace(term.Check), clause.Check)
			clause.Span = cmp.Or(term.Span, clause.Span)
		}
	}
	return clause
}

func decisionClause(id string, q *run.Question) events.Clause {
	clause := events.Clause{
		ID:       id,
		Text:     q.Text + " → " + q.Said(),
		Boundary: slices.Contains(q.Signals, "S2c"),
		Question: q.Text,
		Chosen:   &events.Choice{Label: q.Said()},
		By:       events.ByUser,
		Channel:  q.Answer.Channel,
	}
	for _, option := range q.Options {
		switch option.ID {
		case events.OptionSkip, events.OptionModify, events.OptionReject:
		case q.Answer.Option:
			clause.Chosen.Consequence = option.Consequence
		default:
			turnedDown := events.Choice{Label: option.Label, Consequence: option.Consequence}
			clause.TurnedDown = append(clause.TurnedDown, turnedDown)
		}
	}
	return clause
}
