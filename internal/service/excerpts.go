package service

import (
	"context"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/projections"
)

// checkExcerpts compares the excerpts of a host's reply with the run's workspace, and puts the outcome in the command.
func (s *Service) checkExcerpts(ctx context.Context, session string, command *rules.Submit) error {
	command.ExcerptsChecked = false
	command.ExcerptsProblem = ""
	excerpts := command.Excerpts()
	if len(excerpts) == 0 || s.config.Workspace == nil {
		return nil
	}
	command.Found = nil
	var root string
	var verifies bool
	err := s.View(ctx, session, func(state *projections.Session) {
		// Only the last run can have an open step.
		if r := state.Last(); r != nil && r.Started.Repository != nil {
			root = r.Started.Repository.Root
			verifies = r.Started.Verify != nil
		}
	})
	if err != nil {
		return err
	}
	folder := s.reach(ctx, root)
	if folder == "" {
		return nil // The folder may have moved, or be on another machine. The excerpts stay unchecked.
	}
	if command.ExcerptsChecked, err = folder.Check(ctx, excerpts); err != nil {
		command.ExcerptsProblem = err.Error()
	}
	if verifies { // A verdict rests only on lines that code has found.
		command.Found = folder.Locate(ctx, excerpts)
		s.Mask(&command.Found)
	}
	return ctx.Err()
}
