package unstuck_test

import (
	"fmt"

	"github.com/ponder/ponder/actors/unstuck"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	projection "github.com/ponder/ponder/projections/unstuck"
)

func Example() {
	debate := projection.NewDebate(run.New(&events.RunStarted{}, 1))
	fmt.Println(len(unstuck.Debate(debate).(*events.StepsRequested).Steps), "steps open at once")
	// Output:
	// 5 steps open at once
}
