package verify

import (
	"slices"
	"strings"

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

// Report returns the run as Markdown: what needs attention, and after a horizontal rule what is met.
func (s *State) Report(v text.Voice) string {
	r := &text.Report{Voice: v}
	r.Heading(1, "Verification", "검증 결과")
	r.Add(s.Notice(v))
	result := s.Verdict()
	if result != nil {
		s.reportResult(r, result)
	}
	r.Add("---")
	r.Add(r.Say("**Request:** %s", "**요청:** %s", text.Inline(text.Clip(s.Started.Input, 400))))
	if s.Settings.Record != "" {
		r.Add(r.Say("**Clauses from:** %s", "**조항 출처:** %s", text.Inline(s.Settings.Record)))
	}
	if result != nil {
		s.reportClauses(r, with(result, events.VerdictMet), "Met", "충족")
	}
	r.Add(s.Credit(v))
	return r.String()
}

func (s *State) reportResult(r *text.Report, result *events.VerifyResult) {
	r.Add(Edits(result.Edits, result.EditsAcceptedVia, r.Voice))
	r.Add("> " + s.Headline(r.Voice))
	reportProgress(r, result)
	s.reportClauses(r, with(result, events.VerdictBroken), "Broken", "위반")
	s.reportClauses(r, with(result, events.VerdictUnknown), "Not proven", "입증되지 않음")
	r.Add(strings.TrimSuffix(s.Notes(r.Voice), "\n"))
	r.Add("*" + s.Method(r.Voice) + "*")
}

// Notes returns the Markdown for what a result has besides its clauses and their edits. The run must have a result.
func (s *State) Notes(v text.Voice) string {
	r := &text.Report{Voice: v}
	result := s.Result.Verify
	if items := TestEdits(result.TestEdits, r.Voice); len(items) > 0 {
		r.Heading(2, "Edits to the tests", "테스트 수정")
		r.List(items)
	}
	if items := Unread(result.Unread, r.Voice); len(items) > 0 {
		r.Heading(2, "Could not be read", "읽지 못한 파일")
		r.List(items)
	}
	if len(result.Findings) > 0 {
		r.Heading(2, "What no clause asked for", "조항에 없는 내용")
		r.TextList(result.Findings)
	}
	if items := LeftOut(result.LeftOut, r.Voice); len(items) > 0 {
		r.Heading(2, "Changed, and not read", "바뀌었지만 읽지 않은 파일")
		r.List(items)
	}
	r.Add(s.Unmatched(r.Voice))
	if items := Seals(s.Settings.Seals, r.Voice); s.Settings.NoModel && len(items) > 0 {
		r.List(items)
	}
	r.Add(Skipped(s.Settings.Skipped, r.Voice))
	return r.String()
}

// reportProgress adds the verdicts that differ from the last verification's.
func reportProgress(r *text.Report, result *events.VerifyResult) {
	if result.Since == 0 {
		return
	}
	var changes []string
	for _, clause := range result.Clauses {
		if clause.Was != clause.Verdict {
			was := VerdictName(clause.Was, r.Voice)
			changes = append(changes, clause.ID+" "+was+" → "+VerdictName(clause.Verdict, r.Voice))
		}
	}
	if len(changes) == 0 {
		changes = []string{r.Say("no verdict has changed", "바뀐 판정이 없습니다")}
	}
	r.Add(r.Say("**Since the last verification:** %s.", "**지난 검증 이후:** %s.", text.Inline(text.Join(changes))))
}

// VerdictName returns a verdict as one word.
func VerdictName(verdict events.Verdict, v text.Voice) string {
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
		item += Grounds(clause, r.Voice)
		if clause.Evidence != "" && s.Started.Rules == 1 {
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
