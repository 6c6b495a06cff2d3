package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/verify"
)

// A verdict in the log is about the state that its seal names. This file holds it against the project as it is now.

// source returns where the contract of a run is, with the verifications that have been made against it in a project.
func (s *Service) source(ctx context.Context, p contract.Project, state *projections.Session, run int) contract.Source {
	source := contract.Source{Session: state, Run: run}
	all := state.Verifications()
	if side, err := s.At(ctx, sideSession(state.ID, p.Root), 0); err == nil {
		all = append(all, side.Verifications()...)
	}
	for _, v := range all {
		if v.Settings.Run == run {
			source.Verifications = append(source.Verifications, v)
		}
	}
	return source
}

// sideSession returns the id of the session for a project's verifications while the contract's own session is busy.
func sideSession(session, root string) string { return derivedID("verify", session, root) }

// contractOf returns the contract that a verification was made against, as it is in force in a project now.
func (s *Service) contractOf(
	ctx context.Context, p contract.Project, state *projections.Session, v *verify.State,
) (*contract.Contract, error) {
	settings := v.Settings
	source := contract.Source{Outside: settings.Outside}
	if settings.Run != 0 {
		home := state
		if settings.Session != "" {
			var err error
			if home, err = s.At(ctx, settings.Session, 0); err != nil {
				return nil, err
			}
		}
		source = contract.Source{Session: home, Run: settings.Run, Outside: settings.Outside}
	}
	source.Verifications = slices.DeleteFunc(state.Verifications(), func(other *verify.State) bool {
		return other.Settings.Run != settings.Run
	})
	switch {
	case settings.Outside || settings.Record != "" && p.Root == "": // The file cannot be read again.
		source.Record = &contract.Record{Clauses: settings.Clauses, Commit: settings.Agreed}
	case settings.Run == 0 && settings.Record != "":
		var err error
		if source.Record, err = p.Read(settings.Record); err != nil {
			return nil, err
		}
	}
	return p.InForce(ctx, source)
}

// maxChecked is how many of a session's verifications are held against the project. Older ones count as not known.
const maxChecked = 20

// markStale sets Stale on each verification of a session that is not for the code as it is now.
// The caller must own the state.
func (s *Service) markStale(ctx context.Context, state *projections.Session, latest int) {
	type subject struct {
		root, record string
		run          int
	}
	done := map[subject]bool{}
	all := state.Verifications()
	for i, v := range slices.Backward(all) {
		key := subject{rootOf(v.Started), v.Settings.Record, v.Settings.Run}
		switch {
		case v.Result == nil || v.Started.Rules == 1 || done[key]:
			continue
		case len(all)-i > latest:
			v.Stale = events.StaleUnknown
			continue
		}
		done[key] = true
		same := slices.DeleteFunc(slices.Clone(all), func(other *verify.State) bool {
			return other.Result == nil ||
				key != subject{rootOf(other.Started), other.Settings.Record, other.Settings.Run}
		})
		p := s.projectOf(ctx, v.Started)
		if inForce, err := s.contractOf(ctx, p, state, v); err == nil {
			inForce.MarkStale(ctx, same)
		} else {
			for _, other := range same {
				other.Stale = cmp.Or(other.Stale, events.StaleUnknown)
			}
		}
		p.Close()
	}
}

func rootOf(started *events.RunStarted) string {
	if started.Repository == nil {
		return ""
	}
	return started.Repository.Root
}

// Current is like At, but each verdict in the session says whether it is stale, and each approval whether it has
// expired.
func (s *Service) Current(ctx context.Context, session string, at int) (*projections.Session, error) {
	state, err := s.At(ctx, session, at)
	if err == nil {
		s.markStale(ctx, state, maxChecked)
		markExpired(state)
	}
	return state, err
}

