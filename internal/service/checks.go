package service

import (
	"context"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/check"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections"
)

// The service runs no command. It only reads the receipts that the command line has left.

// A CheckRunner runs a contract's checks before a verification reads their receipts. unrun are those of them that have
// not passed or failed on this tree. Only the command line has one.
type CheckRunner func(ctx context.Context, runner check.Runner, all, unrun []string) error

func (s *Service) receipts() check.Receipts { return check.Receipts{Spool: s.spool()} }

// runsOf returns the runs of a contract's checks on the project as it is now, after the request's runner has had its turn.
func (s *Service) runsOf(
	ctx context.Context, r *Start, p contract.Project, inForce *contract.Contract,
) ([]events.CheckRun, error) {
	commands := events.ChecksOf(inForce.Clauses)
	records := inForce.Query("").Records
	runs := s.receipts().Checks(ctx, p.Tree, commands, records)
	if r.RunChecks == nil || len(commands) == 0 || p.Tree == nil {
		return runs, nil
	}
	// A change that cannot be read is refused before any time is spent on it.
	if _, err := inForce.Survey(ctx, strings.TrimSpace(r.Base)); err != nil {
		return nil, err
	}
	err := r.RunChecks(ctx, check.Runner{Tree: p.Tree, Receipts: s.receipts()}, commands, withoutAnswer(commands, runs))
	inForce.ForgetSurveys()
	return s.receipts().Checks(ctx, p.Tree, commands, records), err
}

// withoutAnswer returns the commands that have neither passed nor failed.
func withoutAnswer(commands []string, runs []events.CheckRun) []string {
	return slices.DeleteFunc(slices.Clone(commands), func(command string) bool {
		return slices.ContainsFunc(runs, func(run events.CheckRun) bool {
			return run.Command == command && (run.Ending == events.EndingPassed || run.Ending == events.EndingFailed)
		})
	})
}

// ChecksFor returns the commands that a verification in a folder would run.
func (s *Service) ChecksFor(ctx context.Context, r Start, dir workspace.Workspace) ([]string, error) {
	p := s.project(ctx, dir)
	defer p.Close()
	inForce, err := s.contractFor(ctx, &r, p)
	if err != nil {
		return nil, err
	}
	return events.ChecksOf(inForce.Clauses), nil
}

// ReviewerFile returns the name of the file in which a hook says who is about to reply to a step.
func ReviewerFile(session, step string) string {
	return derivedID(strings.ToLower(strings.TrimSpace(session)), strings.ToLower(strings.TrimSpace(step)))
}

// see returns what Ponder itself knows of a host's reply: who gives it, and how its probes have ended.
func (s *Service) see(ctx context.Context, session string, command rules.Submit) (seen events.Seen) {
	name := ReviewerFile(session, command.Step)
	if s.spool().Read(name, store.Reviewer, &seen.Independent) && s.spool().Remove(name, store.Reviewer) != nil {
		seen.Independent = false // The note could be taken for the next reply too.
	}
	probes := command.Probes()
	if len(probes) == 0 {
		return seen
	}
	started := &events.RunStarted{}
	_ = s.View(ctx, session, func(state *projections.Session) { // If the log is out of reach, the reply fails too.
		if r := state.Last(); r != nil {
			started = r.Started
		}
	})
	p := s.projectOf(ctx, started)
	defer p.Close()
	seen.Probes = s.receipts().Probes(ctx, p.Tree, probes)
	return seen
}
