package picture

import (
	"math"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/think"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/projections"
)

func TestNoEdgePassesBehindACard(t *testing.T) {
	session := testkit.Must(projections.Fold("demo", testkit.Recorded("../../demo/recording.jsonl")))
	boxes, rows, _, _ := arrange(session.Graph.Nodes)
	crossings := 0
	for n, from := range boxes {
		for i, to := range n.Out {
			points := route(from, boxes[to.Node], rows, float64(i))
			for _, p := range points[1 : len(points)-1] {
				crossings++
				for _, card := range boxes {
					if math.Abs(p.x-card.x) <= boxWidth/2 && p.y >= card.y && p.y <= card.y+boxHeight {
						t.Errorf("the edge from %s to %s passes behind %s", n.ID, to.Node.ID, card.ID)
					}
				}
			}
		}
	}
	if crossings == 0 {
		t.Error("no edge crosses a row, so this shows nothing")
	}
}

func TestADecisionSaysWhatWasDecided(t *testing.T) {
	table := testkit.NewTable(t)
	for _, started := range []events.RunStarted{
		{Protocol: events.Think, Input: "Do S0a", Think: new(think.Defaults())},
		{Protocol: events.Unstuck, Input: "P", Unstuck: &events.UnstuckSettings{}},
	} {
		table.Do(rules.Start{RunStarted: started})
		table.Play(testkit.Scoring())
		table.Do(rules.Answer{Question: "question_1", Option: "approve"})
		table.Play(testkit.Scoring())
	}
	table.Do(rules.Choose{Persona: "hacker"})
	table.Do(rules.Choose{Persona: "architect"})
	svg := SVG(&table.Graph, Options{})
	for words, want := range map[string]int{">Approve · “S0a”<": 1, ">replaced choice": 1, ">decision": 2} {
		if got := strings.Count(svg, words); got != want {
			t.Errorf("%s is there %d times", words, got)
		}
	}
}
