package run_test

import (
	"fmt"
	"log"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
)

// A run waits while a question is open, and continues once it is answered.
func Example() {
	state := run.New(&events.RunStarted{Protocol: events.Think, Input: "Drop the orders table"}, 1)
	for _, e := range []events.Event{
		{Sequence: 2, Data: &events.QuestionAsked{ID: "question_1", Kind: events.AskGate}},
		{Sequence: 3, Data: &events.QuestionAnswered{Question: "question_1", Option: events.OptionApprove}},
	} {
		if err := state.Evolve(e); err != nil {
			log.Fatal(err)
		}
		fmt.Println(state.Status())
	}
	// Output:
	// waiting
	// running
}
