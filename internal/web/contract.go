package web

import (
	"context"
	"html/template"

	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// A contractView is what was asked, and the clauses as they stand now.
type contractView struct {
	text.Voice
	Run     int
	Request string
	// Path is that of its record, if it has one. Record is the text that `ponder record` prints.
	Path, Record string
	// Withdrawn are the clauses that an amendment has taken out of its record.
	Clauses, Withdrawn []clauseView
	Edits              template.HTML
	// Problem says why the contract cannot be read.
	Problem string
	// VerifiedIn is the session that has its verdict, or "" if there is none.
	VerifiedIn string
}

// viewContract returns the session's contract as it stands, or nil if it has none.
func (s Site) viewContract(ctx context.Context, state *projections.Session, v text.Voice) *contractView {
	run := service.ContractRun(state)
	if run == 0 {
		return nil
	}
	view := &contractView{Voice: v, Run: run, Request: state.Runs[run-1].Started.Input}
	standing, err := s.Service.Standing(ctx, state, run, "")
	if err != nil {
		view.Problem = err.Error()
		return view
	}
	if draft, err := contract.New(state, run, ""); err == nil {
		draft.Update(standing)
		view.Record = draft.Markdown()
	}
	view.Path = standing.Path
	view.Edits = markdown(verify.Edits(standing.Edits, standing.EditsAcceptedVia, v))
	if standing.Verified != nil {
		view.VerifiedIn = standing.Verified.Completion.Session
	}
	agreed := agreement{state.Runs[run-1], standing.Edits}
	for _, clause := range standing.Clauses {
		view.Clauses = append(view.Clauses, agreed.view(clause, v))
	}
	s.Service.Mask(&standing.Gone)
	for _, clause := range standing.Gone {
		view.Withdrawn = append(view.Withdrawn, viewClause(clause, v))
	}
	return view
}
