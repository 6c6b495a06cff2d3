package verify_test

import (
	"fmt"
	"log"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/verify"
)

// List the clauses that a verify run checks.
func Example() {
	started := &events.RunStarted{
		Protocol:    events.Verify,
		Input:       "Make checkout faster",
		Verify:      &events.VerifySettings{Clauses: []events.Clause{{ID: "metric", Text: "Under a second"}}},
		NewThoughts: events.NewThoughts{Thoughts: []string{"thought_1"}},
	}
	session, err := projections.Fold("example", []events.Event{{Sequence: 1, Data: started}})
	if err != nil {
		log.Fatal(err)
	}
	for _, clause := range session.Last().Protocol.(*verify.State).Settings.Clauses {
		fmt.Println(clause.ID, clause.Text)
	}
	// Output: metric Under a second
}
