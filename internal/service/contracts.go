package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/think"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/amend"
)

// This file finds the contract that a request means, and the session in which runs about that contract are kept.

// NamesRecord reports whether a user's argument is the path of a record. No session's id looks like one.
func NamesRecord(argument string) bool {
	return argument == "-" || strings.ContainsAny(argument, `./\`)
}

// contractFor returns the contract that a request names, and sets the session that its run belongs in.
// If it names none, that is the open contract of the project, or else one with no clause of its own.
func (s *Service) contractFor(ctx context.Context, r *Start, p contract.Project) (*contract.Contract, error) {
	if r.Record != nil {
		return s.contractInRecord(ctx, r, p)
	}
	if r.Session == "" && r.Preferred != "" { // A caller's current session counts only if something was agreed in it.
		if state, err := s.At(ctx, r.Preferred, 0); err == nil && agreedRun(state) != nil {
			r.Session = state.ID
		}
	}
	if r.Session == "" {
		return s.openContract(ctx, r, p)
	}
	state, err := s.sessionIn(ctx, p, r.Session, isNoSideSession)
	if err != nil {
		return nil, err
	}
	agreed := agreedRun(state)
	if agreed == nil && beganWithRecordsAlone(state) {
		return s.recordsAlone(ctx, r, p)
	}
	r.Session = state.ID
	if r.Run != 0 {
		if r.Run < 0 || r.Run > len(state.Runs) || !makesContract(state.Runs[r.Run-1]) {
			return nil, actors.Refuse(actors.ErrConflict,
				"run %d of session %s is no completed think run, so it has no contract", r.Run, state.ID)
		}
		agreed = state.Runs[r.Run-1]
	}
	if agreed == nil {
		return nil, actors.Refuse(actors.ErrConflict,
			"session %s has no completed think run, so it has no contract", state.ID)
	}
	return p.InForce(ctx, s.source(ctx, p, state, agreed.Started.Run))
}

// beganWithRecordsAlone reports whether a session began with a verification against a project's records alone.
func beganWithRecordsAlone(state *projections.Session) bool {
	first := state.RunAt(1)
	return first != nil && first.Started.Verify != nil && len(events.OwnClauses(first.Started.Verify.Clauses)) == 0
}

// makesContract reports whether a run has vetted a request to its end, or adopted some prose.
func makesContract(r *projections.Run) bool {
	if r.Result == nil {
		return false
	}
	if r.Result.Think == nil {
		return r.Result.Adopt != nil && r.Result.Adopt.Adopted
	}
	return !r.Started.Think.DryRun && r.Started.Think.Verifies == 0
}

// agreedRun returns the run whose contract a session is working to, or nil. It may have halted.
func agreedRun(state *projections.Session) *projections.Run {
	if agreed := think.ContractRun(state.Thinks()); agreed != nil {
		return state.Runs[agreed.Started.Run-1]
	}
	for _, r := range slices.Backward(state.Runs) {
		if makesContract(r) {
			return r
		}
	}
	return nil
}

// mayProceed reports whether a run that makes a contract has let the work go ahead.
func mayProceed(r *projections.Run) bool {
	return r != nil && (r.Result.Think == nil || r.Result.Think.Proceed)
}

// ContractRun returns the number of the run whose clauses a session is working to, or 0 if there is none.
func ContractRun(state *projections.Session) int {
	agreed := agreedRun(state)
	if !mayProceed(agreed) {
		return 0
	}
	if vetted := think.ContractRun(state.Thinks()); vetted != nil && len(vetted.Clauses()) == 0 {
		return 0
	}
	return agreed.Started.Run
}

// openContract returns the last agreement in this work tree, or else in this repository, unless its task is done.
func (s *Service) openContract(ctx context.Context, r *Start, p contract.Project) (*contract.Contract, error) {
	if p.Tree == nil {
		return nil, invalid("give the session of the think run, or a decision record, to verify against")
	}
	agreedHere := func(state *projections.Session) bool {
		agreed := agreedRun(state)
		isTask := mayProceed(agreed) && (agreed.Started.Adopt == nil || agreed.Started.Adopt.Plan)
		return isTask && agreed.Started.Repository != nil
	}
	for _, folders := range [][]string{{p.Root}, p.Tree.Worktrees(ctx)} {
		state, err := s.lastIn(ctx, folders, agreedHere)
		if err != nil {
			return nil, err
		} else if state == nil {
			continue
		}
		open, err := p.InForce(ctx, s.source(ctx, p, state, cmp.Or(r.Run, agreedRun(state).Started.Run)))
		if errors.Is(err, contract.ErrWithdrawn) {
			break
		} else if err == nil && open.IsDone(ctx) {
			r.finished = state.ID
			break
		}
		r.Session = state.ID
		return open, err
	}
	return s.recordsAlone(ctx, r, p)
}

// projectSession returns the id of the session for a project's verifications that have no contract of their own.
func projectSession(p contract.Project) string { return derivedID("in force", p.Root) }

// recordsAlone returns the contract of a change that only the project's records bear on.
func (s *Service) recordsAlone(ctx context.Context, r *Start, p contract.Project) (*contract.Contract, error) {
	r.Session = ""
	r.Preferred = projectSession(p)
	var source contract.Source
	if earlier, err := s.At(ctx, r.Preferred, 0); err == nil {
		source.Verifications = earlier.Verifications()
	}
	return p.InForce(ctx, source)
}

// StandingOfRecords says where the work in a folder stands with the project's records, whatever else was agreed.
func (s *Service) StandingOfRecords(ctx context.Context, dir workspace.Workspace) (*contract.Standing, error) {
	p := s.project(ctx, dir)
	defer p.Close()
	inForce, err := s.contractFor(ctx, &Start{}, p)
	if err != nil {
		return nil, err
	}
	return inForce.Standing(ctx), nil
}

// contractInRecord reads a record. The run goes into the record's own session if this log has that. Otherwise its
// session is named after the record, so that a later verification finds this one.
func (s *Service) contractInRecord(ctx context.Context, r *Start, p contract.Project) (*contract.Contract, error) {
	content, err := textOf(*r.Record, p)
	if err != nil {
		return nil, err
	}
	r.Session = ""
	file, err := contract.ParseFile(r.Record.Name, content)
	if errors.Is(err, contract.ErrProse) {
		return s.contractInProse(ctx, r, p, file, err)
	} else if err != nil {
		return nil, err
	}
	r.Preferred = derivedID(p.Root, file.Path)
	var source contract.Source
	if own, err := s.At(ctx, file.Session, 0); err == nil && own.ID == file.Session && hasRecord(own, file.Run) {
		r.Preferred = own.ID
		source = s.source(ctx, p, own, file.Run)
	} else if earlier, err := s.At(ctx, r.Preferred, 0); err == nil {
		source.Verifications = earlier.Verifications()
	}
	source.Record = file
	source.Outside = r.Record.Text != ""
	return p.InForce(ctx, source)
}

func hasRecord(state *projections.Session, run int) bool {
	_, err := contract.New(state, run, "")
	return run > 0 && err == nil
}

// textOf returns a document's own text, or else that of its path in the project.
func textOf(document events.Document, p contract.Project) (string, error) {
	if document.Text != "" {
		return document.Text, nil
	}
	return p.Text(document.Name)
}

// amendmentsTo returns the accepted amendments to a record of a project, from whichever session has them.
func (s *Service) amendmentsTo(ctx context.Context, root string, record contract.Record) (all []*amend.State) {
	if own, err := s.At(ctx, record.Session, 0); err == nil && own.ID == record.Session {
		all = contract.AmendmentsIn(own, record.Run)
	}
	if named, err := s.At(ctx, derivedID(root, record.Path), 0); err == nil {
		all = append(all, contract.AmendmentsIn(named, 0)...)
	}
	return all
}

// Clauses returns how a file is read: its clauses, or those that have been drawn out of it.
func (s *Service) Clauses(ctx context.Context, file events.Document, dir workspace.Workspace) (contract.Record, error) {
	p := s.project(ctx, dir)
	defer p.Close()
	inForce, err := s.contractInRecord(ctx, &Start{Record: &file}, p)
	if err != nil {
		return contract.Record{}, err
	}
	return inForce.Record, nil
}

// InForce returns the open contract of the project that a folder is in, and its records. The contract may be empty.
func (s *Service) InForce(ctx context.Context, dir workspace.Workspace) (contract.Record, contract.Shelf, error) {
	p := s.project(ctx, dir)
	defer p.Close()
	if p.Tree == nil {
		return contract.Record{}, p.Shelf(), nil
	}
	open, err := s.contractFor(ctx, &Start{}, p)
	if err != nil {
		return contract.Record{}, p.Shelf(), err
	}
	return open.Record, p.Shelf(), nil
}
