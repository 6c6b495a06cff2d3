package hook

import (
	"fmt"
	"testing"

	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/store"
)

func TestAClauseIsFoundOnAnyPageOfTheCache(t *testing.T) {
	c := newChat(t, "claude-code")
	write := func(i int, rule string) {
		name := fmt.Sprintf("docs/decisions/%04d-a.md", i)
		c.Write(name, fmt.Sprintf("## Clauses\n- %s\n  - Applies to: p%d/\n", rule, i))
	}
	for i := range 250 {
		write(i, "An old rule.")
	}
	c.want(c.beforeEditOf("main.go"))
	c.want(c.beforeEditOf("p0/a.go"), "0000/C1")
	c.want(c.beforeEditOf("p249/a.go"), "0249/C1")

	// A page that is missing or out of date is made again.
	page := pageName(contract.Project{Root: c.Dir}, 1)
	testkit.Must(0, c.hook.Spool.Remove(page, store.Lasting))
	c.want(c.beforeEditOf("p100/a.go"), "0100/C1")
	testkit.Must(0, c.hook.Spool.Write(page, store.Lasting, clausePage{Stamp: "earlier"}))
	c.want(c.beforeEditOf("p101/a.go"), "0101/C1")
	write(102, "A rule that was edited in place.")
	c.want(c.beforeEditOf("p102/a.go"), "edited in place")
}
