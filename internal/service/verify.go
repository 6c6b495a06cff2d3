package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/check"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

func readVerify(r Start, f *cleaner, started *events.RunStarted) {
	started.Verify = &events.VerifySettings{}
	switch {
	case r.Record != nil && r.Run != 0:
		f.fail(invalid("give a record or a run, not both: a record has one contract"))
	case r.Result != nil && r.Base != "":
		f.fail(invalid("give a result or a base, not both: a result takes the place of the work tree's changes"))
	}
}

// prepareVerify finds the contract, and reads the change.
func (s *Service) prepareVerify(
	ctx context.Context, r *Start, folder workspace.Workspace, started *events.RunStarted,
) error {
	p := s.project(ctx, folder)
	defer p.Close()
	inForce, err := s.contractFor(ctx, r, p)
	if errors.Is(err, contract.ErrProse) && !r.NoModel {
		return prepareAdoption(r, p, started)
	} else if err != nil {
		return err
	}
	if r.FindsWorktree && r.Worktree == "" && r.Result == nil && p.Tree != nil {
		other, err := s.workedIn(ctx, r, p, inForce)
		if err != nil {
			return err
		}
		if other != "" {
			r.Worktree = other
			started.Repository = workspace.Workspace(other).Repository(ctx)
			return s.prepareVerify(ctx, r, workspace.Workspace(other), started)
		}
	}
	request := cmp.Or(inForce.Request, inForce.Title, inForce.Path)
	started.Language = cmp.Or(started.Language, inForce.Language, detectLanguage(request))
	started.Input = cmp.Or(request, anyChange(text.Voice(started.Language)))
	started.Verify = &events.VerifySettings{
		Run:       inForce.Run,
		Record:    inForce.Path,
		Outside:   inForce.Source.Outside,
		InForce:   r.Record == nil,
		NamedBase: r.Base != "",
	}
	if started.Verify.InForce {
		started.Verify.Skipped = inForce.Skipped(started.Language)
	}
	if err := s.runChecks(ctx, r, p, inForce); err != nil {
		return err
	}
	return s.fillVerify(ctx, r, p, inForce, started)
}

// anyChange stands for the request of a change that was made with no contract of its own.
func anyChange(v text.Voice) string {
	return v.Say("A change to a project that has recorded decisions", "결정 기록이 있는 프로젝트의 변경")
}

// heldBy returns what a request holds a change to. A request that names a record is about that file alone.
func heldBy(
	ctx context.Context, r *Start, inForce *contract.Contract, made events.Change, survey *change.Survey,
) contract.Held {
	if r.Record != nil {
		return inForce.Own(ctx, survey)
	}
	return inForce.Held(ctx, made, survey)
}

// fillVerify reads the change, and finds the clauses that it is held to and the runs of their checks.
func (s *Service) fillVerify(
	ctx context.Context, r *Start, p contract.Project, inForce *contract.Contract, started *events.RunStarted,
) error {
	settings := started.Verify
	held, err := readChange(ctx, r, p, inForce, &settings.Change)
	if err != nil {
		return err
	}
	if held.IsEmpty() {
		return nothingToVerify(*r, *started)
	}
	settings.Clauses = held.Clauses
	settings.Seals = held.Seals
	settings.Unread = append(settings.Unread, held.Unread...)
	settings.NoModel = r.NoModel || len(held.Clauses) == 0
	settings.Unmatched = slices.DeleteFunc(settings.Unmatched, func(pattern string) bool {
		return !slices.ContainsFunc(held.Clauses, func(c events.Clause) bool {
			return slices.Contains(c.Paths, pattern)
		})
	})
	if settings.Digest != "" { // A run says nothing of a supplied diff that the tree does not have.
		settings.Runs = s.receipts().Checks(ctx, p.Tree, settings.Commands(), inForce.RecordPaths())
	}
	settings.TestEdits = check.TestEdits(settings.Parts, settings.Commands(), p.Root)
	if settings.TestEdits != nil {
		settings.TestEditsAcceptedVia = r.AcceptEditsVia
	}
	settings.Edits = held.Edits
	settings.EditsAcceptedVia = held.EditsAcceptedVia
	if len(events.Weakening(settings.Edits)) > 0 && settings.EditsAcceptedVia == "" {
		settings.EditsAcceptedVia = r.AcceptEditsVia
		settings.AsksAboutEdits = r.MayAsk && r.AcceptEditsVia == ""
	}
	return nil
}

