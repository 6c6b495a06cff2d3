package service

import (
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// DoesNotFit reports whether a verification has completed with any outcome but fits.
func (s Status) DoesNotFit() bool {
	result, ok := s.Result.(*events.VerifyResult)
	return ok && !result.Fits
}

// HowToFix says what to do about a change that has not been found to fit. again is how the caller verifies once more,
// and accept is how they accept an edit to the contract. It asks for a fix only of what is known to be broken.
func (s Status) HowToFix(v text.Voice, again, accept string) string {
	result, ok := s.Result.(*events.VerifyResult)
	if !ok {
		return v.Say("the result does not fit; fix the findings, then: %s", "결과물이 맞지 않습니다. 고친 뒤: %s", again)
	}
	if result.Stale != "" {
		return v.Say("this verdict is not for the code as it is now, so: %s", "지금의 코드에 대한 판정이 아닙니다. 다시 검증: %s", again)
	}
	ids := map[events.Verdict][]string{}
	for _, clause := range result.Clauses {
		ids[clause.Verdict] = append(ids[clause.Verdict], clause.ID)
	}
	var steps []string
	if broken := ids[events.VerdictBroken]; len(broken) > 0 {
		steps = append(steps, v.Say("fix %s", "%s 조항을 고치세요", text.Join(broken)))
	}
	if unknown := ids[events.VerdictUnknown]; len(unknown) > 0 {
		steps = append(steps, v.Say("%s may be right, but is not proven: give what the report asks for, as context",
			"%s 조항은 맞을 수도 있지만 입증되지 않았습니다. 보고서가 요구하는 자료를 context로 주세요", text.Join(unknown)))
	}
	if len(result.Unread) > 0 {
		steps = append(steps, v.Say("see to the files that could not be read", "읽지 못한 파일을 보고서대로 정리하세요"))
	}
	if result.EditsAwaitAcceptance() {
		steps = append(steps, v.Say("undo the edit to the contract, or have the user accept it (%s)",
			"계약 수정을 되돌리거나 사용자가 수락하게 하세요(%s)", accept))
	}
	return v.Say("%s, then: %s", "%s. 그런 뒤: %s", strings.Join(steps, "; "), again)
}
