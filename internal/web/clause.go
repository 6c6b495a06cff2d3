package web

import (
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/adopt"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
	"github.com/ponder/ponder/projections/verify"
)

// A clauseView is what one clause demands, and how it came about.
type clauseView struct {
	text.Voice
	events.Clause
	// Subject is what the clause is about, and may be empty. Demand is the rest of its text.
	Subject, Demand string
	// Source says who worded it.
	Source string
	// Edit says in a word how it differs from what was agreed, and is empty if it does not.
	Edit string
}

func viewClause(clause events.Clause, v text.Voice) clauseView {
	view := clauseView{Voice: v, Clause: clause, Demand: clause.Text}
	if part := think.GoalPart(clause.ID, v); part != "" {
		view.Subject = part + ":"
	}
	if question, answer, isDecision := strings.Cut(clause.Text, " → "); isDecision && clause.Chosen == nil {
		view.Subject = question
		view.Demand = answer
	} else if clause.Chosen != nil {
		view.Subject = clause.Question
		view.Demand = clause.Chosen.Label
	}
	return view
}

// An agreement is where the clauses of a contract came from.
type agreement struct {
	// run made the contract. It is nil if the clauses were read from a record, or the run is in another session.
	run   *projections.Run
	edits []events.ClauseEdit
}

// view is like [viewClause], and also says who worded the clause.
func (a agreement) view(clause events.Clause, v text.Voice) clauseView {
	view := viewClause(clause, v)
	if i := slices.IndexFunc(a.edits, func(edit events.ClauseEdit) bool { return edit.ID == clause.ID }); i >= 0 {
		view.Edit = editWord(a.edits[i], clause, v)
	}
	switch {
	case clause.From != nil:
		view.Source = verify.WhyPicked(*clause.From, v)
	case clause.Chosen != nil && clause.Channel.Direct():
		view.Source = v.Say("Decided by the user.", "사용자가 결정했습니다.")
	case clause.Chosen != nil:
		view.Source = v.Say("Decided by the user, and relayed by an agent or a command.",
			"사용자가 결정했고, 에이전트나 명령이 전달했습니다.")
	case a.run != nil:
		view.Source = a.wordedBy(clause, v)
	}
	return view
}

func editWord(edit events.ClauseEdit, now events.Clause, v text.Voice) string {
	switch {
	case edit.Was == nil:
		return v.Say("added", "추가됨")
	case edit.Kind == events.EditAdded:
		return v.Say("widened", "범위 추가됨")
	case slices.ContainsFunc(now.Earlier, func(old events.Superseded) bool { return old.Text == edit.Was.Text }):
		return v.Say("amended", "변경됨")
	}
	return v.Say("edited", "수정됨")
}

// wordedBy says where the words of a clause that is no decision came from, or returns "" if the run did not give them.
func (a agreement) wordedBy(clause events.Clause, v text.Voice) string {
	isSame := func(agreed events.Clause) bool { return agreed.ID == clause.ID && agreed.Text == clause.Text }
	switch state := a.run.Protocol.(type) {
	case *adopt.State:
		if i := slices.IndexFunc(state.Clauses(), isSame); i >= 0 {
			return v.Say("Drawn by a model from “%s”", "모델이 다음에서 뽑았습니다: “%s”", state.Drawn.Clauses[i].Quotation)
		}
	case *think.State:
		if clause.ID != "request" && slices.ContainsFunc(state.Clauses(), isSame) {
			return v.Say("Worded by the model.", "모델이 정리했습니다.")
		}
	}
	return ""
}
