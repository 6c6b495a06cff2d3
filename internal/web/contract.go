package web

import (
	"slices"

	thinkrules "github.com/ponder/ponder/actors/think"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
)

// A contractView is what was asked, what was decided and by whom, and whether the change met it.
type contractView struct {
	Request string
	Clauses []clauseView
	// Verified is the latest verification, or nil.
	Verified *events.VerifyResult
	Record   string
	// Relayed says that some decision came through an agent or a command.
	Relayed bool
}

type clauseView struct {
	Subject, Text, By string
	Verdict           events.Verdict
	Reason            string
}

// viewContract returns the session's latest contract, or nil if it has none.
func viewContract(state *projections.Session, v text.Voice) *contractView {
	vetted := thinkrules.ContractRun(state.Thinks())
	if vetted == nil || !vetted.Result.Think.Proceed || len(vetted.Clauses()) == 0 {
		return nil
	}
	view := &contractView{Request: vetted.Started.Input}
	if draft, err := contract.New(state, vetted.Started.Run, ""); err == nil {
		view.Record = draft.Markdown()
	}
	for _, r := range state.Runs {
		if r.Result != nil && r.Result.Verify != nil && r.Started.Verify.Run == vetted.Started.Run {
			view.Verified = r.Result.Verify
		}
	}
	clauses := vetted.Clauses()
	view.Relayed = slices.ContainsFunc(clauses, func(c events.Clause) bool {
		return c.Chosen != nil && !c.Channel.Direct()
	})
	if view.Verified == nil {
		for _, clause := range clauses {
			view.Clauses = append(view.Clauses, viewClause(clause, v))
		}
		return view
	}
	// People may have edited the record, so these are the clauses that were really checked.
	for _, outcome := range view.Verified.Clauses {
		shown := clauseView{Subject: outcome.ID, Text: outcome.Text, By: v.Say("edited in the record", "기록에서 수정됨")}
		if i := slices.IndexFunc(clauses, func(c events.Clause) bool { return c.Text == outcome.Text }); i >= 0 {
			shown = viewClause(clauses[i], v)
		}
		shown.Verdict = outcome.Verdict
		shown.Reason = outcome.Reason
		view.Clauses = append(view.Clauses, shown)
	}
	return view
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
		return clauseView{Subject: subject, Text: clause.Text, By: by}
	}
	by := v.Say("decided by the user, relayed", "사용자가 결정(대리 전달)")
	if clause.Channel.Direct() {
		by = v.Say("decided by the user", "사용자가 결정")
	}
	return clauseView{Subject: clause.Question, Text: clause.Chosen.Label, By: by}
}
