package service

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/workspace"
)

// contractInProse returns the clauses that have been drawn out of some prose. They are kept in a session that is named
// after its text, so a model reads each version once. If there are none yet, the error wraps proseErr.
func (s *Service) contractInProse(
	ctx context.Context, r *Start, p contract.Project, file *contract.Record, proseErr error,
) (*contract.Contract, error) {
	if file.Withdrawn() || file.IsUndecided() {
		return nil, file.NoContract()
	}
	content, _ := textOf(*r.Record, p) // The caller has just read it.
	var f cleaner
	r.Preferred = derivedID("prose", p.Root, f.text("", content))
	if state, err := s.At(ctx, r.Preferred, 0); err == nil && agreedRun(state) != nil {
		return p.InForce(ctx, s.source(ctx, p, state, agreedRun(state).Started.Run))
	}
	return nil, fmt.Errorf("%w. `ponder verify` has a model draw them out, once, for you to confirm", proseErr)
}

// prepareAdoption turns the first event of a verification into that of the adoption which must come before it.
func prepareAdoption(r *Start, p contract.Project, started *events.RunStarted) error {
	content, err := textOf(*r.Record, p)
	if err != nil {
		return err
	}
	var f cleaner
	started.Protocol = events.Adopt
	started.Verify = nil
	readProse(events.Document{Name: path.Base(r.Record.Name), Text: content}, &f, started)
	started.Language = cmp.Or(started.Language, detectLanguage(content))
	return f.err
}

func readProse(document events.Document, f *cleaner, started *events.RunStarted) {
	started.Adopt = &events.AdoptSettings{}
	started.Context = f.documents([]events.Document{document})
	record, _ := contract.Parse(document.Text) // Only its title is wanted.
	started.Input = cmp.Or(record.Title, document.Name)
}

// readPlan reads a request to make a contract of a plan that the user has approved. The plan is its input.
func readPlan(r Start, f *cleaner, started *events.RunStarted) {
	readProse(events.Document{Name: "the plan", Text: f.required("the plan", r.Input)}, f, started)
	started.Adopt.Plan = true
}

// preparePlan notes what is dirty before the work begins.
func (s *Service) preparePlan(
	ctx context.Context, _ *Start, folder workspace.Workspace, started *events.RunStarted,
) error {
	p := s.project(ctx, folder)
	defer p.Close()
	if p.Tree != nil {
		// If this fails, what was dirty counts as the task's work. That can never make a change fit.
		started.Adopt.Dirty, _ = p.Tree.Dirty(ctx)
	}
	return ctx.Err()
}
