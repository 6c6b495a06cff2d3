package graph_test

import (
	"fmt"

	"github.com/ponder/ponder/actors/graph"
	"github.com/ponder/ponder/projections"
)

func Example() {
	var session projections.Session
	added, _ := graph.Add(&session.Graph, graph.Think{Content: "It is the cache"})
	fmt.Println(added.Thoughts[0].ID, added.Thoughts[0].Type, added.Thoughts[0].Confidence)
	// Output:
	// thought_1 analysis 0.50
}
