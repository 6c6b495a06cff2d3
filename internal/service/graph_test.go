package service_test

import (
	"errors"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/schema"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
)

var randomEdit = rapid.Custom(func(t *rapid.T) rules.Command {
	id := func(label string) string { return events.ThoughtID(rapid.IntRange(1, 8).Draw(t, label)) }
	var think rules.Think
	var prune rules.Prune
	switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); kind {
	case 4:
		action := rapid.SampledFrom(prune.Action.Values()).Draw(t, "action")
		request := fmt.Appendf(nil, `{"action":%q,"nodeId":%q}`, action, id("node"))
		testkit.Must(0, schema.Decode(request, &prune.Prune))
		return prune
	case 5:
		return rules.Switch{}
	default:
		confidence := rapid.Float64Range(0, 1).Draw(t, "confidence")
		payloads := []string{
			`"content":"the same words again"`,
			`"dialectic":{"thesis":"a","antithesis":"b","synthesis":"c"}`,
			`"parallel":[{"content":"a"},{"content":"b"}]`,
			fmt.Sprintf(`"content":"x","parentId":%q,"edgeTo":{"targetId":%q,"type":%q}`,
				id("parent"), id("target"), rapid.SampledFrom(events.EdgeType("").Values()).Draw(t, "edge")),
		}
		request := fmt.Appendf(nil, `{"confidence":%v,%s}`, confidence, payloads[kind])
		testkit.Must(0, schema.Decode(request, &think.Think))
		return think
	}
})

// snapshot returns every view of a session's graph as one string, so that two graphs can be compared.
func snapshot(state *projections.Session) string {
	g := &state.Graph
	if g.Newest() != nil {
		g.Why(g.Conclusion())
	}
	return testkit.JSON([]any{
		g.Document(), g.Tree(), g.Reflect(), g.Stats(), g.Prunings(), g.Detours(), len(g.Score().BestPath()),
	})
}

func TestAGraphRebuiltFromTheLogEqualsTheLiveOne(t *testing.T) {
	n := open(t, t.TempDir(), nil)
	testkit.Check(t, func(r *rapid.T) {
		session := service.NewID()
		live := ""
		edits := rapid.SliceOfN(randomEdit, 1, 25).Draw(r, "edits")
		for _, command := range append([]rules.Command{rules.Open{}}, edits...) {
			err := n.Edit(t.Context(), session, command, func(state *projections.Session, _ events.Payload) {
				live = snapshot(state)
			})
			if err != nil && !errors.Is(err, actors.ErrNotFound) {
				r.Fatal(err)
			}
		}
		if rebuilt := snapshot(testkit.Must(projections.Fold(session, n.events(session)))); rebuilt != live {
			r.Fatalf("rebuilt: %s\nlive: %s", rebuilt, live)
		}
	})
}
