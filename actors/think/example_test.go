package think_test

import (
	"fmt"

	"github.com/ponder/ponder/actors/think"
	"github.com/ponder/ponder/events"
)

func ExampleDefaults() {
	settings := think.Defaults()
	fmt.Println(settings.MaxQuestions, settings.PhaseQuestions[events.PhaseScope])
	// Output: 8 3
}
