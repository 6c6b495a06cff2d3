package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// result puts the verdicts together. One broken clause breaks the change. It fits only if nothing is left open.
func result(s *verify.State) *events.VerifyResult {
	result := &events.VerifyResult{
		Findings:         findings(partReviews(s)),
		LeftOut:          s.Settings.LeftOut,
		Unread:           s.Settings.Unread,
		Edits:            s.Settings.Edits,
		EditsAcceptedVia: s.EditsAcceptedVia(),
		TestEdits:        testOutcomes(s),
		Judge:            whoJudged(s),
	}
	if s.Previous != nil {
		result.Since = s.Previous.Started.Run
	}
	for _, clause := range s.Settings.Clauses {
		outcome := reading(s, clause)
		outcome = holdToCheck(s, clause, outcome, result.TestEdits)
		outcome = holdToProtectedPaths(s, clause, outcome)
		if s.Settings.NoModel && outcome.Basis == events.BasisReading && outcome.Verdict == events.VerdictUnknown {
			result.Unjudged++
		}
		outcome.Text = clause.Text
		outcome.Check = clause.Check
		outcome.From = clause.From
		outcome.Run = runOf(s.Settings.Runs, clause.Check)
		outcome.Was = lastVerdict(s, clause)
		result.Clauses = append(result.Clauses, outcome)
	}
	some := func(verdict events.Verdict) bool {
		return slices.ContainsFunc(result.Clauses, func(c events.ClauseOutcome) bool { return c.Verdict == verdict })
	}
	// With no judge, a test edit bears only on the checks that it could affect.
	weakened := !s.Settings.NoModel && slices.ContainsFunc(result.TestEdits, isUnsound)
	switch {
	case some(events.VerdictBroken):
		result.Outcome = events.OutcomeBroken
	case some(events.VerdictUnknown), len(result.Unread) > 0, result.EditsAwaitAcceptance(), weakened:
		result.Outcome = events.OutcomeUnproven
	default:
		result.Outcome = events.OutcomeFits
		result.Fits = true
	}
	if s.Settings.Digest != "" {
		clauses := verify.Digest(s.Settings.Clauses)
		result.Seal = &events.Seal{Clauses: clauses, Change: s.Settings.Digest, Judge: judgeName(s)}
	}
	return result
}

// judgeName names the models that gave the reviews.
func judgeName(s *verify.State) string {
	var models []string
	for _, review := range s.Reviews {
		models = append(models, review.Model)
	}
	slices.Sort(models)
	return cmp.Or(text.Join(slices.Compact(models)), string(events.JudgeNone))
}

// whoJudged says whether every review came from a context that had not made the change. A model that Ponder calls
// itself sees only its prompt.
func whoJudged(s *verify.State) events.Judge {
	if s.Settings.NoModel {
		return events.JudgeNone
	}
	for _, review := range s.Reviews {
		if review.Model == events.Host && !review.Independent {
			return events.JudgeMaybeAuthor
		}
	}
	return events.JudgeIndependent
}

// reading returns what the judge made of a clause, with the lines that it quoted.
func reading(s *verify.State, clause events.Clause) events.ClauseOutcome {
	if s.Settings.NoModel {
		return unjudged(s, clause)
	}
	check, part := combine(clause, partReviews(s))
	// The review that joins the parts has seen only quotations, so it can meet a clause but cannot break one.
	joined, isJoined := s.Reviews[len(s.Settings.Parts)]
	if isJoined && check.Verdict == events.VerdictUnknown && !clause.Boundary {
		if whole, _ := combine(clause, []verify.Review{joined}); whole.Verdict == events.VerdictMet {
			check = whole
			part = len(s.Settings.Parts)
		}
	}
	outcome := events.ClauseOutcome{ClauseCheck: check, Quotes: sourcesOf(s, part).find(check.Evidence)}
	outcome.Basis = events.BasisReading
	if review := s.Reviews[part]; check.Verdict == events.VerdictBroken {
		if probe := runOf(review.Probes, check.Probe); probe != nil && probe.Ending == events.EndingFailed {
			outcome.Basis = events.BasisRun
			outcome.Shown = probe
		}
	}
	if len(outcome.Quotes) > 0 {
		outcome.Path = outcome.Quotes[0].Path
		outcome.Line = outcome.Quotes[0].Line
	}
	return outcome
}

// unjudged returns what stands in for a reading when there is no judge. Code can settle a clause that says no more than
// its protected paths do.
func unjudged(s *verify.State, clause events.Clause) events.ClauseOutcome {
	if earlier := judgedBroken(s, clause); earlier != nil {
		return *earlier
	}
	outcome := events.ClauseOutcome{ClauseCheck: events.ClauseCheck{ID: clause.ID}}
	if len(clause.Paths) > 0 && clause.Text == strings.Join(clause.Paths, ", ") {
		outcome.Verdict = events.VerdictMet
		outcome.Basis = events.BasisCode
		return outcome
	}
	outcome.Verdict = events.VerdictUnknown
	outcome.Basis = events.BasisReading
	outcome.Reason = text.Voice(s.Started.Language).Say("Nobody has judged it.", "아무도 판정하지 않았습니다.")
	return outcome
}

