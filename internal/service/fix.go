package service

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/check"
	"github.com/ponder/ponder/projections/text"
)

// Blocks reports whether a verification has completed with a result that should stop a merge.
func (s Status) Blocks() bool {
	result, ok := s.Result.(*events.VerifyResult)
	return ok && result.Blocks()
}

// WitnessLines returns the command lines with which an agent runs the checks that have yet to pass, each in backticks.
// It returns "" if there are none. ponder is how the agent calls Ponder.
func (s Status) WitnessLines(ponder string) string {
	var commands []string
	switch result := s.Result.(type) {
	case *events.ThinkResult:
		commands = events.ChecksOf(result.Clauses)
	case *events.VerifyResult:
		commands = s.Verify.Commands()
		if !slices.ContainsFunc(result.Clauses, isBroken) && result.Stale == "" { // A fix makes every run stale.
			commands = withoutAnswer(commands, s.Verify.Runs)
		}
	}
	for i, command := range commands {
		commands[i] = text.Span(check.WitnessLine(ponder, command))
	}
	return strings.Join(commands, ", ")
}

// AwaitsRecord reports whether a change has fitted a lasting clause that applies to no path yet. Writing the record
// then brings the clause to the team, with the files that proved it.
func (s Status) AwaitsRecord() bool {
	result, ok := s.Result.(*events.VerifyResult)
	isUnplaced := func(c events.Clause) bool { return c.From == nil && c.Lasts() && len(c.AppliesTo) == 0 }
	return ok && result.Fits && s.Verify.Run != 0 && slices.ContainsFunc(s.Verify.Clauses, isUnplaced)
}

func isBroken(clause events.ClauseOutcome) bool { return clause.Verdict == events.VerdictBroken }

// Advice is how one kind of caller does the things that [Status.HowToFix] may ask for.
type Advice struct {
	// Again verifies once more, and Accept accepts an edit. Ponder is the command line that reaches the same store.
	Again, Accept, Ponder string
	// Amend puts a clause that cannot be met to the user. It may be empty.
	Amend string
}

// HowToFix says what to do about a change that has not been found to fit.
// It asks for a fix only of what is known to be broken.
func (s Status) HowToFix(v text.Voice, how Advice) string {
	result, ok := s.Result.(*events.VerifyResult)
	if !ok {
		return v.Say("the result does not fit; fix the findings, then: %s", "결과물이 맞지 않습니다. 고친 뒤: %s", how.Again)
	}
	steps := []string{v.Say("this verdict is not for the code as it is now", "지금의 코드에 대한 판정이 아닙니다")}
	if result.Stale == "" {
		steps = stepsToFit(result, v, how.Accept)
	}
	if lines := s.WitnessLines(cmp.Or(how.Ponder, "ponder")); lines != "" {
		steps = append(steps, v.Say("at the repository's root, run %s", "저장소 루트에서 %s 명령을 실행하세요", lines))
	}
	advice := v.Say("%s, then: %s", "%s. 그런 뒤: %s", strings.Join(steps, "; "), how.Again)
	if how.Amend != "" && result.Stale == "" && slices.ContainsFunc(result.Clauses, isBroken) {
		advice += v.Say(" If a clause cannot be met, do not work round it: %s", " 조항을 지킬 수 없다면 우회하지 말고: %s", how.Amend)
	}
	return advice
}

func stepsToFit(result *events.VerifyResult, v text.Voice, accept string) (steps []string) {
	var broken, unknown []string
	for _, clause := range result.Clauses {
		isUnread := clause.Basis != events.BasisRun && result.Judge != events.JudgeNone
		if isBroken(clause) {
			broken = append(broken, clause.ID)
		} else if clause.Verdict == events.VerdictUnknown && isUnread {
			unknown = append(unknown, clause.ID)
		}
	}
	if len(broken) > 0 {
		steps = append(steps, v.Say("fix the code for %s", "%s 조항에 맞게 코드를 고치세요", text.Join(broken)))
	}
	if len(unknown) > 0 {
		steps = append(steps, v.Say("%s may be right, but is not proven: give what the report asks for, as context",
			"%s 조항은 맞을 수도 있지만 입증되지 않았습니다. 보고서가 요구하는 자료를 context로 주세요", text.Join(unknown)))
	}
	if len(result.Unread) > 0 {
		steps = append(steps, v.Say("see to the files that could not be read", "읽지 못한 파일을 보고서대로 정리하세요"))
	}
	if slices.ContainsFunc(result.TestEdits, func(edit events.TestOutcome) bool { return !edit.Sound }) {
		steps = append(steps, v.Say("restore the tests, or have the user accept their edits (--accept-edits)",
			"테스트를 되돌리거나 사용자가 그 수정을 수락하게 하세요(--accept-edits)"))
	}
	if result.EditsAwaitAcceptance() {
		steps = append(steps, v.Say("undo the edit to the contract, or have the user accept it (%s)",
			"계약 수정을 되돌리거나 사용자가 수락하게 하세요(%s)", accept))
	}
	return steps
}
