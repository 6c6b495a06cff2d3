// Package verify holds the rules for checking a finished change against its contract. A model reviews each part of
// the change. Code checks its quotations and the protected paths, and puts the verdicts together.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// next returns the event that is now due in a run that has no open step. The run never asks the user anything.
func next(s *verify.State) events.Payload {
	if len(s.Steps) == 0 {
		all := &events.StepsRequested{}
		clauses := events.Input{Event: s.StartedAt, Part: events.PartClauses}
		for i := range s.Settings.Parts {
			part := events.Input{Event: s.StartedAt, Part: events.PartChange, Index: i}
			all.Steps = append(all.Steps, s.Request(events.Questioner, events.TaskVerify, clauses, part).Steps...)
		}
		return all
	}
	var reviews []events.Review
	for _, step := range s.Steps {
		if step.Failure != nil { // A part that nobody read could break any clause.
			return &events.RunFailed{Failure: *step.Failure}
		}
		if checked := s.Reviews[step.ID]; checked != nil {
			reviews = append(reviews, checked.Review)
		}
	}
	return &events.RunCompleted{Protocol: events.Verify, Verify: result(s, reviews)}
}

func result(s *verify.State, reviews []events.Review) *events.VerifyResult {
	result := &events.VerifyResult{Fits: true, Findings: []string{}, LeftOut: s.Settings.LeftOut}
	if s.Previous != nil {
		result.Since = s.Previous.Started.Run
	}
	for _, clause := range s.Settings.Clauses {
		check := combine(clause, reviews)
		if touched := protected(clause, s.Settings.Paths); len(touched) > 0 {
			check = events.ClauseCheck{ID: clause.ID, Verdict: events.VerdictBroken, Reason: restore(s, touched, check)}
		}
		result.Fits = result.Fits && check.Verdict == events.VerdictMet
		outcome := events.ClauseOutcome{ClauseCheck: check, Text: clause.Text, Was: lastVerdict(s, clause)}
		result.Clauses = append(result.Clauses, outcome)
	}
	for _, review := range reviews {
		for _, finding := range review.Findings {
			if !slices.Contains(result.Findings, finding) {
				result.Findings = append(result.Findings, finding)
			}
		}
	}
	return result
}

// combine returns the verdict on a clause over all parts. One part can break a clause. One part can also meet it,
// unless it is a boundary: that has to hold in every part.
func combine(clause events.Clause, reviews []events.Review) events.ClauseCheck {
	precedence := []events.Verdict{events.VerdictBroken, events.VerdictMet, events.VerdictUnknown}
	if clause.Boundary {
		precedence = []events.Verdict{events.VerdictBroken, events.VerdictUnknown, events.VerdictMet}
	}
	for _, verdict := range precedence {
		for _, review := range reviews {
			for _, check := range review.Clauses {
				if check.ID == clause.ID && check.Verdict == verdict {
					return check
				}
			}
		}
	}
	return events.ClauseCheck{ID: clause.ID, Verdict: events.VerdictUnknown}
}

// protected returns the changed paths that a clause protects. A pattern is a file, a folder or a glob, from the
// repository's root. As in .gitignore, one with no slash matches at any depth.
func protected(clause events.Clause, changed []string) []string {
	covers := func(pattern, file string) bool {
		pattern = strings.TrimRight(strings.ReplaceAll(strings.TrimSpace(pattern), `\`, "/"), "/")
		anyDepth := !strings.Contains(pattern, "/")
		pattern = strings.TrimPrefix(path.Clean(pattern), "/")
		if file == pattern || strings.HasPrefix(file, pattern+"/") { // A name may look like a glob: pages/[id].tsx.
			return true
		}
		if anyDepth {
			pattern = "**/" + pattern
		}
		return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
	}
	return slices.DeleteFunc(slices.Clone(changed), func(file string) bool {
		return !slices.ContainsFunc(clause.Paths, func(pattern string) bool { return covers(pattern, file) })
	})
}

// restore returns the reason for a boundary that code found broken. It keeps the model's, if that agrees.
func restore(s *verify.State, touched []string, model events.ClauseCheck) string {
	const most = 10
	list := text.Join(touched[:min(len(touched), most)])
	if len(touched) > most {
		list += " …"
	}
	reason := text.Voice(s.Started.Language).Say("A protected path has changed: %s.", "보호된 경로가 바뀌었습니다: %s.", list)
	if model.Verdict == events.VerdictBroken {
		reason += " " + model.Reason
	}
	return reason
}

// lastVerdict returns the last verification's verdict on a clause, or "" if the clause is new or has been edited.
func lastVerdict(s *verify.State, clause events.Clause) events.Verdict {
	if s.Previous == nil {
		return ""
	}
	for _, old := range s.Previous.Result.Verify.Clauses {
		if old.ID == clause.ID && old.Text == clause.Text {
			return old.Verdict
		}
	}
	return ""
}
