package think

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

// Report returns the Think Summary as Markdown. The result comes first. After a horizontal rule comes how it was
// reached. Until the run completes, the report has only the request and the trail.
func (s *State) Report(v text.Voice) string {
	r := &text.Report{Voice: v}
	r.Heading(1, "Think Summary", "Think Summary")
	r.Add(s.Notice(v))
	if s.Result == nil {
		r.Add("---")
		s.reportRequest(r)
		s.reportTrail(r)
		return r.String()
	}
	result := s.Result.Think
	s.reportResult(r, result)
	r.Add("---")
	s.reportRequest(r)
	if nothingFound := len(s.Visits) == 0 && len(s.Signals) == 0; !nothingFound {
		if !result.DryRun {
			reportPhases(r, result)
		}
		s.reportTrail(r)
		s.reportSelfCheck(r)
	}
	r.Add(s.Credit(v))
	return r.String()
}

// reportResult adds the verdict and the terms. A section that would be empty is left out.
func (s *State) reportResult(r *text.Report, result *events.ThinkResult) {
	reportVerdict(r, result)
	for _, phase := range result.Phases {
		r.Add(text.Inline(phase.Gives))
	}
	s.reportRisks(r, result)
	if result.DryRun {
		reportDecisions(r, result)
		reportPhases(r, result)
	} else {
		reportVerification(r, result.Verification)
		reportDecisions(r, result)
		reportContract(r, result)
		reportTerms(r, result.Clauses)
		if s.Noted != nil {
			r.Add(text.Unmatched(s.Noted.Unmatched, r.Voice))
		}
	}
	reportReliedOn(r, result.ReliedOn)
	if len(result.Deferred) > 0 {
		r.Heading(2, "Remaining uncertainty", "잔여 불확실성")
		r.List(s.findings(result.Deferred, r.Voice))
	}
	r.Heading(2, "Next steps", "다음 단계")
	r.TextList(result.NextSteps)
}

func (s *State) reportRequest(r *text.Report) {
	r.Add(r.Say("**Request:** %s", "**요청:** %s", text.Inline(text.Clip(s.Started.Input, 400))))
}

// reportVerdict adds what the reader must see first: the open high-stakes questions, and whether to proceed.
func reportVerdict(r *text.Report, result *events.ThinkResult) {
	for _, deferred := range result.Deferred {
		if deferred.Stakes == events.StakesHigh {
			r.Add(r.Say("> **High stakes, still open:** %s", "> **영향이 큰데 아직 답이 없습니다:** %s",
				text.Inline(deferred.Question)))
		}
	}
	switch {
	case !result.Proceed:
		r.Add(r.Say("> **Do not proceed.** A Gate has not been approved.", "> **진행하지 마세요.** 승인되지 않은 Gate가 있습니다."))
	case result.DryRun:
		r.Add(r.Say(
			"> **Dry run.** No Gate was seen, and nothing was asked.",
			"> **미리 보기.** Gate는 없고, 아무것도 묻지 않았습니다."))
	case result.Verification != nil && !result.Verification.Fits:
		r.Add(r.Say("> **The result does not fit** what was decided.", "> **결과물이 결정한 내용과 맞지 않습니다.**"))
	case len(result.Deferred) > 0 && result.Deferred[0].Stakes == events.StakesHigh:
		r.Add(r.Say(
			"> **Proceed with care.** No Gate stands in the way, but the work would rest on a guess.",
			"> **주의해서 진행하세요.** 막는 Gate는 없지만 추측에 기대게 됩니다."))
	default:
		r.Add(r.Say("> **Proceed.**", "> **진행해도 됩니다.**"))
	}
}

// reportPhases adds the phases as a checklist, or as a table for a dry run.
func reportPhases(r *text.Report, result *events.ThinkResult) {
	r.Heading(2, "Phases", "단계")
	var rows [][]string
	var items []string
	for _, phase := range result.Phases {
		name := strconv.Itoa(phaseNumber(phase.Name)) + " " + phaseName(phase.Name)
		reason := reasons[phase.Reason].in(r.Voice)
		checkbox := "[ ]"
		confidence := "-"
		if phase.Active {
			checkbox = "[x]"
		}
		if phase.Confidence > 0 {
			confidence = level(phase.Confidence) + " (" + phase.Confidence.String() + ")"
		}
		rows = append(rows, []string{name, confidence, yesOrNo(phase.Active, r.Voice), reason})
		items = append(items, checkbox+" Phase "+name+": "+reason)
	}
	if result.DryRun {
		r.Table(r.Say("Phase | Confidence | Would run | Why", "단계 | 확신도 | 실행 여부 | 이유"), rows)
	} else {
		r.List(items)
	}
}

