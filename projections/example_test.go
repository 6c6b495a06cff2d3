package projections_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
)

// Folding the output of `ponder export`. Events from package eventlog fold in the same way.
func Example() {
	export, err := os.ReadFile("../internal/demo/recording.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	session := &projections.Session{ID: "demo"}
	for line := range bytes.Lines(export) {
		var e events.Event
		if err := e.UnmarshalJSON(line); err != nil {
			log.Fatal(err)
		}
		if err := session.Evolve(e); err != nil {
			log.Fatal(err)
		}
	}
	for _, run := range session.Runs {
		fmt.Println(run.Started.Protocol, run.Status())
	}
	// Output:
	// think completed
	// socratic completed
	// unstuck completed
}
