package service

import (
	"context"
	"errors"
	"fmt"

	"github.com/ponder/ponder/events"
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
	var here *events.Repository
	if s.config.Workspace != nil {
		folder, err := s.config.Workspace("")
		if err != nil {
			return nil, err
		}
		here = folder.Repository(ctx)
	}
	findings, err := s.Index.Recall(ctx, words, here, limit)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the index has not caught up with the log yet; try again, or run `ponder rebuild`: %w", err)
	}
	return findings, err
}
