package mcpserver_test

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// TestGraphTools runs the scenarios in testdata/graph.txtar. The top of that file explains its format.
func TestGraphTools(t *testing.T) {
	for _, scenario := range testkit.Must(txtar.ParseFile("testdata/graph.txtar")).Files {
		t.Run(scenario.Name, func(t *testing.T) {
			h := connect(t, testConfig{})
			for line := range strings.Lines(strings.TrimSpace(string(scenario.Data))) {
				if strings.HasPrefix(line, "#") {
					continue
				}
				call, wants, _ := strings.Cut(line, " => ")
				tool, arguments, _ := strings.Cut(call, " ")
				reply := h.Call(tool, arguments)
				for want := range strings.FieldsSeq(wants) {
					path, value, _ := strings.Cut(want, "=")
					if reply.Get(path).String() != value || reply.Get("session").Str == "" {
						t.Errorf("%s\nwant %s in %s", call, want, reply.Raw)
					}
				}
			}
		})
	}
}
