package verify

import (
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// holdToCheck returns the verdict on a clause that may have a check. A run can break a clause whatever the judge said.
// It meets one only if it has passed on this tree, with its tests whole, and no judge doubts it.
func holdToCheck(
	s *verify.State, clause events.Clause, judged events.ClauseOutcome, tests []events.TestOutcome,
) events.ClauseOutcome {
	if clause.Check == "" {
		return judged
	}
	v := text.Voice(s.Started.Language)
	byRun := func(verdict events.Verdict, reason string) events.ClauseOutcome {
		check := events.ClauseCheck{ID: clause.ID, Verdict: verdict, Reason: reason}
		return events.ClauseOutcome{ClauseCheck: check, Basis: events.BasisRun}
	}
	weakened := slices.ContainsFunc(tests, func(edit events.TestOutcome) bool {
		return isUnsound(edit) && slices.Contains(edit.Checks, clause.Check)
	})
	run := runOf(s.Settings.Runs, clause.Check)
	failed := run != nil && run.Ending == events.EndingFailed
	switch {
	case failed && judged.Verdict == events.VerdictBroken: // The judge may know why.
		judged.Basis = events.BasisRun
		return judged
	case failed:
		return byRun(events.VerdictBroken, v.Say("Its check has failed.", "검사가 실패했습니다."))
	case judged.Verdict == events.VerdictBroken:
		return judged
	case run == nil:
		return byRun(events.VerdictUnknown, v.Say("Its check has not run on this tree: %s",
			"이 작업 트리에서 검사를 실행하지 않았습니다: %s", text.Span(clause.Check)))
	case run.Ending != events.EndingPassed:
		return byRun(events.VerdictUnknown, v.Say("Its check gave no answer.", "검사 결과를 얻지 못했습니다."))
	case weakened:
		return byRun(events.VerdictUnknown, v.Say("Its check has passed, but the change edits what that tests.",
			"검사는 통과했지만, 이 변경이 검사 내용을 수정했습니다."))
	case s.Settings.NoModel:
		return byRun(events.VerdictMet, "")
	case judged.Verdict == events.VerdictMet:
		judged.Basis = events.BasisRun
	}
	return judged
}

// runOf returns the run of a command, or nil if it has none.
func runOf(runs []events.CheckRun, command string) *events.CheckRun {
	i := slices.IndexFunc(runs, func(run events.CheckRun) bool { return run.Command == command })
	if i < 0 {
		return nil
	}
	return &runs[i]
}

// testOutcomes returns each test edit with the judge's account of it.
func testOutcomes(s *verify.State) (outcomes []events.TestOutcome) {
	for _, edit := range s.Settings.TestEdits {
		outcome := events.TestOutcome{TestEdit: edit, Sound: s.Settings.TestEditsAcceptedVia != ""}
		if review, found := s.Reviews[edit.Part]; found && !outcome.Sound {
			for _, account := range review.TestEdits {
				if account.ID == edit.ID {
					outcome.Sound = !account.Weakens
					outcome.Reason = account.Reason
				}
			}
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

func isUnsound(edit events.TestOutcome) bool { return !edit.Sound }
