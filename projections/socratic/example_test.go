package socratic_test

import (
	"fmt"
	"log"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/socratic"
)

// Read the first round of a run: an answer, and then its score.
func Example() {
	started := &events.RunStarted{
		Protocol:    events.Socratic,
		Input:       "How can retries be made safe?",
		Socratic:    &events.SocraticSettings{},
		NewThoughts: events.NewThoughts{Thoughts: []string{"thought_1"}},
	}
	drafted := &events.AnswerDrafted{
		Receipt:     events.Receipt{Step: "step_1"},
		Answer:      events.Answer{CoreInsight: "Send an idempotency key."},
		NewThoughts: events.NewThoughts{Thoughts: []string{"thought_2"}},
	}
	scored := &events.AnswerScored{
		Receipt:     events.Receipt{Step: "step_2"},
		Score:       61 * events.Hundredth,
		NewThoughts: events.NewThoughts{Thoughts: []string{"thought_3"}},
	}
	session, err := projections.Fold("example", []events.Event{
		{Sequence: 1, Data: started},
		{Sequence: 2, Data: &events.StepsRequested{Steps: []events.Step{{ID: "step_1", Task: events.TaskAnalyse}}}},
		{Sequence: 3, Data: drafted},
		{Sequence: 4, Data: &events.StepsRequested{Steps: []events.Step{{ID: "step_2", Task: events.TaskScore}}}},
		{Sequence: 5, Data: scored},
	})
	if err != nil {
		log.Fatal(err)
	}
	state := session.Last().Protocol.(*socratic.State)
	fmt.Println(state.Scores(), state.Best().Answer.CoreInsight)
	// Output:
	// [0.61] Send an idempotency key.
}
