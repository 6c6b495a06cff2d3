// Package protocol says what a protocol must give the actors: its rules, and the tasks that it asks of the roles.
package protocol

import (
	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// A Protocol is everything that the actors need to know about one kind of run. Its methods are pure. Each one is given
// only runs of its own kind. Embed [Defaults] to write only the first five.
type Protocol interface {
	// Version is the newest version of the rules, which new runs take. Every version from 1 up to it stays in use:
	// where they differ, the rules read the version from the run's first event.
	Version() int
	// HasSettings reports whether a run's first event has this protocol's settings.
	HasSettings(*events.RunStarted) bool
	// Request shows what the user asked, as every step of the run sees it.
	Request(*events.RunStarted) []prompt.Block
	// Next returns the event that is due in a run which has no open step and no open question.
	Next(*projections.Run) events.Payload
	// Tasks returns what the protocol asks of the roles. No two protocols define the same task.
	Tasks() Tasks

	// Prepare fills in the parts of a new run's first event that depend on the session so far, or refuses the run.
	Prepare(*projections.Session, *events.RunStarted) error
	// AsRequested takes out of a first event what Prepare put in, and so leaves what the user asked for.
	AsRequested(*events.RunStarted)
	// Show shows part of an earlier event to a step. It returns nothing for a part that the event does not have.
	Show(*projections.Session, events.Input) []prompt.Block
	// Checks returns what a step's reply is checked against, besides its schema.
	Checks(*projections.Run, *run.Step) events.Checks
	// LookupsUsed is how many of a step's look-ups the steps before it have used up.
	LookupsUsed(*projections.Run, *run.Step) int
	// Annotate adds to a checked reply what code works out about it, such as a mean score. In an audit, stored is the
	// reply in the log, and what came from outside the rules is taken from there. Otherwise stored is nil.
	Annotate(r *projections.Run, reply, stored events.Reply)
	// AlsoPossible returns the events that could be due in place of the one from Next, because the choice rests on
	// something outside the rules. Only an audit asks.
	AlsoPossible(*projections.Run) []events.Payload
	// Thoughts returns the ids of the thoughts that an event adds to the graph. Each call of newID makes a new one.
	Thoughts(r *projections.Run, data events.Payload, newID func() string) []string
	// RemoveWording blanks the sentences of Ponder's own in an event. An audit does not compare them, so that a
	// release may improve them.
	RemoveWording(events.Payload)
}

// Defaults is the optional part of a [Protocol], for a protocol that needs nothing special there.
type Defaults struct{}

func (Defaults) Prepare(*projections.Session, *events.RunStarted) error { return nil }
func (Defaults) AsRequested(*events.RunStarted)                         {}
func (Defaults) Show(*projections.Session, events.Input) []prompt.Block { return nil }
func (Defaults) Checks(*projections.Run, *run.Step) events.Checks       { return events.Checks{} }
func (Defaults) LookupsUsed(*projections.Run, *run.Step) int            { return 0 }
func (Defaults) AlsoPossible(*projections.Run) []events.Payload         { return nil }
func (Defaults) Annotate(_ *projections.Run, _, _ events.Reply)         {}
func (Defaults) RemoveWording(events.Payload)                           {}

// Thoughts gives an event one thought. A question that was skipped adds none.
func (Defaults) Thoughts(_ *projections.Run, data events.Payload, newID func() string) []string {
	if answer, ok := data.(*events.QuestionAnswered); ok && answer.Option == events.OptionSkip {
		return nil
	}
	return NewIDs(1, newID)
}

// NewIDs returns a number of new thought ids.
func NewIDs(count int, newID func() string) []string {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = newID()
	}
	return ids
}
