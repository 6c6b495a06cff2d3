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

// runChecks gives the request's runner its turn, if it has one.
func (s *Service) runChecks(ctx context.Context, r *Start, p contract.Project, inForce *contract.Contract) error {
	if r.RunChecks == nil || r.Result != nil {
		return nil
	}
	commands, err := checksOf(ctx, r, inForce)
	if err != nil || len(commands) == 0 {
		return err
	}
	defer inForce.ForgetSurveys()
	runs := s.receipts().Checks(ctx, p.Tree, commands, inForce.RecordPaths())
	return r.RunChecks(ctx, check.Runner{Tree: p.Tree, Receipts: s.receipts()}, commands, withoutAnswer(commands, runs))
}

// checksOf returns the checks of all that a request holds the work tree's change to.
func checksOf(ctx context.Context, r *Start, inForce *contract.Contract) ([]string, error) {
	survey, err := inForce.Survey(ctx, strings.TrimSpace(r.Base))
	if err != nil {
		return nil, err
	}
	return events.ChecksOf(heldBy(ctx, r, inForce, survey.Change, survey).Clauses), nil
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
	return checksOf(ctx, &r, inForce)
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
