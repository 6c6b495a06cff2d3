package service

import (
	"context"
	"slices"

	thinkrules "github.com/ponder/ponder/actors/think"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/workspace"
)

// OpenWork is what a session has left to do.
type OpenWork struct {
	Session   string
	Questions []*events.QuestionAsked
	// Run is the think run whose contract no change has been found to fit. It is 0 if there is none.
	Run     int
	Request string
	Clauses []events.Clause

	repository *events.Repository
}

// OpenWork returns a session's open questions, and its contract if that has not been met yet.
func (s *Service) OpenWork(ctx context.Context, session string) (OpenWork, error) {
	state, err := s.At(ctx, session, 0)
	if err != nil {
		return OpenWork{}, err
	}
	work := OpenWork{Session: state.ID}
	if r := state.Last(); r != nil {
		for _, q := range r.OpenQuestions() {
			work.Questions = append(work.Questions, q.QuestionAsked)
		}
	}
	vetted := thinkrules.ContractRun(state.Thinks())
	if vetted == nil || !vetted.Result.Think.Proceed || len(vetted.Clauses()) == 0 {
		return work, nil
	}
	fits := false
	for _, r := range state.Runs {
		if r.Result != nil && r.Result.Verify != nil && r.Started.Verify.Run == vetted.Started.Run {
			fits = r.Result.Verify.Fits
		}
	}
	if !fits {
		work.Run = vetted.Started.Run
		work.Request = vetted.Started.Input
		work.Clauses = vetted.Clauses()
		work.repository = vetted.Started.Repository
	}
	return work, nil
}

// HasChanges reports whether any file but a record has changed in a contract's repository, since its commit.
func (s *Service) HasChanges(ctx context.Context, work OpenWork) bool {
	if work.repository == nil || work.repository.Commit == "" {
		return false
	}
	records := s.records(workspace.Workspace(work.repository.Root))
	changed, err := change.Since(ctx, work.repository.Root, work.repository.Commit, isAmong(records))
	return err == nil && len(changed.Paths) > 0
}

// isAmong returns a function that says whether a path is that of one of the records.
func isAmong(records []contract.Record) func(path string) bool {
	return func(path string) bool {
		return slices.ContainsFunc(records, func(r contract.Record) bool { return r.Path == path })
	}
}
