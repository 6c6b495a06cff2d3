package web

import (
	"cmp"
	"html/template"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// A reviewView is one completed verification, as a reviewer needs it.
type reviewView struct {
	*verdictView
	Settings events.VerifySettings
	// Subject says which code it was for.
	Subject string
	Judge   string
	Clauses []judgedClause
	Change  changeView
	// Edits are those to the contract. Notes have what no clause covers, and Method how the verdict was reached.
	Edits, Notes, Method template.HTML
	// OutOfReach says that the server would need the repository to tell whether the verdict is stale.
	OutOfReach bool
	// ClausesChanged says that the contract is no longer what the review shows.
	ClausesChanged bool
}

// A judgedClause is a clause with its verdict, and what that rests on.
type judgedClause struct {
	clauseView
	Outcome events.ClauseOutcome
	// State is the verdict's class. Verdict is its word, in the past tense if the verdict is or may be stale.
	State, Verdict string
	Basis          string
	Runs           []commandView
	Evidence       []excerpt
}

// A commandView is a run of a check or of a probe.
type commandView struct {
	events.CheckRun
	Label, How string
}

func viewReview(session *projections.Session, state *verify.State, verdict *verdictView) *reviewView {
	v := verdict.Voice
	result := state.Result.Verify
	view := &reviewView{
		verdictView:    verdict,
		Settings:       state.Settings,
		Subject:        subject(state, v),
		Judge:          whoJudged(state, v),
		Edits:          markdown(verify.Edits(result.Edits, result.EditsAcceptedVia, v)),
		Notes:          markdown(state.Notes(v)),
		Method:         markdown(state.Method(v)),
		OutOfReach:     verdict.State == verdictUnsure && state.Stale == events.StaleUnknown,
		ClausesChanged: state.Stale == events.StaleClauses,
	}
	agreed := agreement{edits: result.Edits}
	if run := state.Settings.Run; state.Settings.Session == "" && run > 0 && run < state.Started.Run {
		agreed.run = session.Runs[run-1]
	}
	change := readChange(state.Settings.Parts)
	for _, outcome := range result.Clauses {
		clause := events.Clause{ID: outcome.ID, Text: outcome.Text}
		isSame := func(held events.Clause) bool { return held.ID == outcome.ID }
		if i := slices.IndexFunc(state.Settings.Clauses, isSame); i >= 0 {
			clause = state.Settings.Clauses[i]
		}
		judged := view.judge(agreed.view(clause, v), outcome)
		judged.Evidence = evidenceOf(state, clause, outcome, change, v)
		view.Clauses = append(view.Clauses, judged)
	}
	// What needs attention comes first.
	order := []events.Verdict{events.VerdictBroken, events.VerdictUnknown, events.VerdictMet}
	slices.SortStableFunc(view.Clauses, func(a, b judgedClause) int {
		return slices.Index(order, a.Outcome.Verdict) - slices.Index(order, b.Outcome.Verdict)
	})
	view.Change = change.view(v)
	return view
}

func (r *reviewView) judge(clause clauseView, outcome events.ClauseOutcome) judgedClause {
	judged := judgedClause{
		clauseView: clause,
		Outcome:    outcome,
		State:      string(outcome.Verdict),
		Verdict:    r.Word(outcome.Verdict),
		Basis:      basis(outcome, r.Settings.NoModel, r.Voice),
	}
	if r.Was != "" {
		judged.State = "earlier"
		judged.Verdict = r.Say("was %s", "당시 %s", judged.Verdict)
	}
	if run := outcome.Run; run != nil {
		judged.Runs = append(judged.Runs, commandView{*run, r.Say("Check", "검사"), verify.HowItEnded(*run, r.Voice)})
	}
	if run := outcome.Shown; run != nil {
		judged.Runs = append(judged.Runs, commandView{*run, r.Say("Probe", "프로브"), verify.HowItEnded(*run, r.Voice)})
	}
	return judged
}

// basis says what decided a clause's verdict.
func basis(outcome events.ClauseOutcome, noModel bool, v text.Voice) string {
	switch {
	case outcome.Basis == events.BasisCode:
		return v.Say("by comparing files", "파일 비교로")
	case outcome.Shown != nil:
		return v.Say("shown by a probe", "프로브로 확인")
	case outcome.Basis == events.BasisRun && outcome.Run == nil:
		return v.Say("its check has not run", "검사 실행 안 됨")
	case outcome.Basis == events.BasisRun:
		return v.Say("by running its check", "검사 실행으로")
	case noModel:
		return v.Say("nobody judged it", "판정자 없음")
	case outcome.Verdict == events.VerdictBroken:
		return v.Say("argued from reading, not shown", "읽고 판단, 실행 확인 없음")
	}
	return v.Say("by the judge's reading", "판정자가 읽고 판단")
}

// evidenceOf returns a clause's quotations in their places in the change, and what was done to its protected files.
func evidenceOf(
	state *verify.State, clause events.Clause, outcome events.ClauseOutcome, change storedChange, v text.Voice,
) (excerpts []excerpt) {
	for _, quote := range outcome.Quotes {
		excerpts = append(excerpts, change.cite(quote, outcome.ID, v))
	}
	if state.Started.Rules == 1 && outcome.Evidence != "" {
		note := v.Say("The judge's quotation, whose place was not kept", "판정자의 인용(위치는 기록되지 않음)")
		quote := events.Quote{Text: outcome.Evidence}
		excerpts = append(excerpts, alone(quote, note+state.Caveat(outcome.Evidence, v)))
	}
	const mostTouched = 5
	var paths []string
	for _, touch := range state.Settings.Touched {
		if slices.Contains(clause.Paths, touch.Pattern) && !slices.Contains(paths, touch.Path) {
			paths = append(paths, touch.Path)
		}
	}
	for _, path := range paths[:min(len(paths), mostTouched)] {
		if found, ok := change.citeFirstEdit(path, outcome.ID); ok {
			excerpts = append(excerpts, found)
		}
	}
	return excerpts
}

// subject says which code a verification was for.
func subject(state *verify.State, v text.Voice) string {
	settings := state.Settings
	where := state.Started.Repository
	if where == nil || settings.Base == "" || settings.Supplied && settings.Digest == "" {
		return v.Say("a diff that the caller supplied", "호출자가 전달한 diff")
	}
	tree := where.Root
	if where.Branch != "" {
		tree += " (" + where.Branch + ")"
	}
	return v.Say("%s, as it then differed from commit %.12s", "%s의 당시 변경(커밋 %.12s 기준)", tree, settings.Base)
}

// whoJudged names the models that read the change, and says whether they were independent of its author.
func whoJudged(state *verify.State, v text.Voice) string {
	var names []string
	for _, review := range state.Reviews {
		name := cmp.Or(review.Model, events.Host)
		if name == events.Host {
			name = v.Say("The calling agent", "호출한 에이전트")
		}
		names = append(names, name)
	}
	slices.Sort(names)
	sentence := verify.WhoJudged(state.Result.Verify.Judge, v)
	return strings.TrimPrefix(text.Join(slices.Compact(names))+". "+sentence, ". ")
}
