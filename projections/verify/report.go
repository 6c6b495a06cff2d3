package verify

import (
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

// Narrate returns the lines of narration for one of the run's events.
func (s *State) Narrate(e events.Event, v text.Voice) []string {
	switch data := e.Data.(type) {
	case *events.StepsRequested:
		return []string{v.Say("[Verify] clauses: %d · changed files: %d · parts: %d",
			"[검증] 조항 %d개 · 바뀐 파일 %d개 · %d개 부분",
			len(s.Settings.Clauses), len(s.Settings.Paths), len(s.Settings.Parts))}
	case *events.ChangeChecked:
		return run.NarrateLookups(data.Looked, v)
	case *events.RunCompleted:
		return []string{v.Say("[Verified] %d of %d clauses met", "[검증 완료] 조항 %[2]d개 중 %[1]d개 충족",
			len(with(data.Verify, events.VerdictMet)), len(data.Verify.Clauses))}
	}
	return s.State.Narrate(e, v)
}

// with returns the clauses that have a verdict.
func with(result *events.VerifyResult, verdict events.Verdict) []events.ClauseOutcome {
	return slices.DeleteFunc(slices.Clone(result.Clauses), func(c events.ClauseOutcome) bool {
		return c.Verdict != verdict
	})
}

// Report returns the run as Markdown: what does not fit, and after a horizontal rule what does.
func (s *State) Report(v text.Voice) string {
	r := &text.Report{Voice: v}
	r.Heading(1, "Verification", "검증 결과")
	r.Add(s.Notice(v))
	if s.Result != nil {
		s.reportResult(r, s.Result.Verify)
	}
	r.Add("---")
	r.Add(r.Say("**Request:** %s", "**요청:** %s", text.Inline(text.Clip(s.Started.Input, 400))))
	if s.Settings.Record != "" {
		r.Add(r.Say("**Clauses from:** %s", "**조항 출처:** %s", text.Inline(s.Settings.Record)))
	}
	if s.Settings.Base != "" {
		r.Add(r.Say("**Changes since:** %.12s", "**비교 기준:** %.12s", text.Inline(s.Settings.Base)))
	}
	if s.Result != nil {
		s.reportClauses(r, with(s.Result.Verify, events.VerdictMet), "Met", "충족")
	}
	r.Add(s.Credit(v))
	return r.String()
}

func (s *State) reportResult(r *text.Report, result *events.VerifyResult) {
	met := len(with(result, events.VerdictMet))
	if result.Fits {
		r.Add(r.Say("> **It fits.** Clauses met: %d of %[1]d.", "> **적합합니다.** 조항 %d개를 모두 충족했습니다.", met))
	} else {
		r.Add(r.Say("> **It does not fit.** Clauses met: %d of %d.", "> **맞지 않습니다.** 조항 %[2]d개 중 %[1]d개를 충족했습니다.",
			met, len(result.Clauses)))
	}
	reportProgress(r, result)
	s.reportClauses(r, with(result, events.VerdictBroken), "Broken", "위반")
	s.reportClauses(r, with(result, events.VerdictUnknown), "Not shown to be met", "확인되지 않음")
	if len(result.Findings) > 0 {
		r.Heading(2, "What no clause asked for", "조항에 없는 내용")
		r.TextList(result.Findings)
	}
	reportLeftOut(r, result.LeftOut)
	if s.SelfAssessed() {
		r.Add(r.Say("*The host gave the verdicts. Code checked their quotations, and the protected paths.*",
			"*판정은 호스트가 했습니다. 인용문과 보호 경로는 코드가 확인했습니다.*"))
	}
}

// reportProgress adds the verdicts that differ from the last verification's.
func reportProgress(r *text.Report, result *events.VerifyResult) {
	if result.Since == 0 {
		return
	}
	var changes []string
	for _, clause := range result.Clauses {
		if clause.Was != clause.Verdict {
			changes = append(changes, clause.ID+" "+verdictName(clause.Was, r.Voice)+" → "+
				verdictName(clause.Verdict, r.Voice))
		}
	}
	if len(changes) == 0 {
		changes = []string{r.Say("no verdict has changed", "바뀐 판정이 없습니다")}
	}
	r.Add(r.Say("**Since the last verification:** %s.", "**지난 검증 이후:** %s.", text.Inline(text.Join(changes))))
}

func verdictName(verdict events.Verdict, v text.Voice) string {
	switch verdict {
	case events.VerdictMet:
		return v.Say("met", "충족")
	case events.VerdictBroken:
		return v.Say("broken", "위반")
	case events.VerdictUnknown:
		return v.Say("unknown", "미확인")
	}
	return v.Say("new", "새 조항")
}

// reportClauses adds a section with some clauses, unless there is none.
func (s *State) reportClauses(r *text.Report, clauses []events.ClauseOutcome, english, korean string) {
	var items []string
	for _, clause := range clauses {
		item := "**" + text.Inline(clause.ID) + "**: " + text.Inline(clause.Text)
		if clause.Reason != "" {
			item += "\n  - " + text.Inline(clause.Reason)
		}
		if clause.Evidence != "" {
			item += r.Say("\n  - Evidence: “%s”", "\n  - 근거: “%s”", text.Inline(text.Clip(clause.Evidence, 300)))
			item += s.Caveat(clause.Evidence, r.Voice)
		}
		items = append(items, item)
	}
	if len(items) > 0 {
		r.Heading(2, english, korean)
		r.List(items)
	}
}

// reportLeftOut names the changed files that no model was shown, by the reason.
func reportLeftOut(r *text.Report, leftOut []events.LeftOut) {
	const most = 20
	var items []string
	for _, kind := range []struct{ reason, name string }{
		{"lock", r.Say("lock files", "잠금 파일")},
		{"generated", r.Say("generated", "생성된 파일")},
		{"binary", r.Say("binary", "바이너리")},
		{"secret", r.Say("may hold credentials", "자격 증명이 있을 수 있음")},
		{"record", r.Say("decision records", "결정 기록")},
	} {
		var paths []string
		for _, file := range leftOut {
			if file.Reason == kind.reason {
				paths = append(paths, file.Path)
			}
		}
		if len(paths) > most {
			more := r.Say("and %d more, which --json lists", "그 밖에 %d개(--json 참고)", len(paths)-most)
			paths = append(paths[:most], more)
		}
		if len(paths) > 0 {
			items = append(items, kind.name+": "+text.Join(paths))
		}
	}
	if len(items) > 0 {
		r.Heading(2, "Changed, and not read", "바뀌었지만 읽지 않은 파일")
		r.TextList(items)
	}
}
