package testkit

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check tests a property on a fixed seed, so that every run tries the same cases. -rapid.seed=N tries others.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		Must(0, seed.Set("1"))
	}
	rapid.Check(t, property)
}
