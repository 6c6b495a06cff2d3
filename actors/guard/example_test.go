package guard_test

import (
	"fmt"

	"github.com/ponder/ponder/actors/guard"
)

func Example() {
	for _, found := range guard.Check(`rm -rf build && sudo sh -c 'git stash clear'`, guard.Options{}) {
		fmt.Printf("%s: %s\n", found.Command, found.Reason)
	}
	// Output: git stash clear: This deletes stashed changes.
}
