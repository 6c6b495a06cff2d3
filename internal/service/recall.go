package service

import (
	"context"
	"errors"
	"fmt"

	"github.com/ponder/ponder/internal/index"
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
	folder, err := s.here()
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
	return findings, err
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
		f.Text = f.Edit.Now.Text
	}
}
