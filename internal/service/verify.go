package service

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ponder/ponder/internal/check"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/think"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
	thinkstate "github.com/ponder/ponder/projections/think"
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
	defer func() { p.Close() }()
	inForce, err := s.contractFor(ctx, r, p)
	if err != nil {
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
	settings := &events.VerifySettings{
		Clauses:   inForce.Clauses,
		Run:       inForce.Run,
		Record:    inForce.Path,
		Outside:   inForce.Source.Outside,
		NamedBase: r.Base != "",
		NoModel:   r.NoModel,
	}
	started.Verify = settings
	started.Input = cmp.Or(inForce.Request, inForce.Title, inForce.Path)
	started.Language = cmp.Or(started.Language, inForce.Language, detectLanguage(started.Input))
	runs, err := s.runsOf(ctx, r, p, inForce)
	if err != nil {
		return err
	}
	survey, err := readChange(ctx, r, p, inForce, &settings.Change)
	if err != nil {
		return err
	}
	if settings.Digest != "" { // A run says nothing of a supplied diff that the tree does not have.
		settings.Runs = runs
	}
	if settings.TestEdits = check.TestEdits(settings.Parts, settings.Commands(), p.Root); settings.TestEdits != nil {
		settings.TestEditsAcceptedVia = r.AcceptEditsVia
	}
	settings.Edits, settings.EditsAcceptedVia = inForce.Edits(ctx, survey)
	if len(events.Weakening(settings.Edits)) > 0 && settings.EditsAcceptedVia == "" {
		settings.EditsAcceptedVia = r.AcceptEditsVia
		settings.AsksAboutEdits = r.MayAsk && r.AcceptEditsVia == ""
	}
	return nil
}

// readChange reads the change that a request is about. It also returns the work tree's own, if that is known.
func readChange(
	ctx context.Context, r *Start, p contract.Project, inForce *contract.Contract, into *events.Change,
) (survey *change.Survey, err error) {
	if r.Result == nil || p.Tree != nil && inForce.Commit != "" {
		if survey, err = inForce.Survey(ctx, strings.TrimSpace(r.Base)); err != nil {
			return nil, err
		}
	}
	if r.Result == nil {
		*into, err = survey.Read(ctx)
	} else {
		*into, err = change.Supplied(ctx, r.Result.Text, inForce.Query(""), survey)
	}
	return survey, err
}

// NamesRecord reports whether a user's argument is the path of a record. No session's id looks like one.
func NamesRecord(argument string) bool { return strings.ContainsAny(argument, `./\`) }

// contractFor returns the contract that a request names, and sets the session that its run belongs in.
func (s *Service) contractFor(ctx context.Context, r *Start, p contract.Project) (*contract.Contract, error) {
	if r.Record != nil {
		return s.contractInRecord(ctx, r, p)
	}
	state, err := s.sessionToVerify(ctx, r, p)
	if err != nil {
		return nil, err
	}
	r.Session = state.ID
	thinks := state.Thinks()
	if r.Run != 0 {
		thinks = slices.DeleteFunc(thinks, func(t *thinkstate.State) bool { return t.Started.Run != r.Run })
	}
	agreed := think.ContractRun(thinks)
	switch {
	case agreed == nil && r.Run != 0:
		return nil, actors.Refuse(actors.ErrConflict,
			"run %d of session %s is no completed think run, so it has no contract", r.Run, state.ID)
	case agreed == nil:
		return nil, actors.Refuse(actors.ErrConflict,
			"session %s has no completed think run, so it has no contract", state.ID)
	}
	return p.InForce(ctx, s.source(ctx, p, state, agreed.Started.Run))
}

// sessionToVerify returns the session that a request names. If it names none, that is the session of the last
// agreement in this work tree, or else in this repository.
func (s *Service) sessionToVerify(ctx context.Context, r *Start, p contract.Project) (*projections.Session, error) {
	if name := cmp.Or(r.Session, r.Preferred); name != "" {
		return s.sessionIn(ctx, p, name, isNoSideSession)
	}
	if p.Tree == nil {
		return nil, invalid("give the session of the think run, or a decision record, to verify against")
	}
	agreedHere := func(state *projections.Session) bool {
		agreed := think.ContractRun(state.Thinks())
		return agreed != nil && agreed.Result.Think.Proceed && agreed.Started.Repository != nil
	}
	for _, folders := range [][]string{{p.Root}, p.Tree.Worktrees(ctx)} {
		if state, err := s.lastIn(ctx, folders, agreedHere); state != nil || err != nil {
			return state, err
		}
	}
	return nil, actors.Refuse(actors.ErrNotFound,
		"nothing has been agreed in %s; run `ponder think` first, or name a decision record", p.Root)
}

// contractInRecord reads a record. The run goes into the record's own session if this log has that. Otherwise its
// session is named after the record, so that a later verification finds this one.
func (s *Service) contractInRecord(ctx context.Context, r *Start, p contract.Project) (*contract.Contract, error) {
	file, err := readRecord(*r.Record, p)
	if err != nil {
		return nil, err
	}
	r.Session = ""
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

// readRecord reads a record from its text, or else from its path in the project.
func readRecord(document events.Document, p contract.Project) (*contract.Record, error) {
	if document.Text == "" {
		return p.Read(document.Name)
	}
	record, err := contract.Parse(document.Text)
	if err != nil {
		return nil, invalid("%s: %v", document.Name, err)
	}
	record.Path = path.Clean(document.Name)
	return &record, nil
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
