package service

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/index"
	"github.com/ponder/ponder/internal/workspace"
)

// Recall returns the decisions and conclusions that match some words, those of the workspace's repository first.
// A limit of 0 returns them all.
func (s *Service) Recall(ctx context.Context, query string, limit int) ([]index.Finding, error) {
	words := index.ParseWords(query)
	switch {
	case len(words) == 0:
		return nil, invalid("give the words to look for")
	case limit < 0:
		return nil, invalid("limit must be 0 (all) or more")
	}
	folder, err := s.Here()
	if err != nil {
		return nil, err
	}
	here := folder.Repository(ctx)
	findings, err := s.Index.Recall(ctx, words, here, limit)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the index has not caught up with the log yet; try again, or run `ponder rebuild`: %w", err)
	}
	for i := range findings {
		s.holdToContract(ctx, &findings[i])
	}
	findings = withRecorded(findings, s.recorded(ctx, folder), words)
	if limit > 0 {
		findings = findings[:min(len(findings), limit)]
	}
	return findings, err
}

// recorded returns a finding for each clause of the records in a folder's project, the latest first.
func (s *Service) recorded(ctx context.Context, folder workspace.Workspace) (findings []index.Finding) {
	p := s.project(ctx, folder)
	defer p.Close()
	shelf := p.Shelf()
	for _, record := range slices.Backward(shelf.Records) {
		for i, clause := range slices.Concat(record.Clauses, record.Gone) {
			f := index.Finding{
				Kind: index.Decision, Clause: clause.ID, Text: clause.Text, Date: record.Date, Request: record.Request,
				Record: record.Path, Ref: shelf.Ref(record.Path, clause.ID), Earlier: clause.Earlier, Here: true,
				Alternatives: []events.Choice{},
			}
			if i >= len(record.Clauses) {
				f.Withdrawn = "the clause has been withdrawn"
			} else if record.Withdrawn() {
				f.Withdrawn = record.NoContract().Error()
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// withRecorded adds the recorded clauses that match some words, and that the log has not given already.
// Those whose own words match come first, and those that only their request matches come last.
func withRecorded(logged, recorded []index.Finding, words index.Words) []index.Finding {
	var first, last []index.Finding
	for _, f := range recorded {
		own := f.Ref + " " + f.Text
		for _, earlier := range f.Earlier {
			own += " " + earlier.Text + " " + earlier.Why
		}
		isSame := func(other index.Finding) bool { return other.Record == f.Record && other.Clause == f.Clause }
		switch i := slices.IndexFunc(logged, isSame); {
		case i >= 0:
			logged[i].Earlier = f.Earlier
		case words.Match(own):
			first = append(first, f)
		case words.Match(own + " " + f.Request):
			last = append(last, f)
		}
	}
	here := 0 // The log also knows the options of this repository's decisions, so those stay at the top.
	for here < len(logged) && logged[here].Here && logged[here].Chosen != nil {
		here++
	}
	return append([]index.Finding{}, slices.Concat(logged[:here], first, logged[here:], last)...)
}

// holdToContract makes a finding say what has become of its clause, if the contract in force differs from the log.
func (s *Service) holdToContract(ctx context.Context, f *index.Finding) {
	if f.Clause == "" || f.Unfinished != "" {
		return
	}
	state, err := s.At(ctx, f.Session, 0)
	if err != nil {
		return
	}
	p := s.projectOf(ctx, state.Runs[f.Run-1].Started)
	defer p.Close()
	inForce, err := p.InForce(ctx, s.source(ctx, p, state, f.Run))
	if err != nil {
		f.Withdrawn = err.Error()
		return
	}
	f.Record = inForce.Path
	for _, edit := range inForce.EditsSinceLog() {
		if edit.ID == f.Clause && edit.Was != nil {
			f.Edit = &edit
		}
	}
	if f.Edit != nil && f.Edit.Now != nil {
		f.Earlier = f.Edit.Now.Earlier
		f.Text = f.Edit.Now.Text
	}
}
