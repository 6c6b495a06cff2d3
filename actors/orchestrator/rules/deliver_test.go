package rules_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/think"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

// deliverScan gives a worker's reply to the scan of a run, and returns the event that it became.
func deliverScan(t *testing.T, lookups int, done events.WorkDone) events.Payload {
	table := testkit.NewTable(t)
	started := events.RunStarted{Protocol: events.Think, Input: "Do it", Lookups: lookups}
	started.Think = new(think.Defaults())
	table.Do(rules.Start{RunStarted: started})
	done.Step = "step_1"
	done.Attempt = 1
	table.Do(rules.Deliver{Role: events.Questioner, Done: done})
	return table.Event(3).Data
}

func TestAWorkersFailureIsBounded(t *testing.T) {
	done := events.WorkDone{Failure: &events.Failure{Kind: "made up", Reason: strings.Repeat("가", 1<<20)}}
	done.Model = strings.Repeat("m", 1<<20)
	failed := deliverScan(t, 0, done).(*events.StepFailed)
	if size := len(testkit.JSON(failed)); size > 5000 || failed.Kind != events.FailureProvider {
		t.Errorf("%d bytes, of the kind %.20s", size, failed.Kind)
	}
}

func TestAWorkerGivesNoMoreExcerptsThanItHadLookups(t *testing.T) {
	done := events.WorkDone{Reply: json.RawMessage(`{"execution_intent":true,"signals":[]}`)}
	done.Looked = events.Looked{Lookups: 1, Excerpts: []events.Excerpt{{Path: "a.go", Text: "package a"}}}
	for lookups, want := range []string{"step.failed", "request.scanned"} {
		if got := events.ShortName(deliverScan(t, lookups, done).EventType()); got != want {
			t.Errorf("with %d look-ups it became %s", lookups, got)
		}
	}
}

func TestARulesVersionThatNeverExistedIsAFault(t *testing.T) {
	for _, version := range []int{0, -1} {
		table := testkit.NewTable(t)
		table.Do(rules.Start{RunStarted: events.RunStarted{
			Protocol: events.Think, Input: "Do it", Think: new(think.Defaults()),
		}})
		table.Event(1).Data.(*events.RunStarted).Rules = version
		if _, err := rules.Audit(table.ID, table.Events); err == nil || !strings.Contains(err.Error(), "never been") {
			t.Errorf("version %d: %v", version, err)
		}
	}
}
