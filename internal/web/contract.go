package web

import (
	"cmp"
	"context"
	"html/template"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// A contractView is what was asked, what was decided and by whom, and whether the change met it.
type contractView struct {
	Request string
	Clauses []clauseView
	// Outcome is the word for the latest verdict, or "". Problem says why the contract cannot be read.
	Outcome, Problem string
	Edits            template.HTML
	Record           string
	// Relayed says that some decision came through an agent or a command.
	Relayed bool
}

type clauseView struct {
	Subject, Text, By string
	Verdict           events.Verdict
	Reason            string
}

// viewContract returns the session's contract as it stands, or nil if it has none.
func (s Site) viewContract(ctx context.Context, state *projections.Session, v text.Voice) *contractView {
	run := service.ContractRun(state)
	if run == 0 {
		return nil
	}
	view := &contractView{Request: state.Runs[run-1].Started.Input}
	standing, err := s.Service.Standing(ctx, state, run, "")
	if err != nil {
		view.Problem = err.Error()
		return view
	}
	if draft, err := contract.New(state, run, ""); err == nil {
		draft.Update(standing)
		view.Record = draft.Markdown()
	}
	view.Edits = markdown(verify.Edits(standing.Edits, standing.EditsAcceptedVia, v))
	var outcomes []events.ClauseOutcome
	if standing.Verified != nil {
		view.Outcome = outcomeWord(standing.Verified.Verdict())
		if standing.Verified.Stale == "" {
			outcomes = standing.Verified.Verdict().Clauses
		}
	}
	for _, clause := range standing.Clauses {
		shown := viewClause(clause, v)
		if slices.ContainsFunc(standing.Edits, func(edit events.ClauseEdit) bool { return edit.ID == clause.ID }) {
			shown.By = v.Say("edited in the record", "기록에서 수정됨")
		}
		if i := slices.IndexFunc(outcomes, func(o events.ClauseOutcome) bool { return o.ID == clause.ID }); i >= 0 {
			shown.Verdict = outcomes[i].Verdict
			shown.Reason = outcomes[i].Reason
		}
		view.Relayed = view.Relayed || clause.Chosen != nil && !clause.Channel.Direct()
		view.Clauses = append(view.Clauses, shown)
	}
	return view
}

// outcomeWord returns the page's one word for a verdict.
func outcomeWord(verdict *events.VerifyResult) string {
	switch {
	case verdict.Stale != "":
		return "stale"
	case verdict.Outcome == events.OutcomeBroken:
		return "unfit"
	}
	return string(verdict.Outcome)
}

func viewClause(clause events.Clause, v text.Voice) clauseView {
	if clause.Chosen == nil {
		subject := map[string]string{
			"outcome":  v.Say("The outcome", "결과물"),
			"metric":   v.Say("The measure of success", "성공 기준"),
			"boundary": v.Say("What stays as it is", "그대로 둘 것"),
			"priority": v.Say("What comes first", "우선순위"),
		}[clause.ID]
		by := v.Say("worded by the model", "모델이 정리")
		return clauseView{Subject: cmp.Or(subject, clause.ID), Text: clause.Text, By: by}
	}
	by := v.Say("decided by the user, relayed", "사용자가 결정(대리 전달)")
	if clause.Channel.Direct() {
		by = v.Say("decided by the user", "사용자가 결정")
	}
	return clauseView{Subject: clause.Question, Text: clause.Chosen.Label, By: by}
}