// ErrNothingToVerify is the kind of refusal that says that no clause bears on a change. That is no fault of the change.
var ErrNothingToVerify = fmt.Errorf("%w: nothing to verify", actors.ErrNotFound)

func nothingToVerify(r Start, started events.RunStarted) error {
	v := text.Voice(started.Language)
	sentences := []string{v.Say("Nothing in force bears on this change: there is no open contract, and it touches no "+
		"lasting clause.", "이 변경에 적용되는 조항이 없습니다. 진행 중인 계약이 없고, 계속 적용되는 조항도 건드리지 않습니다.")}
	if r.finished != "" {
		sentences = append(sentences, v.Say("The task of session %s has fitted and been merged.",
			"세션 %s 의 작업은 검증을 거쳐 병합되었습니다.", r.finished))
	}
	sentences = append(sentences, verify.Skipped(started.Verify.Skipped, v))
	return actors.Refuse(ErrNothingToVerify, "%s", strings.TrimSpace(strings.Join(sentences, " ")))
}

// readChange reads the change that a request is about, and returns what it is held to.
func readChange(
	ctx context.Context, r *Start, p contract.Project, inForce *contract.Contract, into *events.Change,
) (held contract.Held, err error) {
	var survey *change.Survey
	canCompare := p.Tree != nil && inForce.Commit != ""
	if r.Result == nil || canCompare {
		if survey, err = inForce.Survey(ctx, strings.TrimSpace(r.Base)); err != nil {
			return held, err
		}
	}
	if r.Result != nil {
		*into, err = change.Supplied(ctx, r.Result.Text, inForce.Query(""), survey)
		return heldBy(ctx, r, inForce, *into, survey), err
	}
	held = heldBy(ctx, r, inForce, survey.Change, survey)
	if len(held.Clauses) == 0 { // At most some records are in question, so the code need not be read.
		*into = survey.Change
		into.Parts = []string{"No code is in question."}
		return held, nil
	}
	*into, err = survey.Read(ctx)
	return held, err
}

// maxWorktrees bounds the work trees in which an agent's work is looked for.
const maxWorktrees = 20

// workedIn returns another work tree if that is the only one in which files have been edited since the agreement.
// A host can move into a worktree without telling its server. If several have edits, the caller must say which.
func (s *Service) workedIn(
	ctx context.Context, r *Start, own contract.Project, inForce *contract.Contract,
) (string, error) {
	dirs := own.Tree.Worktrees(ctx)
	if len(dirs) == 1 {
		return "", nil
	}
	q := inForce.Query(r.Base)
	var edited []string
	for i, dir := range dirs {
		tree, err := change.Open(ctx, dir)
		if err != nil {
			continue
		}
		// A tree that is not looked at, or that cannot be read, may be the one.
		var survey *change.Survey
		if i < maxWorktrees {
			survey, _ = tree.Survey(ctx, q)
		}
		if survey == nil || survey.EditedSince(q.Start.Time) {
			edited = append(edited, dir)
		}
		tree.Close()
	}
	switch {
	case len(edited) > 1:
		return "", invalid("several worktrees have changes: %s. Give the one that you work in as workspace",
			text.Clip(text.Join(edited), 1000))
	case len(edited) == 1 && !own.Tree.Is(edited[0]):
		return edited[0], nil
	}
	return "", nil
}
