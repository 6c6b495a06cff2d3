package rules_test

import (
	"fmt"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/socratic"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
)

func Example() {
	session := &projections.Session{ID: "abc"}
	settings := socratic.Defaults()
	started := events.RunStarted{Protocol: events.Socratic, Input: "Why?", Socratic: &settings}
	decision, _ := rules.Decide(session, rules.Start{RunStarted: started})
	for ; decision.Data != nil; decision = rules.Next(session) {
		fmt.Println(decision.Source, decision.Data.EventType())
		_ = session.Evolve(events.Event{Sequence: len(session.Events) + 1, Data: decision.Data})
	}
	// Output:
	// user ponder.run.started.v1
	// orchestrator ponder.steps.requested.v1
}
