package sessions_test

import (
	"fmt"
	"log"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/sessions"
)

// Summarise a session, and test whether a search finds it.
func Example() {
	session, err := projections.Fold("example", []events.Event{
		{Sequence: 1, Data: &events.SessionOpened{Problem: "Where should the idempotency key live?"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	entry := sessions.Of(session)
	fmt.Println(entry.Status, entry.Title)
	fmt.Println(sessions.Filter{Search: "IDEMPOTENCY key"}.Passes(session))
	// Output:
	// idle Where should the idempotency key live?
	// true
}
