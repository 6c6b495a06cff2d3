package socratic_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/socratic"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

// with adds fields to a reply.
func with(reply, fields string) string { return "{" + fields + "," + reply[1:] }

// converse starts a run of at most one refinement, and gives it replies in turn.
func converse(t *testing.T, replies ...string) *testkit.Table {
	table := testkit.NewTable(t)
	settings := socratic.Defaults()
	settings.MaxRounds = 1
	started := events.RunStarted{Protocol: events.Socratic, Input: "Q", Socratic: &settings, Lookups: 5}
	table.Do(rules.Start{RunStarted: started})
	for _, reply := range replies {
		table.Do(rules.Submit{Step: table.Last().Open()[0].ID, Reply: reply})
	}
	if _, err := rules.Audit(table.ID, table.Events); err != nil {
		t.Error(err)
	}
	return table
}

func TestEvidenceAndProbability(t *testing.T) {
	answer := with(testkit.Answer("x"), `"probability":0.8`)
	good := with(testkit.Assessment("x", .9), `"probability":0.4`)
	weak := testkit.Assessment("x", .5)
	withCheck := with(good, `"check":"run it"`)
	byFile := with(good, `"contradicted_by":"no fsync","excerpts":[{"path":"a.go","text":"// no fsync here"}]`)
	const refuted = `{"ran":true,"output":"FAIL","refutes":true}`
	for _, c := range []struct {
		name           string
		replies        []string
		result, report string
	}{
		{"the mean of two", []string{answer, good}, "quality_satisfied 0 0.6", "What would settle it: follow-up x?"},
		{"the defect is a limit", []string{answer, good}, "quality_satisfied 0 0.6", "- The critic: critique x"},
		{"no estimate is made up", []string{testkit.Answer("x"), testkit.Assessment("x", .9)},
			"quality_satisfied 0 null", "Quality: 0.90"},
		{"a check is declined", []string{answer, withCheck, `{"ran":false,"refutes":true}`},
			"quality_satisfied 0 0.6", "only argued"},
		{"a check holds", []string{answer, withCheck, `{"ran":true,"output":"ok","refutes":false}`},
			"quality_satisfied 0 0.6", "run it → “ok”: the host ran it, and the answer held"},
		{"a check has no verdict", []string{answer, withCheck, `{"ran":true,"output":"4"}`},
			"quality_satisfied 0 0.6", "run it → “4”: the host ran it, but the output was not judged"},
		{"a null is no verdict", []string{answer, withCheck, `{"ran":true,"output":"4","refutes":null}`},
			"quality_satisfied 0 0.6", "not judged"},
		{"a check with no verdict settles nothing", []string{answer, withCheck, `{"ran":true,"output":"4"}`},
			"quality_satisfied 0 0.6", "What would settle it: run it"},
		{"a check refutes the best score", []string{answer, withCheck, refuted, answer, weak},
			"max_rounds 1 0.8", "refutes the answer (about the answer of round 0)"},
		{"a file contradicts it", []string{answer, byFile, answer, weak}, "max_rounds 1 0.8", "“no fsync”"},
		{"every answer is wrong", []string{answer, byFile, answer, byFile}, "max_rounds 1 0", "Do not rely on it"},
	} {
		r := converse(t, c.replies...).Last()
		result := r.Result.Socratic
		final := result.FinalAnswer
		got := fmt.Sprint(result.TerminationReason, " ", final.Round, " ", testkit.JSON(final.Probability))
		if report := r.Report(""); got != c.result || !strings.Contains(report, c.report) {
			t.Errorf("%s: %s\n%s", c.name, got, report)
		}
	}
}

func TestTheThinkerSeesWhatRefutedIt(t *testing.T) {
	table := converse(t, with(testkit.Answer("x"), `"probability":0.83`),
		with(testkit.Assessment("x", .9), `"check":"run it"`), `{"ran":true,"output":"FAIL: 3 != 4","refutes":true}`)
	prompt := rules.Offer(table.Session, table.Last().Open()[0]).Prompt
	if testkit.Between(prompt, "check_output") != "FAIL: 3 != 4" || strings.Contains(prompt, "0.83") {
		t.Error(prompt)
	}
}

func TestAContradictionMustQuoteItsEvidence(t *testing.T) {
	table := converse(t, testkit.Answer("x"))
	reply := with(testkit.Assessment("x", .9), `"contradicted_by":"I say"`)
	err := table.Try(rules.Submit{Step: "step_2", Reply: reply})
	if !strings.Contains(fmt.Sprint(err), "copy a phrase exactly") {
		t.Error(err)
	}
}
