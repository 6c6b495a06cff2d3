package graph_test

import (
	"runtime/debug"
	"strings"
	"testing"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/projections/graph"
)

// chain returns a graph in which each thought has an edge to the one before it.
func chain(via events.EdgeType, contents ...string) *graph.Graph {
	added := &events.ThoughtsAdded{}
	for i, content := range contents {
		thought := events.Thought{
			ID:         events.ThoughtID(i + 1),
			Type:       events.HypothesisThought,
			Content:    content,
			Confidence: events.One / 2,
		}
		if i > 0 {
			thought.Parent = events.ThoughtID(i)
			thought.Edges = []events.Edge{{To: thought.Parent, Type: via}}
		}
		added.Thoughts = append(added.Thoughts, thought)
	}
	g := &graph.Graph{}
	return testkit.Must(g, g.Evolve(events.Event{Source: events.Agent, Data: added}))
}

func TestNoQueryRecursesOnDepth(t *testing.T) {
	const depth = 20_000
	contents := strings.Fields(strings.Repeat("deeper ", depth))
	g := chain(events.Supports, contents...)
	duplicates := chain(events.DerivesFrom, contents...)
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10)) // too small for one stack frame per level
	for name, n := range map[string]int{
		"tree":      len(g.Tree()),
		"best path": len(g.Score().BestPath()),
		"path":      len(graph.Path(g.Nodes[0], g.Newest())),
		"why":       len(g.Why(g.Newest()).Evidence) + 2,
		"prunings":  len(duplicates.Prunings()) + 1,
		"stats":     g.Stats().MaxDepth + 1,
	} {
		if n != depth {
			t.Errorf("%s: %d, want %d", name, n, depth)
		}
	}
}

func TestTextStaysTextInDiagrams(t *testing.T) {
	g := chain(events.Supports, "a\"]; click x <b>\n%%{init}%% \\ \x1b", "한글")
	mermaid := g.Mermaid()
	hasSyntax := strings.ContainsAny(mermaid, "%{\\\x1b") || strings.Contains(mermaid, "<b>")
	if strings.Count(mermaid, `"`) != 6 || hasSyntax || !strings.Contains(mermaid, "한글") {
		t.Error(mermaid)
	}
	if got := g.DOT(); !strings.Contains(got, `\na\"]; click x <b> %%{init}%% \\ ␛"];`) {
		t.Error(got)
	}
}

func TestWhatRuledOutARivalIsEvidence(t *testing.T) {
	g := &graph.Graph{}
	add := func(kind events.ThoughtType, via events.EdgeType) *graph.Node {
		thought := events.Thought{ID: events.ThoughtID(len(g.Nodes) + 1), Type: kind, Confidence: 90 * events.Hundredth}
		if parent := g.Newest(); parent != nil {
			thought.Parent = parent.ID
			thought.Edges = []events.Edge{{To: parent.ID, Type: via}}
		}
		added := &events.ThoughtsAdded{Thoughts: []events.Thought{thought}}
		testkit.Must(0, g.Evolve(events.Event{Source: events.Agent, Data: added}))
		return g.Newest()
	}
	hypothesis := add(events.HypothesisThought, "")
	add(events.EvidenceThought, events.Contradicts)
	conclusion := add(events.ConclusionThought, events.DerivesFrom)
	if why := g.Why(conclusion); len(why.Evidence) != 1 || len(why.Objections)+len(why.Reasoning) != 0 {
		t.Errorf("%+v", why)
	}
	if why := g.Why(hypothesis); len(why.Objections) != 1 || why.Objections[0].Answered {
		t.Errorf("%+v", why)
	}
}