// reportRisks adds the Gates and the advisories, if there are any.
func (s *State) reportRisks(r *text.Report, result *events.ThinkResult) {
	var items []string
	for _, gate := range result.Gates {
		approval := r.Say("**not approved**", "**승인 안 됨**")
		if gate.ApprovedVia != "" {
			approval = r.Say("approved", "승인됨") + " *(" + answerSource(gate.ApprovedVia, r.Voice) + ")*"
		}
		name := SignalName(gate.Signal, r.Voice)
		caveat := s.Caveat(gate.Evidence, r.Voice)
		items = append(items, "Gate "+name+", “"+text.Inline(gate.Evidence)+"”"+caveat+": "+approval)
	}
	for _, advisory := range s.findings(result.Advisories, r.Voice) {
		items = append(items, r.Say("Advisory: %s", "참고: %s", advisory))
	}
	if len(items) > 0 {
		r.Heading(2, "Risks", "위험")
		r.List(items)
	}
}

// answerSource says whether the user gave an answer directly, or an agent or a command passed it on.
func answerSource(channel events.Channel, v text.Voice) string {
	if channel.Direct() {
		return v.Say("the user's", "사용자 결정")
	}
	return v.Say("the user's, relayed", "사용자 결정, 대리 전달")
}

// reportDecisions adds the user's answers and the model's assumptions.
func reportDecisions(r *text.Report, result *events.ThinkResult) {
	if len(result.Decisions) == 0 {
		return
	}
	r.Heading(2, "Key decisions", "핵심 결정")
	var items []string
	for _, d := range result.Decisions {
		if d.By == events.ByAssumption {
			items = append(items, text.Inline(d.Answer)+r.Say(" *(assumed)*", " *(가정)*"))
			continue
		}
		subject := text.Inline(d.Question)
		if d.Phase == events.PhaseAttend {
			subject = "Gate " + text.Join(d.Signals)
			if d.Option == "" {
				d.Answer += r.Say(" (only the option approve approves)", " (approve 선택지만 승인으로 칩니다)")
			}
		}
		items = append(items, subject+" → **"+text.Inline(d.Answer)+"** *("+answerSource(d.Channel, r.Voice)+")*")
	}
	r.List(items)
	if slices.ContainsFunc(result.Decisions, func(d events.Decision) bool { return d.Relayed }) {
		r.Add(r.Say("*Relayed: it came through an agent or a command, so Ponder did not see a person give it.*",
			"*대리 전달: 에이전트나 명령을 거쳐 온 답이라, 사람이 직접 답했는지는 Ponder가 확인하지 못했습니다.*"))
	}
}

// reportContract adds the GoalContract. A run that has none may still protect some paths.
func reportContract(r *text.Report, result *events.ThinkResult) {
	var paths []string
	for _, clause := range result.Clauses {
		paths = append(paths, clause.Paths...)
	}
	contract := result.GoalContract
	if contract == nil {
		if len(paths) > 0 {
			r.Add(r.Say("**Protected paths:** %s", "**보호 경로:** %s", text.Inline(text.Join(paths))))
		}
		return
	}
	stated := func(dimension string) string {
		if dimension == events.Undefined {
			return r.Say("*undefined*", "*미정*")
		}
		return text.Inline(dimension)
	}
	boundary := stated(contract.Boundary)
	if len(paths) > 0 {
		boundary += r.Say(" (protected paths: %s)", " (보호 경로: %s)", text.Inline(text.Join(paths)))
	}
	r.Heading(2, "GoalContract", "GoalContract")
	r.List([]string{
		"Outcome: " + stated(contract.Outcome),
		"Metric: " + stated(contract.Metric),
		"Boundary: " + boundary,
		"Priority: " + stated(contract.Priority),
	})
}

