package graph_test

import (
	"fmt"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/testkit"
	"github.com/ponder/ponder/projections/graph"
)

// chain returns a graph in which each thought bears on the one before.
func chain(via events.EdgeType, contents ...string) *graph.Graph {
	added := &events.ThoughtsAdded{}
	for i, content := range contents {
		thought := events.Thought{ID: events.ThoughtID(i + 1), Type: events.HypothesisThought, Content: content, Confidence: events.One / 2}
		if i > 0 {
			thought.Parent, thought.Edges = events.ThoughtID(i), []events.Edge{{To: events.ThoughtID(i), Type: via}}
		}
		added.Thoughts = append(added.Thoughts, thought)
	}
	g := &graph.Graph{}
	return testkit.Must(g, g.Evolve(events.Event{Source: events.Agent, Data: added}))
}

func Example() {
	fmt.Println(strings.Join(chain(events.Contradicts, "It is the cache", "It fails with the cache off").Tree(), "\n"))
	// Output:
	// thought_1 [hypothesis 0.25] It is the cache
	// thought_2 [hypothesis 0.49] It fails with the cache off (contradicts thought_1)
}

func TestNoQueryRecursesOnDepth(t *testing.T) {
	const depth = 20_000
	contents := strings.Fields(strings.Repeat("deeper ", depth))
	g, twins := chain(events.Supports, contents...), chain(events.DerivesFrom, contents...)
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10)) // too little for a frame a level
	for name, n := range map[string]int{
		"tree": len(g.Tree()), "best path": len(g.Score().BestPath()), "path": len(graph.Path(g.Nodes[0], g.Newest())),
		"why": len(g.Why(g.Newest()).Evidence) + 2, "prunings": len(twins.Prunings()) + 1, "stats": g.Stats().MaxDepth + 1,
	} {
		if n != depth {
			t.Errorf("%s: %d, want %d", name, n, depth)
		}
	}
}

func TestTextStaysTextInDiagrams(t *testing.T) {
	g := chain(events.Supports, "a\"]; click x <b>\n%%{init}%% \\ \x1b", "한글")
	if got := g.Mermaid(); strings.Count(got, `"`) != 6 || strings.ContainsAny(got, "%{\\\x1b") || strings.Contains(got, "<b>") || !strings.Contains(got, "한글") {
		t.Error(got)
	}
	if got := g.DOT(); !strings.Contains(got, `\na\"]; click x <b> %%{init}%% \\ ␛"];`) {
		t.Error(got)
	}
}
