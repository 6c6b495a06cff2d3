package projections_test

import (
	"encoding/json"
	"fmt"
	"log"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
)

// export is a short session in the format of `ponder export`, which writes each event on one line.
const export = `
{"specversion": "1.0", "id": "A", "type": "ponder.run.started.v1", "source": "user",
 "subject": "example", "sequence": "0000000001", "datacontenttype": "application/json",
 "data": {"run": 1, "protocol": "think", "input": "Drop the orders table", "think": {}, "thoughts": ["thought_1"]}}
{"specversion": "1.0", "id": "B", "type": "ponder.run.cancelled.v1", "source": "user",
 "subject": "example", "sequence": "0000000002", "datacontenttype": "application/json",
 "data": {}}
`

// Fold the output of `ponder export` into a session. Events from package eventlog fold in the same way.
func Example() {
	session := &projections.Session{ID: "example"}
	decoder := json.NewDecoder(strings.NewReader(export))
	for decoder.More() {
		var e events.Event
		if err := decoder.Decode(&e); err != nil {
			log.Fatal(err)
		}
		if err := session.Evolve(e); err != nil {
			log.Fatal(err)
		}
		fmt.Println(session.Last().Started.Protocol, session.Status())
	}
	// Output:
	// think running
	// think cancelled
}
