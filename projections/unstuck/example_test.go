package unstuck_test

import (
	"fmt"
	"log"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/unstuck"
)

// List the moves that the personas have proposed so far.
func Example() {
	started := &events.RunStarted{
		Protocol:    events.Unstuck,
		Input:       "The test still fails after three fixes",
		Unstuck:     &events.UnstuckSettings{Solo: true, Persona: "contrarian"},
		NewThoughts: events.NewThoughts{Thoughts: []string{"thought_1"}},
	}
	step := events.Step{ID: "step_1", Role: events.Contrarian, Task: events.TaskReframe}
	reframed := &events.ProblemReframed{
		Receipt:     events.Receipt{Step: step.ID},
		Reframing:   events.Reframing{NextMove: "Check whether the test is wrong."},
		NewThoughts: events.NewThoughts{Thoughts: []string{"thought_2"}},
	}
	session, err := projections.Fold("example", []events.Event{
		{Sequence: 1, Data: started},
		{Sequence: 2, Data: &events.StepsRequested{Steps: []events.Step{step}}},
		{Sequence: 3, Source: step.Role, Data: reframed},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, move := range session.Last().Protocol.(*unstuck.State).Debate.Moves() {
		fmt.Printf("%s: %s\n", move.Persona, move.NextMove)
	}
	// Output:
	// contrarian: Check whether the test is wrong.
}
