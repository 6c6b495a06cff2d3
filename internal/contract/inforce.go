package contract

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/secret"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/adopt"
	"github.com/ponder/ponder/projections/think"
	"github.com/ponder/ponder/projections/verify"
)

// A Source says where to look for a contract: in a run of the log, in a record, or in both.
type Source struct {
	// Session has the run, or is nil. Run is the run's number.
	Session *projections.Session
	Run     int
	// Record is the file to use. If it is nil, the project is searched for the run's record.
	Record *Record
	// Outside says that the record is not in the project.
	Outside bool
	// Verifications are those that have been made against this contract, the oldest first.
	Verifications []*verify.State
}

// A Contract is the clauses that a change is held to.
type Contract struct {
	// Record has the clauses in force. Its Path is empty if they are only in the log.
	Record
	Source Source

	project Project
	start   change.Start
	surveys map[string]*change.Survey
	// others are the project's other records, once they have been read.
	others func() Shelf
	// agreed are the clauses in the log or, if the log does not have them, in the record as it was first committed.
	agreed []events.Clause
}

// InForce returns the contract that holds now. A record wins over the log, since people may have edited it: see
// [Contract.Edits]. It is an error if the record cannot be read, or if nothing was agreed.
// An empty source gives a contract with no clause of its own, which [Contract.Held] fills from the records.
func (p Project) InForce(ctx context.Context, source Source) (*Contract, error) {
	c := &Contract{project: p, Source: source, surveys: map[string]*change.Survey{}}
	c.others = sync.OnceValue(func() Shelf { return p.Shelf().without(c.Path) })
	file := source.Record
	if source.Session != nil {
		if err := c.readLog(); err != nil {
			return nil, err
		}
		if file == nil {
			var err error
			if file, err = p.RecordOf(ctx, source.Session.ID, source.Run); err != nil {
				return nil, err
			}
		}
	}
	switch {
	case file == nil:
		c.Clauses, _ = c.withEarlierEdits(c.agreed)
		if len(c.Clauses) == 0 && len(c.agreed) > 0 {
			return nil, actors.Refuse(ErrWithdrawn, "all the clauses of session %s have been withdrawn", c.Session)
		}
		return c, nil
	case file.Problem != nil: // Going on with the log's clauses would ignore someone's edits.
		return nil, invalid("%s: %v", file.Path, file.Problem)
	case len(file.Clauses) == 0:
		return nil, actors.Refuse(ErrWithdrawn, "all the clauses of %s have been withdrawn", file.Path)
	case file.Withdrawn():
		return nil, file.NoContract()
	case source.Session == nil:
		c.Record = *file
		c.Run = 0
		c.readFirstCommit(ctx)
	default:
		c.Path = file.Path
		c.Seal = file.Seal
		c.Gone = file.Gone
	}
	c.Clauses = withHistory(masked(file.Clauses), c.agreed)
	return c, nil
}

// readLog takes the contract from its run.
func (c *Contract) readLog() error {
	session := c.Source.Session
	draft, err := New(session, c.Source.Run, "")
	if err != nil {
		return err
	}
	if draft.Status == rejected {
		return actors.Refuse(actors.ErrConflict,
			"run %d of session %s halted at a Gate, so no change was agreed", draft.Run, session.ID)
	}
	c.Record = draft.Record
	c.agreed = masked(draft.Clauses)
	r := session.Runs[draft.Run-1]
	if state, ok := r.Protocol.(*adopt.State); ok {
		if !state.Settings.Plan { // A file is often adopted when the work is done, so that is not where it began.
			return nil
		}
		c.start.Dirty = state.Settings.Dirty
	}
	c.start.Time = session.Event(r.StartedAt).Time
	if r.Started.Repository != nil {
		c.start.Repository = *r.Started.Repository
	}
	if state, ok := r.Protocol.(*think.State); ok {
		c.start.Dirty = state.Settings.Dirty
		c.start.Noted = state.Noted
	}
	return nil
}

// readFirstCommit takes the agreement from the record's first committed version. A later edit cannot move its start.
func (c *Contract) readFirstCommit(ctx context.Context) {
	if len(c.Fingerprint) > 0 {
		c.agreed = c.asAgreed()
	}
	if c.project.Tree != nil && !c.Source.Outside {
		if first, err := Parse(c.project.Tree.FirstVersion(ctx, c.Path)); err == nil && first.Session == c.Session {
			c.agreed = first.asAgreed()
			c.Commit = cmp.Or(first.Commit, c.Commit)
			c.Folder = cmp.Or(first.Folder, c.Folder)
		}
	}
	c.start.Commit = c.Commit
	c.start.Folder = c.Folder
}

// masked returns clauses as the log would store them, so that a secret in one is no difference.
func masked(clauses []events.Clause) []events.Clause {
	clauses = slices.Clone(clauses)
	for i := range clauses {
		clauses[i].Text, _ = secret.Mask(clauses[i].Text)
		clauses[i].Check, _ = secret.Mask(clauses[i].Check)
	}
	return clauses
}

// withHistory gives each of a record's clauses what the log knows of it, unless its words have been edited.
func withHistory(clauses, agreed []events.Clause) []events.Clause {
	for i, clause := range clauses {
		at := slices.IndexFunc(agreed, func(old events.Clause) bool {
			return old.ID == clause.ID && sameWords(old, clause)
		})
		if at < 0 {
			continue
		}
		clauses[i] = agreed[at]
		clauses[i].Paths = clause.Paths
		clauses[i].Check = clause.Check
		clauses[i].Span = clause.Span
		clauses[i].AppliesTo = clause.AppliesTo
		clauses[i].Earlier = clause.Earlier
		// Protecting a path does not turn a demand into a boundary, which could be met with no evidence.
		clauses[i].Boundary = clause.Boundary && (agreed[at].Boundary || len(clause.Paths) == 0)
	}
	return clauses
}

// Query returns what to ask a work tree, to find the change under this contract. base is one that the user has named.
func (c *Contract) Query(base string) change.Query {
	q := change.Query{Start: c.start, Base: base, AnyWork: len(c.Clauses) == 0, Folders: map[string][]string{}}
	protect := func(clauses []events.Clause, folder string) {
		for _, clause := range clauses {
			for _, path := range clause.Paths {
				q.Protected = append(q.Protected, path)
				q.Folders[path] = append(q.Folders[path], folder)
			}
		}
	}
	for _, record := range c.others().Records {
		q.OtherRecords = append(q.OtherRecords, record.Path)
		// Every clause of a record that the change adds counts, and it is not known yet which records those are.
		if !record.Withdrawn() {
			protect(record.Clauses, record.Folder)
		}
	}
	protect(c.Clauses, c.start.Folder)
	if c.Path != "" && !c.Source.Outside {
		q.Records = []string{c.Path}
	}
	return q
}

// Survey returns the change that the project has had under this contract. It looks only once for each base.
func (c *Contract) Survey(ctx context.Context, base string) (*change.Survey, error) {
	if c.project.Tree == nil {
		return nil, cmp.Or(c.project.NoTree, invalid("there is no git repository here"))
	}
	if c.surveys[base] == nil {
		survey, err := c.project.Tree.Survey(ctx, c.Query(base))
		if err != nil {
			return nil, err
		}
		c.surveys[base] = survey
	}
	return c.surveys[base], nil
}

// ForgetSurveys makes the next [Contract.Survey] look again. Call it after something may have written to the project.
func (c *Contract) ForgetSurveys() { clear(c.surveys) }
