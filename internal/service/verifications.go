package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections"
)

// This file is how a new verification stands to the others: which it replaces, and which reviews it can keep.

// startVerification starts a verification in its contract's session. If that has one open for the same checkout, the
// new one replaces it. One for another work tree or another job goes on, and the new one gets a session beside it.
func (s *Service) startVerification(ctx context.Context, home string, started events.RunStarted) (Checkpoint, error) {
	var checkpoint Checkpoint
	var err error
	for _, session := range []string{home, sideSession(home, rootOf(&started)), NewID()} {
		settings := *started.Verify
		if session != home && settings.Run != 0 {
			settings.Session = home
		}
		started.Verify = &settings
		state, _ := s.At(ctx, session, 0) // A new session has no state yet.
		settings.Reused = s.reusable(ctx, state, &started)
		checkpoint, err = s.execute(ctx, session, rules.Start{RunStarted: started})
		if !errors.Is(err, rules.ErrRunOpen) {
			break
		}
		if state != nil && state.Last() != nil && replaces(&started, state.Last().Started) {
			if _, err := s.execute(ctx, session, rules.Cancel{}); err != nil && !errors.Is(err, actors.ErrRefused) {
				return checkpoint, err
			}
			checkpoint, err = s.execute(ctx, session, rules.Start{RunStarted: started})
			if !errors.Is(err, rules.ErrRunOpen) {
				break
			}
		}
	}
	return checkpoint, err
}

// replaces reports whether a verification makes an open run pointless, because it is a later state of the same work.
func replaces(later, open *events.RunStarted) bool {
	if open.Verify == nil || open.Rules == 1 {
		return open.Verify != nil
	}
	a, b := *cmp.Or(later.Repository, &events.Repository{}), *cmp.Or(open.Repository, &events.Repository{})
	sameCheckout := a.Root == b.Root && a.Branch == b.Branch && (a.Branch != "" || a.Commit == b.Commit)
	isAnyonesDiff := later.Verify.Run == 0 && (later.Verify.Supplied || open.Verify.Supplied)
	return sameCheckout && later.Verify.Ref == open.Verify.Ref && !isAnyonesDiff
}

// reusable returns the reviews in a session that a new verification need not ask for again: those that the same judge
// made of the same text, if the files that it looked up are the same too. state may be nil.
func (s *Service) reusable(
	ctx context.Context, state *projections.Session, started *events.RunStarted,
) (reused []events.ReusedReview) {
	if state == nil || started.Verify.NoModel {
		return nil
	}
	judge := started.Models.Of(events.Questioner)
	folder := s.reach(ctx, rootOf(started))
	find := func(part int) (events.ReusedReview, bool) {
		for _, earlier := range slices.Backward(state.Verifications()) {
			sameChange := earlier.Settings.Digest != "" && earlier.Settings.Digest == started.Verify.Digest
			for _, was := range slices.Sorted(maps.Keys(earlier.Reviews)) {
				review := earlier.Reviews[was]
				if review.Model == judge && earlier.Reviewed(was, started, part) &&
					(sameChange || s.stillHold(ctx, folder, review.Looked)) {
					return events.ReusedReview{Part: part, Run: earlier.Started.Run, Was: was}, true
				}
			}
		}
		return events.ReusedReview{}, false
	}
	parts := len(started.Verify.Parts)
	for part := range parts + 1 {
		// The review that joins the parts rests on theirs, so it is kept only with all of them.
		if review, found := find(part); found && (part < parts || fromOneRun(append(reused, review), parts+1)) {
			reused = append(reused, review)
		}
	}
	return reused
}

func fromOneRun(reused []events.ReusedReview, count int) bool {
	other := func(review events.ReusedReview) bool { return review.Run != reused[0].Run }
	return len(reused) == count && !slices.ContainsFunc(reused, other)
}

// stillHold reports whether each file that a judge looked up still has the same lines there.
// A search cannot be repeated from its excerpt, so it never holds.
func (s *Service) stillHold(ctx context.Context, folder workspace.Workspace, looked events.Looked) bool {
	if looked.Lookups > len(looked.Excerpts) || looked.Unchecked { // A file that was not there may be there now.
		return false
	}
	for _, excerpt := range looked.Excerpts {
		now, err := folder.Lookup(ctx, events.Lookup{Tool: events.ToolRead, Path: excerpt.Path})
		s.Mask(&now)
		if folder == "" || err != nil || !strings.HasPrefix(now.Text+"\n", excerpt.Text+"\n") {
			return false
		}
	}
	return true
}

// restartOutdated starts an unfinished verification of version 1 again, under the present rules. Finishing it would
// give a verdict on a tree that nobody noted. restarted is false if the session has no such run.
func (s *Service) restartOutdated(ctx context.Context, session string) (_ Checkpoint, restarted bool, err error) {
	var old *events.RunStarted
	var assignment events.Assignment
	err = s.View(ctx, session, func(state *projections.Session) {
		r := state.Last()
		if r != nil && r.Started.Verify != nil && r.Started.Rules == 1 && r.Result == nil && !r.Cancelled {
			old = r.Started
			assignment = r.Assignment
		}
	})
	if old == nil || err != nil {
		return Checkpoint{}, false, err
	}
	request := Start{Protocol: events.Verify, Session: session, Run: old.Verify.Run, Context: old.Context}
	request.Language = old.Language
	request.restarts = &restart{session, assignment}
	request.In = s.reach(ctx, rootOf(old))
	if old.Verify.Run == 0 {
		request.Record = &events.Document{Name: old.Verify.Record}
	}
	if old.Verify.NamedBase {
		request.Base = old.Verify.Base
	} else if old.Verify.Base == "" {
		request.Result = &events.Document{Name: "change", Text: strings.Join(old.Verify.Parts, "")}
	}
	checkpoint, err := s.Start(ctx, request)
	if err != nil {
		err = fmt.Errorf("this verification began under older rules, and cannot start again here: %w", err)
	}
	return checkpoint, true, err
}

// A restart is what a verification that starts again keeps of the old one.
type restart struct {
	session    string
	assignment events.Assignment
}
