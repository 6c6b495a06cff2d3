package think_test

import (
	"fmt"
	"log"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
)

// List the signals that a scan found in a request.
func Example() {
	started := &events.RunStarted{
		Protocol:    events.Think,
		Input:       "Make checkout faster",
		Think:       &events.ThinkSettings{},
		NewThoughts: events.NewThoughts{Thoughts: []string{"thought_1"}},
	}
	requested := &events.StepsRequested{Steps: []events.Step{{ID: "step_1", Task: events.TaskScan}}}
	imprecise := events.Signal{ID: "S1b", Evidence: "faster", Options: []events.Choice{{Label: "Under a second"}}}
	scanned := &events.RequestScanned{
		Receipt:     events.Receipt{Step: "step_1"},
		Scan:        events.Scan{Signals: []events.Signal{imprecise}},
		NewThoughts: events.NewThoughts{Thoughts: []string{"thought_2"}},
	}
	session, err := projections.Fold("example", []events.Event{
		{Sequence: 1, Data: started},
		{Sequence: 2, Data: requested},
		{Sequence: 3, Data: scanned},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, signal := range session.Thinks()[0].Signals {
		fmt.Printf("%s: %s\n", think.SignalName(signal.ID, text.Voice(events.English)), signal.Evidence)
	}
	// Output:
	// S1b imprecise: faster
}
