package broker

import "testing"

// OnEraseStep has a function called between the steps of an erasure, until the test ends.
func OnEraseStep(t *testing.T, step func()) {
	afterEraseStep = step
	t.Cleanup(func() { afterEraseStep = func() {} })
}
