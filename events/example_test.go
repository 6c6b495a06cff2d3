package events_test

import (
	"fmt"

	"github.com/ponder/ponder/events"
)

func Example() {
	const line = `{"specversion":"1.0","id":"e7","type":"ponder.run.cancelled.v1","source":"user",
		"subject":"abc","sequence":"0000000007","datacontenttype":"application/json","data":{}}`
	var e events.Event
	if err := e.UnmarshalJSON([]byte(line)); err != nil {
		panic(err)
	}
	if _, ok := e.Data.(*events.RunCancelled); ok {
		fmt.Printf("the %s cancelled a run in %s, at event %d\n", e.Source, e.Session, e.Sequence)
	}
	// Output: the user cancelled a run in abc, at event 7
}
