package socratic_test

import (
	"fmt"

	"github.com/ponder/ponder/actors/socratic"
	"github.com/ponder/ponder/events"
)

func ExampleMean() {
	assessment := events.Assessment{Depth: events.One, Coherence: events.One, Humility: 50 * events.Hundredth}
	fmt.Println(socratic.Mean(assessment))
	// Output: 0.50
}
