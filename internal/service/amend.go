package service

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections"
)

func readAmend(r Start, f *cleaner, started *events.RunStarted) {
	f.required("the clause's id", r.Clause)
	started.Input = f.required("the reason for the amendment (why)", r.Why)
	started.Amend = &events.AmendSettings{AcceptedVia: r.AcceptEditsVia}
	if words := f.text("the clause", r.Input); words != "" {
		started.Amend.Now = &events.Clause{Text: words, Check: f.text("the check", r.CheckWith), Paths: r.Protect}
	}
}

// prepareAmend finds the clause. One that is named by its ref is in that record, whatever else the request names.
func (s *Service) prepareAmend(
	ctx context.Context, r *Start, folder workspace.Workspace, started *events.RunStarted,
) error {
	p := s.project(ctx, folder)
	defer p.Close()
	record, id := p.Shelf().Find(strings.TrimSpace(r.Clause))
	if record != "" {
		r.Record = &events.Document{Name: record}
	}
	inForce, err := s.contractFor(ctx, r, p)
	if err != nil {
		return err
	}
	if len(inForce.Clauses) == 0 {
		return invalid("no contract is open, and %.40q is no ref such as 0003/D1; `ponder clauses` lists them",
			r.Clause)
	}
	r.masked = s.Mask(started) // The record gets these words too.
	proposed, err := inForce.Propose(id, started.Amend.Now, started.Input)
	if err != nil {
		return err
	}
	proposed.AcceptedVia = started.Amend.AcceptedVia
	started.Amend = proposed
	return nil
}

// cancelVerification ends a session's open verification, since the clauses that it is about are in question.
func (s *Service) cancelVerification(ctx context.Context, session string) {
	state, err := s.At(ctx, session, 0)
	if err != nil {
		return
	}
	if r := state.Last(); r != nil && r.Started.Verify != nil && !r.Ended() {
		_, _ = s.execute(ctx, session, rules.Cancel{}) // If this fails, the next run is refused with the reason.
	}
}

// writeWithin is how long after the user's answer it may be written into a record. Later, a record that lacks it is
// more likely to have been put back on purpose.
const writeWithin = 10 * time.Minute

// writeAmendments brings the records into line with the run that has just completed in a session: an amendment that the
// user has accepted, or a think run in which they chose to replace a recorded clause. Doing it again does nothing.
func (s *Service) writeAmendments(ctx context.Context, session string) error {
	state, err := s.At(ctx, session, 0)
	if err != nil {
		return err
	}
	r := state.Last()
	if r == nil || r.Result == nil || time.Since(state.Event(r.CompletedAt).Time) > writeWithin {
		return nil
	}
	if r.Result.Think != nil && r.Result.Think.Proceed {
		return s.replaceContradicted(ctx, r)
	}
	if r.Result.Amend == nil || !r.Result.Amend.Amended || r.Started.Amend.Record == "" {
		return nil
	}
	p := s.projectOf(ctx, r.Started)
	defer p.Close()
	if p.Root == "" {
		return invalid("the amendment is logged, but its record is out of reach from here; "+
			"run `ponder resume %s` in %s", session, rootOf(r.Started))
	}
	return p.Amend(*r.Started.Amend, r.Started.Input)
}

// replaceContradicted amends each recorded clause that the user has chosen to replace in a think run.
func (s *Service) replaceContradicted(ctx context.Context, r *projections.Run) error {
	for _, q := range r.Questions {
		if q.Contradicts == "" || !q.Chose(events.OptionReplace) {
			continue
		}
		request := Start{
			Protocol:       events.Amend,
			Clause:         q.Contradicts,
			Input:          cmp.Or(q.Answer.Text, q.Option(events.OptionReplace).Label),
			Why:            r.Started.Input,
			AcceptEditsVia: q.Answer.Channel,
			In:             s.reach(ctx, rootOf(r.Started)),
		}
		p := s.project(ctx, request.In)
		isDone := slices.ContainsFunc(p.Shelf().Lasting(), func(clause events.Clause) bool {
			return clause.ID == request.Clause && clause.Text == request.Input
		})
		p.Close()
		if isDone {
			continue
		}
		checkpoint, err := s.Start(ctx, request)
		if err == nil {
			err = s.writeAmendments(ctx, checkpoint.Session)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