// reportTerms says which clauses last, and adds the checks, so that the user sees each command before anyone runs it.
func reportTerms(r *text.Report, clauses []events.Clause) {
	var lasting, checks []string
	for _, clause := range clauses {
		if clause.Lasts() {
			lasting = append(lasting,
				clause.ID+" ("+text.Clip(cmp.Or(clause.Chosen, &events.Choice{Label: clause.Text}).Label, 30)+")")
		}
		if clause.Check != "" {
			checks = append(checks, clause.ID+": "+text.Span(clause.Check))
		}
	}
	if len(lasting) > 0 {
		r.Add(r.Say("**Lasting**, once it is recorded: %s.",
			"기록하면 **계속 적용**됩니다: %s.", text.Inline(text.Join(lasting))))
	}
	if len(checks) > 0 {
		r.Heading(2, "Checks that must pass", "통과해야 하는 검사")
		r.List(checks)
	}
}

// reportReliedOn adds the recorded decisions that were not asked again.
func reportReliedOn(r *text.Report, clauses []events.RecordedClause) {
	var items []string
	for _, clause := range clauses {
		items = append(items, text.Inline(clause.Text)+" *("+text.Inline(clause.Path)+")*")
	}
	if len(items) > 0 {
		r.Heading(2, "Settled earlier", "이전에 정한 내용")
		r.List(items)
	}
}

// reportVerification adds what phase 5 found, unless it is nil.
func reportVerification(r *text.Report, verification *events.Verification) {
	if verification == nil {
		return
	}
	if verification.Fits {
		r.Heading(2, "Verification: it fits", "결과 확인: 적합")
	} else {
		r.Heading(2, "Verification: it does not fit", "결과 확인: 부적합")
	}
	r.TextList(verification.Findings)
}

// findings returns a Markdown list item for each finding.
func (s *State) findings(all []events.Finding, v text.Voice) []string {
	var items []string
	for _, f := range all {
		items = append(items, v.Say("%s *(%s, “%s”%s, stakes %s)*", "%s *(%s, “%s”%s, 영향 %s)*",
			text.Inline(f.Question), SignalName(f.Signal, v), text.Inline(f.Evidence), s.Caveat(f.Evidence, v),
			stakes[f.Stakes].in(v)))
	}
	return items
}

// reportTrail adds the narration of the run. It leaves out the skipped phases, which the section Phases shows.
func (s *State) reportTrail(r *text.Report) {
	var lines []string
	for _, e := range s.history {
		if _, skipped := e.Data.(*events.PhaseSkipped); !skipped {
			lines = append(lines, s.trail(e, r.Voice)...)
		}
	}
	r.Heading(2, "Thought Trail", "Thought Trail (사고 추적)")
	r.TextList(lines)
}

// reportSelfCheck adds whether the run followed the protocol. It works this out from the events, and asks no model.
func (s *State) reportSelfCheck(r *text.Report) {
	unstructured := slices.ContainsFunc(s.Questions, func(q *run.Question) bool {
		return len(q.Options) == 0 || q.Answer == nil || q.Answer.Channel == ""
	})
	tooManyOptions := slices.ContainsFunc(s.Questions, func(q *run.Question) bool {
		noProposal := func(o events.Option) bool {
			return o.ID == events.OptionSkip || o.ID == events.OptionModify || o.ID == events.OptionReject
		}
		return len(slices.DeleteFunc(slices.Clone(q.Options), noProposal)) > 3
	})
	withoutEvidence := s.Where(func(signal *Signal) bool { return signal.Evidence == "" })
	immune := s.Where(func(signal *Signal) bool { return signal.ImmuneAt != 0 })
	r.Heading(2, "Protocol self-check", "프로토콜 자기 평가")
	r.List([]string{
		r.Say("Every question went through a structured channel: %s (%d asked)", "모든 질문이 구조화된 경로를 거침: %s (%d개)",
			yesOrNo(!unstructured, r.Voice), len(s.Questions)),
		r.Say("Every signal has evidence: %s (%d seen)", "모든 신호에 근거가 있음: %s (%d개)",
			yesOrNo(len(withoutEvidence) == 0, r.Voice), len(s.Signals)),
		r.Say("At most three options: %s", "선택지 3개 이하: %s", yesOrNo(!tooManyOptions, r.Voice)),
		r.Say("Immunity fired: %s", "면역 발동: %s", yesOrNo(len(immune) > 0, r.Voice)),
	})
}

func yesOrNo(yes bool, v text.Voice) string {
	if yes {
		return v.Say("yes", "예")
	}
	return v.Say("no", "아니요")
}