// settle finishes the status of a run that has just completed, with what only the project and the clock can tell.
func (s *Service) settle(ctx context.Context, status Status, mayNote bool) (Status, error) {
	needsNote := mayNote && status.awaitsNote
	if mayNote && status.amends {
		if err := s.writeAmendments(ctx, status.Session); err != nil {
			return status, err
		}
	}
	if status.Completed == nil || status.Verify == nil && !needsNote && !status.approves {
		return status, nil
	}
	if needsNote {
		s.noteProtected(ctx, status.Session)
	}
	state, err := s.At(ctx, status.Session, 0)
	if err != nil {
		return Status{Session: status.Session}, err
	}
	s.markStale(ctx, state, len(state.Runs)-status.run+1)
	markExpired(state)
	r := state.Runs[status.run-1]
	if r == state.Last() {
		status.Sequence = len(state.Events)
	}
	status.Report = r.Report(s.config.Language)
	status.setResult(r)
	return status, nil
}

// Standing returns the contract of one of a session's runs as it stands. dir is the folder that the user is in, or "".
// If that is a work tree of the contract's repository, the answer is about that tree. Otherwise it is about the tree
// of the latest verification, or else of the agreement. The caller must own the state.
func (s *Service) Standing(
	ctx context.Context, state *projections.Session, run int, dir workspace.Workspace,
) (*contract.Standing, error) {
	started := state.Runs[run-1].Started
	var p contract.Project
	if dir != "" && change.IsAmong(rootOf(started), worktreesOf(ctx, dir)) {
		p = s.project(ctx, dir)
	} else {
		for _, v := range state.Verifications() {
			if v.Settings.Run == run && v.Started.Repository != nil {
				started = v.Started
			}
		}
		p = s.projectOf(ctx, started)
	}
	defer p.Close()
	inForce, err := p.InForce(ctx, s.source(ctx, p, state, run))
	if err != nil {
		return nil, err
	}
	return inForce.Standing(ctx), nil
}

// Draft returns the decision record of a run, with the clauses in force and the latest verdict. Run 0 is the latest
// that is no verification. In a repository, "last" is that repository's last session.
func (s *Service) Draft(
	ctx context.Context, session string, run int, dir workspace.Workspace,
) (*contract.Draft, error) {
	p := s.project(ctx, dir)
	defer p.Close()
	state, err := s.sessionIn(ctx, p, session, isNoSideSession)
	if err != nil {
		return nil, err
	}
	draft, err := contract.New(state, run, s.config.Language)
	if err != nil || draft.Withdrawn() {
		return draft, err
	}
	standing, err := s.Standing(ctx, state, draft.Run, dir)
	if err != nil {
		return nil, err
	}
	draft.Update(standing)
	return draft, nil
}

// SaveDraft saves a record in the project that a folder is in.
func (s *Service) SaveDraft(
	ctx context.Context, draft *contract.Draft, dir workspace.Workspace,
) (contract.Saved, error) {
	p := s.project(ctx, dir)
	defer p.Close()
	return draft.Save(ctx, p)
}

// WriteRecord saves the record of a session for a remote caller, and returns its path. It goes into the work tree that
// the caller names, or else into that of the latest run. Either must belong to this process's own repository.
func (s *Service) WriteRecord(ctx context.Context, session, worktree string) (string, contract.Saved, error) {
	state, err := s.At(ctx, session, 0)
	if err != nil {
		return "", "", err
	}
	dir, err := s.Here()
	if err == nil && worktree != "" {
		dir, err = worktreeAt(ctx, dir, worktree)
	} else if err == nil && dir != "" && state.Last() != nil {
		dir = s.reach(ctx, rootOf(state.Last().Started))
	}
	if err != nil || dir == "" {
		return "", "", cmp.Or(err, invalid("this server has no project folder to save a record in"))
	}
	draft, err := s.Draft(ctx, state.ID, 0, dir)
	if err != nil {
		return "", "", err
	}
	saved, err := s.SaveDraft(ctx, draft, dir)
	return draft.Path, saved, err
}
