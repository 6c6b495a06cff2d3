package unstuck_test

import (
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

func debateOn(table *testkit.Table, problem string) {
	settings := &events.UnstuckSettings{FailedAttempts: []string{"tried for " + problem}}
	table.Do(rules.Start{RunStarted: events.RunStarted{Protocol: events.Unstuck, Input: problem, Unstuck: settings}})
}

func TestAFurtherDebateSeesTheEarlierOne(t *testing.T) {
	table := testkit.NewTable(t)
	debateOn(table, "first")
	table.Play(testkit.Scoring())
	table.Do(rules.Choose{Persona: "hacker"})
	debateOn(table, "second")
	debateOn(table, "second") // A retry joins the run.
	prompt := rules.Offer(table.Session, table.Last().Open()[0]).Prompt
	for _, want := range []string{"tried for first", "move of architect", "earlier debate.) move of hacker"} {
		if !strings.Contains(prompt, want) {
			t.Errorf("no %q in\n%s", want, prompt)
		}
	}
	if _, err := rules.Audit(table.ID, table.Events); err != nil {
		t.Error(err)
	}
}

func TestASharedDiagnosisIsSaidOnce(t *testing.T) {
	table := testkit.NewTable(t)
	debateOn(table, "p")
	for _, step := range table.Last().Open() {
		table.Do(rules.Submit{Step: step.ID, Reply: `{"probe_answers":["a","b","c"],"diagnosis":"the cache",
			"next_move":"m","differs_because":"d","test":"it passes"}`})
	}
	table.Do(rules.Submit{Step: "step_6", Reply: `{"disagreements":[],"recommended":[{"persona":"hacker","reason":"r"}],
		"agreements":[{"personas":["hacker","researcher","simplifier","architect"],"diagnosis":"the cache"}]}`})
	report := table.Last().Report("")
	if strings.Count(report, "the cache") != 2 || strings.Count(report, "How you will know: it passes") != 5 {
		t.Error(report)
	}
}
