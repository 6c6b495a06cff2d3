package graph_test

import (
	"fmt"
	"log"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/graph"
)

// A thought that contradicts another lowers the other's score.
func Example() {
	claim := events.Thought{
		ID:         "thought_1",
		Type:       events.HypothesisThought,
		Content:    "It is the cache",
		Confidence: events.One / 2,
	}
	objection := events.Thought{
		ID:         "thought_2",
		Type:       events.HypothesisThought,
		Content:    "It fails with the cache off",
		Confidence: events.One / 2,
		Parent:     claim.ID,
		Edges:      []events.Edge{{To: claim.ID, Type: events.Contradicts}},
	}
	added := &events.ThoughtsAdded{Thoughts: []events.Thought{claim, objection}}

	var g graph.Graph
	if err := g.Evolve(events.Event{Source: events.Agent, Data: added}); err != nil {
		log.Fatal(err)
	}
	for _, line := range g.Tree() {
		fmt.Println(line)
	}
	// Output:
	// thought_1 [hypothesis 0.25] It is the cache
	// thought_2 [hypothesis 0.49] It fails with the cache off (contradicts thought_1)
}
