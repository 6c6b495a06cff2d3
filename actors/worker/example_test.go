package worker_test

import (
	"fmt"

	"github.com/ponder/ponder/actors/worker"
)

// With no models, the caller plays the roles. The example in package orchestrator starts a worker that has one.
func ExampleModels_Names() {
	fmt.Println(worker.Models{}.Names().Deep)
	// Output: host
}
