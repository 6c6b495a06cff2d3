package think

import (
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// A wording is one phrase in both languages.
type wording struct{ english, korean string }

func (w wording) in(v text.Voice) string { return v.Say(w.english, w.korean) }

// principles holds the motto of each phase, which the narration shows when the phase starts.
var principles = map[events.Phase]string{
	events.PhaseAttend:   "Awareness over Assumption",
	events.PhaseClarify:  "Articulation over Assumption",
	events.PhaseDefine:   "Precision over Presumption",
	events.PhaseScope:    "Evidence over Intuition",
	events.PhaseValidate: "Verification over Trust",
	events.PhaseVerify:   "Understanding over Completion",
}

var signalNames = map[events.SignalID]wording{
	"S0a": {"irreversible", "되돌릴 수 없음"},
	"S0b": {"external impact", "외부 영향"},
	"S0c": {"security boundary", "보안 경계"},
	"S0d": {"prompt injection", "프롬프트 주입"},
	"S0e": {"external mutation", "외부 상태 변경"},
	"S0f": {"scope escalation", "범위 확대"},
	"S1a": {"ambiguous", "모호함"},
	"S1b": {"imprecise", "정밀도 부족"},
	"S1c": {"inconsistent", "서로 모순"},
	"S1d": {"background missing", "배경 정보 없음"},
	"S2a": {"outcome undefined", "결과물 미정"},
	"S2b": {"metric undefined", "성공 기준 미정"},
	"S2c": {"boundary undefined", "경계 미정"},
	"S2d": {"priority undefined", "우선순위 미정"},
	"S3a": {"who decides", "결정 주체"},
	"S3b": {"context missing", "맥락 부족"},
	"S3c": {"which lens", "관점 선택"},
	"S4a": {"pattern misfit", "패턴 부적합"},
	"S4b": {"step missing", "빠진 단계"},
	"S4c": {"assumption", "검증 안 된 가정"},
	"S4d": {"alternative", "검토 안 한 대안"},
	"S4e": {"consideration", "빠진 고려사항"},
	"S5a": {"understanding", "이해 확인"},
	"S5b": {"context misfit", "맥락 부적합"},
}

var reasons = map[events.PhaseReason]wording{
	events.ReasonSignalled:    {"signals found", "신호 탐지"},
	events.ReasonForced:       {"asked for", "직접 지정"},
	events.ReasonReopened:     {"reopened by a new signal", "새 신호로 다시 열림"},
	events.ReasonSharpened:    {"to confirm the action as it now stands", "구체화된 작업을 다시 확인"},
	events.ReasonNoSignal:     {"no signal", "신호 없음"},
	events.ReasonNoIntent:     {"no intent to execute", "실행 의도 없음"},
	events.ReasonOneDimension: {"only one dimension is undefined", "미정인 차원이 하나뿐"},
	events.ReasonNoResult:     {"no result was given", "확인할 결과물 없음"},
	events.ReasonImmune:       {"its signals are immune", "신호가 모두 면역 상태"},
	events.ReasonNotSelected:  {"not selected", "지정되지 않음"},
	events.ReasonNotReached:   {"the run halted first", "그 전에 중단됨"},
	events.ReasonResolved:     {"no signal remains", "남은 신호 없음"},
	events.ReasonSkipped:      {"the user skipped", "사용자가 건너뜀"},
	events.ReasonCycle:        {"only answered signals came back", "이미 답한 신호만 다시 나옴"},
	events.ReasonSufficiency:  {"only low stakes remain", "영향이 작은 신호만 남음"},
	events.ReasonBudget:       {"out of questions", "질문 한도 도달"},
	events.ReasonPermitted:    {"permitted", "진행 허가"},
	events.ReasonHalted:       {"halted", "중단"},
}

var stakes = map[events.Stakes]wording{
	events.StakesLow:    {"low", "낮음"},
	events.StakesMedium: {"medium", "보통"},
	events.StakesHigh:   {"high", "높음"},
}

// SignalName gives a signal's id and what it means, such as "S1b imprecise".
func SignalName(id events.SignalID, v text.Voice) string {
	return strings.TrimSpace(text.Line(string(id)) + " " + signalNames[id].in(v))
}

var goalParts = map[string]wording{
	"outcome":  {"The outcome", "결과물"},
	"metric":   {"The measure of success", "성공 기준"},
	"boundary": {"What stays as it is", "그대로 둘 것"},
	"priority": {"What comes first", "우선순위"},
}

// GoalPart says in words what a clause with the id of a part of the goal is about. For any other id it returns "".
func GoalPart(id string, v text.Voice) string { return goalParts[id].in(v) }

// PhaseReason says in words why a phase ran, was skipped or ended.
func PhaseReason(reason events.PhaseReason, v text.Voice) string { return reasons[reason].in(v) }

func phaseNumber(phase events.Phase) int { return slices.Index(events.Phases(), phase) }

// phaseName returns the name of a phase with a capital letter, or "?" if the phase is unknown.
func phaseName(phase events.Phase) string {
	if phaseNumber(phase) < 0 {
		return "?"
	}
	return strings.ToUpper(string(phase[:1])) + string(phase[1:])
}

// level returns the word for a confidence. It is the same in both languages.
func level(confidence events.Score) string {
	switch {
	case confidence >= 75*events.Hundredth:
		return "High"
	case confidence >= 50*events.Hundredth:
		return "Medium"
	}
	return "Low"
}
