package projections

import (
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/adopt"
	"github.com/ponder/ponder/projections/amend"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/socratic"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
	"github.com/ponder/ponder/projections/unstuck"
	"github.com/ponder/ponder/projections/verify"
)

// A Protocol is the part of a run's state that is its protocol's own.
type Protocol interface {
	Evolve(events.Event) error
	Narrate(events.Event, text.Voice) []string
	Report(text.Voice) string
}

// protocols is where a protocol joins the projections. Each function makes the state of a run that has just started.
var protocols = map[events.Protocol]func(*Session, *run.State) (Protocol, error){
	events.Think:    func(s *Session, r *run.State) (Protocol, error) { return think.New(r, s.Thinks()) },
	events.Socratic: func(_ *Session, r *run.State) (Protocol, error) { return socratic.New(r) },
	events.Unstuck:  func(_ *Session, r *run.State) (Protocol, error) { return unstuck.New(r) },
	events.Guard:    newGuardState,
	events.Amend:    func(_ *Session, r *run.State) (Protocol, error) { return amend.New(r) },
	events.Adopt:    func(_ *Session, r *run.State) (Protocol, error) { return adopt.New(r) },
	events.Verify:   func(s *Session, r *run.State) (Protocol, error) { return verify.New(r, s.Verifications()) },
}