// judgedBroken returns a judge's objection to a clause, if neither the clauses nor the change have differed since.
func judgedBroken(s *verify.State, clause events.Clause) *events.ClauseOutcome {
	if s.Previous == nil {
		return nil
	}
	last := s.Previous.Result.Verify
	clauses := verify.Digest(s.Settings.Clauses)
	if last.Seal == nil || last.Seal.Change != s.Settings.Digest || last.Seal.Clauses != clauses {
		return nil
	}
	for _, outcome := range last.Clauses {
		byJudge := outcome.Basis == events.BasisReading || outcome.Shown != nil
		if outcome.ID == clause.ID && outcome.Verdict == events.VerdictBroken && byJudge {
			return &outcome
		}
	}
	return nil
}

// combine returns the verdict on a clause over all parts, and the part that gave it. One part can break a clause.
// One part can also meet it, unless it is a boundary: that has to hold in every part.
func combine(clause events.Clause, reviews []verify.Review) (events.ClauseCheck, int) {
	precedence := []events.Verdict{events.VerdictBroken, events.VerdictMet, events.VerdictUnknown}
	if clause.Boundary {
		precedence = []events.Verdict{events.VerdictBroken, events.VerdictUnknown, events.VerdictMet}
	}
	for _, verdict := range precedence {
		for part, review := range reviews {
			for _, check := range review.Clauses {
				if check.ID == clause.ID && check.Verdict == verdict {
					return check, part
				}
			}
		}
	}
	return events.ClauseCheck{ID: clause.ID, Verdict: events.VerdictUnknown}, 0
}

// holdToProtectedPaths overrules the judge where code knows better.
func holdToProtectedPaths(s *verify.State, clause events.Clause, judged events.ClauseOutcome) events.ClauseOutcome {
	v := text.Voice(s.Started.Language)
	var sure, unsure []string
	committed := false
	for _, touch := range s.Settings.Touched {
		switch {
		case !slices.Contains(clause.Paths, touch.Pattern):
		case touch.Unsure:
			unsure = append(unsure, touch.Path)
		default:
			sure = append(sure, touch.Path+placeOf(touch.Where, v))
			committed = committed || touch.Committed
		}
	}
	check := events.ClauseCheck{ID: clause.ID, Verdict: events.VerdictUnknown}
	switch {
	case len(sure) > 0:
		check.Verdict = events.VerdictBroken
		check.Reason = v.Say("A protected path has changed: %s.", "보호된 경로가 바뀌었습니다: %s.", firstFew(sure))
		if committed && s.Settings.Ref == "" {
			check.Reason += v.Say(" If that commit is someone else's, keep it, and name their branch as the base.",
				" 다른 사람의 커밋이라면 그대로 두고 그 브랜치를 base로 지정하세요.")
		}
		if judged.Verdict == events.VerdictBroken {
			check.Reason += " " + judged.Reason
		}
	case judged.Verdict == events.VerdictBroken:
		return judged
	case len(unsure) > 0:
		check.Reason = v.Say("Git does not have what %s would hold without this task, since it is ignored, in a "+
			"submodule, or had uncommitted edits. Verifying in a fresh checkout would prove it.",
			"%s 파일은 무시되거나 서브모듈에 있거나 커밋하지 않은 수정이 있어 비교할 대상이 없습니다. "+
				"새로 체크아웃해서 검증하면 입증할 수 있습니다.", firstFew(unsure))
	case len(clause.Paths) > 0 && !s.Settings.Tree && len(s.Settings.Paths) == 0:
		check.Reason = v.Say("The supplied text names no file. A diff, or the work tree, would prove it.",
			"전달받은 글에는 파일이 없습니다. diff나 작업 트리를 검증하면 입증할 수 있습니다.")
	default:
		return judged
	}
	return events.ClauseOutcome{ClauseCheck: check, Basis: events.BasisCode}
}

// placeOf says where a change is, if git status would not show it as an edit.
func placeOf(place events.Place, v text.Voice) string {
	switch place {
	case events.InIndex:
		return v.Say(" (staged)", " (스테이징됨)")
	case events.InCommit:
		return v.Say(" (in a commit)", " (커밋 안에서)")
	case events.InIgnored:
		return v.Say(" (ignored by git)", " (git이 무시하는 파일)")
	}
	return ""
}

func firstFew(paths []string) string {
	const most = 10
	slices.Sort(paths)
	paths = slices.Compact(paths)
	if len(paths) > most {
		return text.Join(paths[:most]) + " …"
	}
	return text.Join(paths)
}

// findings returns the findings of all reviews, each once.
func findings(reviews []verify.Review) []string {
	all := []string{}
	for _, review := range reviews {
		for _, finding := range review.Findings {
			if !slices.Contains(all, finding) {
				all = append(all, finding)
			}
		}
	}
	return all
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
