// Package contract says what was agreed. It writes a run as a decision record in the shape of MADR, and reads such
// records back. [Project.InForce] is the one function that says which clauses hold.
//
// People edit the files, so reading takes far more forms than writing makes. It never drops a clause in silence.
package contract

import (
	"slices"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/think"
)

// DefaultFolder is where a repository keeps its records, relative to its root.
const DefaultFolder = "docs/decisions"

// A Record is what Ponder reads from a decision record.
type Record struct {
	// Path is relative to the repository's root, with slashes. [Parse] leaves it empty.
	Path    string
	Title   string
	Request string // the title, if the record quotes no request
	Status  string // in lower case
	Date    string
	Commit  string
	// Folder is where in the repository the request was made. A protected path may be meant from there.
	Folder  string
	Session string
	Run     int

	Language events.Language
	// Format names the tool whose file this is. It is empty for a record.
	Format string
	// Gone are the clauses that an amendment has withdrawn.
	Gone []events.Clause
	// Clauses have what they demand. The options behind a decision are prose, and are not read.
	Clauses []events.Clause
	// Fingerprint has the hashes of the clauses as they were agreed.
	Fingerprint []string
	// Seal is the verdict that the record keeps, or nil.
	Seal *Sealed
	// Problem says why a file could not be read as a record. It then has no clauses.
	Problem error
}

// A Sealed verdict is one that a record keeps, so that another clone can tell whether it is still for its code.
type Sealed struct {
	Outcome events.Outcome
	events.Seal
}

// ClausesOf returns the contract of a think run. If nothing was agreed, the request itself is the one clause.
func ClausesOf(s *think.State) []events.Clause {
	if clauses := s.Clauses(); len(clauses) > 0 {
		return clauses
	}
	return []events.Clause{{ID: "request", Text: s.Started.Input}}
}

// Lasting returns the clauses that later changes are held to. A record that nobody has accepted yet has none.
func (r Record) Lasting() []events.Clause {
	if r.Withdrawn() || r.IsUndecided() {
		return nil
	}
	return slices.DeleteFunc(masked(r.Clauses), func(clause events.Clause) bool { return !clause.Lasts() })
}

func invalid(format string, args ...any) error {
	return actors.Refuse(actors.ErrInvalid, format, args...)
}
