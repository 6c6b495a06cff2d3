package verify

import (
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// This file words a verdict. The report, the decision record and the pull request's text all use it, so that none of
// them can claim more than another. Every function returns Markdown.

// Headline says in one paragraph whether the change fits. The run must have a result.
func (s *State) Headline(v text.Voice) string {
	stored := s.Result.Verify
	met := with(stored, events.VerdictMet)
	count := v.Say("Clauses met: %d of %d.", "충족한 조항: %d/%d.", len(met), len(stored.Clauses))
	if s.Settings.NoModel {
		count += v.Say(" Clauses that nobody judged: %d.", " 아무도 판정하지 않은 조항: %d개.", stored.Unjudged)
	}
	switch {
	case s.Stale != "":
		return v.Say("**Not proven.** %s When it was given: %s", "**입증되지 않았습니다.** %s 판정 당시: %s",
			WhyStale(s.Stale, v), count)
	case stored.Fits && stored.Seal == nil:
		return v.Say("**The supplied change fits.** %s", "**전달받은 변경은 적합합니다.** %s", count)
	case stored.Fits:
		return v.Say("**It fits.** %s", "**적합합니다.** %s", count)
	case stored.Outcome == events.OutcomeBroken:
		return v.Say("**It does not fit.** %s", "**맞지 않습니다.** %s", count)
	case stored.EditsAwaitAcceptance():
		return v.Say("**Not proven** until the user accepts the edit. %s", "**입증되지 않았습니다.** 사용자가 수정을 수락해야 합니다. %s",
			count)
	}
	return v.Say("**Not proven.** %s", "**입증되지 않았습니다.** %s", count)
}

// WhyStale says in plain text why a verdict does not speak of the code as it is now.
func WhyStale(stale events.Staleness, v text.Voice) string {
	switch stale {
	case events.StaleChange:
		return v.Say("This verdict is stale: the code has changed since.", "지난 판정입니다. 그 뒤로 코드가 바뀌었습니다.")
	case events.StaleClauses:
		return v.Say("This verdict is stale: the clauses have changed since.", "지난 판정입니다. 그 뒤로 조항이 바뀌었습니다.")
	case events.StaleNoTree:
		return v.Say("This verdict is tied to no tree, so nobody can tell which code it is about.",
			"이 판정은 어느 코드에 대한 것인지 기록되어 있지 않습니다.")
	}
	return v.Say("This verdict may be stale: its work tree or its contract cannot be read from here.",
		"지난 판정일 수 있습니다. 여기서는 그 작업 트리나 계약을 읽을 수 없습니다.")
}

// Edits says how a contract differs from what was agreed. It returns "" if it does not.
func Edits(edits []events.ClauseEdit, acceptedVia events.Channel, v text.Voice) string {
	var lead string
	switch {
	case len(edits) == 0:
		return ""
	case len(events.Weakening(edits)) == 0:
		lead = v.Say("**The contract has been added to** since it was agreed.", "**합의 뒤에 계약에 내용이 추가되었습니다.**")
	case acceptedVia == "":
		lead = v.Say("**The contract has been edited**, and nobody has accepted that.",
			"**계약이 수정되었으며**, 아직 아무도 수락하지 않았습니다.")
	case acceptedVia.Direct():
		lead = v.Say("**The contract has been edited.** The user accepted that (%s).",
			"**계약이 수정되었습니다.** 사용자가 수락했습니다(%s).", text.Inline(string(acceptedVia)))
	default:
		lead = v.Say("**The contract has been edited.** That was accepted through an agent or a command (%s).",
			"**계약이 수정되었습니다.** 에이전트나 명령을 거쳐 수락되었습니다(%s).", text.Inline(string(acceptedVia)))
	}
	lines := []string{lead, ""}
	for _, edit := range edits {
		lines = append(lines, "- "+text.Inline(DescribeEdit(edit, v)))
	}
	return strings.Join(lines, "\n")
}

// DescribeEdit says what was done to one clause. Unlike the other functions here, it returns plain text.
func DescribeEdit(edit events.ClauseEdit, v text.Voice) string {
	was, now := WholeText(edit.Was, v), WholeText(edit.Now, v)
	switch {
	case edit.Was == nil:
		return v.Say("%s was added: “%s”", "%s 추가: “%s”", edit.ID, now)
	case edit.Now == nil:
		return v.Say("%s was removed: “%s”", "%s 삭제: “%s”", edit.ID, was)
	}
	return v.Say("%s was “%s”, and is now “%s”", "%s 수정: “%s” → “%s”", edit.ID, was, now)
}

// WholeText returns all that a clause demands, as plain text. It returns "" for nil.
func WholeText(clause *events.Clause, v text.Voice) string {
	if clause == nil {
		return ""
	}
	words := clause.Text
	if len(clause.Paths) > 0 {
		words += v.Say(" (protected paths: %s)", " (보호 경로: %s)", text.Join(clause.Paths))
	} else if clause.Boundary {
		words += v.Say(" (boundary)", " (경계)")
	}
	if clause.Check != "" {
		words += v.Say(" (check: %s)", " (검사: %s)", clause.Check)
	}
	if len(clause.AppliesTo) > 0 {
		words += v.Say(" (applies to: %s)", " (적용 경로: %s)", text.Join(clause.AppliesTo))
	}
	if clause.Span != "" {
		words += " (" + SpanName(clause.Span, v) + ")"
	}
	return words
}

// SpanName returns a span as a record marks it.
func SpanName(span events.Span, v text.Voice) string {
	if span == events.Lasting {
		return v.Say("lasting", "계속 적용")
	}
	return v.Say("this task", "이번 작업")
}

// Unread returns an item for each kind of file that should have been read, with what would prove it.
func Unread(files []events.LeftOut, v text.Voice) []string {
	return byReason(files, v, []reason{
		{events.UnreadNotText, v.Say("no longer text, so save them as UTF-8", "텍스트가 아님(UTF-8로 저장하세요)")},
		{events.UnreadRecord, v.Say("records that cannot be read, so mend what `ponder clauses` says of them",
			"읽을 수 없는 기록(`ponder clauses`가 알려 주는 대로 고치세요)")},
		{events.UnreadNotInDiff, v.Say("changed in ways that the supplied diff lacks, so verify the work tree",
			"전달받은 diff에 없는 변경이 있음(작업 트리를 검증하세요)")},
		{string(events.InIndex), v.Say("changed only in the index, so unstage that or put it in the work tree",
			"인덱스에서만 바뀜(스테이징을 취소하거나 작업 트리에 반영하세요)")},
		{string(events.InCommit), v.Say("changed in a commit and restored only in the work tree, so commit that",
			"커밋에서 바뀌고 작업 트리에서만 되돌려짐(되돌린 것을 커밋하세요)")},
	})
}

// LeftOut returns an item for each kind of file that is not meant to be read.
func LeftOut(files []events.LeftOut, v text.Voice) []string {
	return byReason(files, v, []reason{
		{events.LeftOutLock, v.Say("lock files", "잠금 파일")},
		{events.LeftOutGenerated, v.Say("generated", "생성된 파일")},
		{events.LeftOutBinary, v.Say("binary", "바이너리")},
		{events.LeftOutSecret, v.Say("may hold credentials", "자격 증명이 있을 수 있음")},
		{events.LeftOutRecord, v.Say("decision records", "결정 기록")},
	})
}

type reason struct{ code, words string }

func byReason(files []events.LeftOut, v text.Voice, reasons []reason) (items []string) {
	const most = 20
	for _, reason := range reasons {
		var paths []string
		for _, file := range files {
			if file.Reason == reason.code {
				paths = append(paths, file.Path)
			}
		}
		if len(paths) > most {
			more := v.Say("and %d more, which --json lists", "그 밖에 %d개(--json 참고)", len(paths)-most)
			paths = append(paths[:most], more)
		}
		if len(paths) > 0 {
			items = append(items, text.Inline(reason.words+": "+text.Join(paths)))
		}
	}
	return items
}

// Unmatched names the protected paths that match no file. It returns "" if there are none.
func (s *State) Unmatched(v text.Voice) string { return text.Unmatched(s.Settings.Unmatched, v) }

// Method says what was compared, who judged it, and which checks code really made. The run must have a result.
func (s *State) Method(v text.Voice) string {
	c := s.Settings.Change
	sentences := []string{s.compared(v)}
	if c.Upstream > 0 {
		sentences = append(sentences, v.Say("Upstream commits left out: %d.", "제외한 업스트림 커밋: %d개.", c.Upstream))
	}
	if paths := c.UpstreamProtected; len(paths) > 0 {
		sentences = append(sentences, v.Say("They changed %s.", "그 커밋들이 %s 파일을 바꿨습니다.",
			text.Inline(text.Clip(text.Join(paths), 300))))
	}
	sentences = append(sentences, WhoJudged(s.Result.Verify.Judge, v))
	if reused := len(s.Settings.Reused); reused > 0 {
		sentences = append(sentences, v.Say("Reviews kept from an earlier verification: %d.",
			"이전 검증에서 그대로 가져온 검토: %d개.", reused))
	}
	if slices.ContainsFunc(s.Result.Verify.Clauses, func(c events.ClauseOutcome) bool { return len(c.Quotes) > 0 }) {
		sentences = append(sentences, v.Say("Code found the quotations.", "인용문은 코드가 찾았습니다."))
	}
	if runs := s.Settings.Runs; len(runs) > 0 {
		passed := slices.DeleteFunc(slices.Clone(runs), func(run events.CheckRun) bool {
			return run.Ending != events.EndingPassed
		})
		sentences = append(sentences, v.Say("Checks that Ponder saw pass on this tree: %d of %d.",
			"이 작업 트리에서 통과를 확인한 검사: %d/%d.", len(passed), len(s.Settings.Commands())))
	}
	protects := slices.ContainsFunc(s.Settings.Clauses, func(c events.Clause) bool { return len(c.Paths) > 0 })
	switch {
	case !protects || s.Started.Rules == 1:
	case c.Agreed != "":
		sentences = append(sentences, v.Say("Code checked the protected paths since the agreement, at %.12s.",
			"보호 경로는 합의 시점(%.12s)부터 코드가 확인했습니다.", text.Inline(c.Agreed)))
	case c.Tree:
		sentences = append(sentences, v.Say("Code checked the protected paths since that base only.",
			"보호 경로는 그 기준 이후만 코드가 확인했습니다."))
	case len(c.Paths) > 0:
		sentences = append(sentences, v.Say("Code checked the protected paths in that diff only.",
			"보호 경로는 그 diff 안에서만 코드가 확인했습니다."))
	}
	return strings.Join(sentences, " ")
}

func (s *State) compared(v text.Voice) string {
	c := s.Settings.Change
	if c.Base == "" || c.Supplied && c.Digest == "" {
		return v.Say("The caller supplied the change, so the verdict is tied to no tree.",
			"호출자가 전달한 변경이므로 판정은 어느 작업 트리에도 묶여 있지 않습니다.")
	}
	return v.Say("The work tree was compared with %.12s.", "작업 트리를 커밋 %.12s 기준으로 비교했습니다.", text.Inline(c.Base))
}
