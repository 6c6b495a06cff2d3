package service

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	thinkrules "github.com/ponder/ponder/actors/think"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/think"
)

func readVerify(r Start, f *cleaner, started *events.RunStarted) {
	started.Verify = &events.VerifySettings{}
	switch {
	case r.Session+r.Preferred == "" && r.Record == nil:
		f.fail(invalid("give the session of the think run, or a decision record, to verify against"))
	case r.Record != nil && r.Run != 0:
		f.fail(invalid("give a record or a run, not both: a record has one contract"))
	case r.Result != nil && r.Base != "":
		f.fail(invalid("give a result or a base, not both: a result takes the place of the work tree's changes"))
	}
}

// records returns the decision records in a workspace.
func (s *Service) records(folder workspace.Workspace) []contract.Record {
	if folder == "" {
		return nil
	}
	return contract.InFolder(string(folder), cmp.Or(s.config.Decisions, contract.DefaultFolder))
}

// prepareThink shows the scan what the workspace's own records have settled. No other session reaches a prompt.
func (s *Service) prepareThink(
	_ context.Context, _ *Start, folder workspace.Workspace, started *events.RunStarted,
) error {
	if started.Input != "" {
		started.Think.Records = contract.Relevant(s.records(folder), started.Input)
	}
	return nil
}

// prepareVerify finds the contract, and reads the change.
func (s *Service) prepareVerify(
	ctx context.Context, r *Start, folder workspace.Workspace, started *events.RunStarted,
) (err error) {
	records := s.records(folder)
	var agreed contract.Record
	if r.Record != nil {
		agreed, err = s.contractInRecord(ctx, r, folder)
	} else {
		agreed, err = s.contractInSession(ctx, r, records)
	}
	if err != nil {
		return err
	}
	if agreed.Withdrawn() {
		return invalid("%s has the status %.40q, so it is no contract", agreed.Path, agreed.Status)
	}
	started.Input = cmp.Or(agreed.Request, agreed.Title, agreed.Path)
	started.Language = cmp.Or(started.Language, agreed.Language, detectLanguage(started.Input))
	started.Verify = &events.VerifySettings{Clauses: agreed.Clauses, Run: agreed.Run, Record: agreed.Path}
	started.Verify.NamedBase = r.Base != ""
	base := cmp.Or(r.Base, agreed.Commit)
	switch {
	case r.Result != nil:
		started.Verify.Change, err = change.Read(r.Result.Text)
	case folder == "":
		err = invalid("there is no git repository here; run this inside the project, or give a diff as the result")
	case base == "":
		err = invalid("the contract names no commit, so give the base to compare with, such as --base main")
	default:
		isRecord := isAmong(append(records, agreed))
		started.Verify.Change, err = change.Since(ctx, string(folder), base, isRecord)
	}
	return err
}

// contractInSession returns the contract of one of a session's think runs. If the run has a record in the workspace,
// that is the contract, since people may have edited it.
func (s *Service) contractInSession(ctx context.Context, r *Start, records []contract.Record) (contract.Record, error) {
	state, err := s.At(ctx, cmp.Or(r.Session, r.Preferred), 0)
	if err != nil {
		return contract.Record{}, err
	}
	r.Session = state.ID
	vetted := thinkrules.ContractRun(slices.DeleteFunc(state.Thinks(), func(t *think.State) bool {
		return r.Run != 0 && t.Started.Run != r.Run
	}))
	switch {
	case vetted == nil && r.Run != 0:
		return contract.Record{}, actors.Refuse(actors.ErrConflict,
			"run %d of session %s is no completed think run, so it has no contract", r.Run, state.ID)
	case vetted == nil:
		return contract.Record{}, actors.Refuse(actors.ErrConflict,
			"session %s has no completed think run, so it has no contract", state.ID)
	case !vetted.Result.Think.Proceed:
		return contract.Record{}, actors.Refuse(actors.ErrConflict,
			"run %d of session %s halted at a Gate, so no change was agreed", vetted.Started.Run, state.ID)
	}
	agreed := contract.Record{
		Request:  vetted.Started.Input,
		Run:      vetted.Started.Run,
		Language: vetted.Started.Language,
		Clauses:  contract.ClausesOf(vetted),
	}
	if repository := vetted.Started.Repository; repository != nil {
		agreed.Commit = repository.Commit
	}
	for _, saved := range records {
		if saved.Session == state.ID && saved.Run == agreed.Run {
			if saved.Problem != nil { // Going on with the log's clauses would ignore someone's edits.
				return agreed, invalid("%s: %v", saved.Path, saved.Problem)
			}
			agreed.Status = saved.Status
			agreed.Path = saved.Path
			agreed.Clauses = saved.Clauses
			agreed.Commit = cmp.Or(saved.Commit, agreed.Commit)
		}
	}
	return agreed, nil
}

// contractInRecord reads a record. The run goes into the record's own session if this log has that. Otherwise its
// session is named after the record, so that a later verification finds this one.
func (s *Service) contractInRecord(ctx context.Context, r *Start, folder workspace.Workspace) (contract.Record, error) {
	text, err := recordText(*r.Record, folder)
	if err != nil {
		return contract.Record{}, err
	}
	agreed, err := contract.Parse(text)
	if err != nil {
		return agreed, invalid("%s: %v", r.Record.Name, err)
	}
	agreed.Path = path.Clean(r.Record.Name)
	r.Session = ""
	r.Preferred = derivedID(string(folder), agreed.Path)
	own, err := s.At(ctx, agreed.Session, 0)
	if agreed.Session != "" && err == nil && own.ID == agreed.Session && agreed.Run >= 1 &&
		agreed.Run <= len(own.Runs) {
		r.Preferred = own.ID
		agreed.Request = own.Runs[agreed.Run-1].Started.Input
	} else {
		agreed.Run = 0
	}
	return agreed, nil
}

// recordText returns a record's text. A remote caller gives only its path, which must be inside the workspace.
func recordText(document events.Document, folder workspace.Workspace) (string, error) {
	if document.Text != "" {
		return document.Text, nil
	}
	if folder == "" || path.Ext(document.Name) != ".md" {
		return "", invalid("record must be the path of a .md file in the workspace, not %.200q", document.Name)
	}
	file, err := os.OpenInRoot(string(folder), document.Name)
	if err != nil {
		return "", invalid("the workspace has no record %.200q", document.Name)
	}
	defer file.Close()
	return ReadText(document.Name, file)
}

// cancelVerification cancels a session's open run if it is a verification, which a newer one makes pointless.
func (s *Service) cancelVerification(ctx context.Context, session string) (cancelled bool) {
	var open bool
	err := s.View(ctx, session, func(state *projections.Session) {
		open = !state.Last().Ended() && state.Last().Started.Protocol == events.Verify
	})
	if err == nil && open {
		_, err = s.execute(ctx, session, rules.Cancel{})
	}
	return err == nil && open
}
