// Package lazy puts off work that would otherwise slow every start of the program.
// The hook starts it before each shell command, and needs almost none of that work.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles a pattern at its first call. That call panics if the pattern is malformed.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
