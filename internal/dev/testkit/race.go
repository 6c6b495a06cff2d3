//go:build race

package testkit

// Race says that the race detector is on, under which long tests do less.
const Race = true
