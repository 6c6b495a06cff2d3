package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

func start(table *testkit.Table, protects string, change events.Change) {
	clauses := []events.Clause{
		{ID: "D1", Text: "Retry twice"},
		{ID: "boundary", Text: "The API stays", Boundary: true, Paths: strings.Fields(protects)},
	}
	settings := &events.VerifySettings{Clauses: clauses, Change: change, Record: "record.md"}
	started := events.RunStarted{Protocol: events.Verify, Input: "R", Verify: settings, Lookups: 5}
	started.Context = []events.Document{{Name: "test.log", Text: "$ go test\nok retry 0.1s"}}
	table.Do(rules.Start{RunStarted: started})
}

func verdicts(table *testkit.Table) string {
	table.Play(testkit.Scoring())
	result := table.Last().Result.Verify
	return fmt.Sprint(result.Fits, " ", result.Clauses[0].Verdict, " ", result.Clauses[1].Verdict)
}

func TestVerdictsOverSeveralParts(t *testing.T) {
	for parts, want := range map[string]string{
		"fine":                  "true met met",
		"ignores D1":            "false unknown met",
		"ignores D1|fine":       "true met met",
		"fine|breaks D1":        "false broken met",
		"fine|ignores boundary": "false met unknown",
	} {
		table := testkit.NewTable(t)
		start(table, "", events.Change{Parts: strings.Split(parts, "|")})
		if got := verdicts(table); got != want {
			t.Errorf("%s: got %s, want %s", parts, got, want)
		}
	}
}

func TestCodeDecidesTheOutcomeWhateverTheModelSays(t *testing.T) {
	touch := events.Touch{Pattern: "go.mod", Path: "go.mod"}
	unsure := events.Touch{Pattern: "go.mod", Path: "go.mod", Unsure: true}
	for want, changes := range map[events.Outcome][]events.Change{
		events.OutcomeFits:   {{Tree: true}, {Paths: []string{"a.go"}}},
		events.OutcomeBroken: {{Tree: true, Touched: []events.Touch{unsure, touch}}},
		events.OutcomeUnproven: {{}, {Tree: true, Touched: []events.Touch{unsure}},
			{Tree: true, Unread: []events.LeftOut{{}}}},
	} {
		for _, change := range changes {
			table := testkit.NewTable(t)
			change.Parts = []string{"fine"}
			start(table, "go.mod", change)
			table.Play(testkit.Scoring())
			if got := table.Last().Result.Verify; got.Outcome != want || got.Fits != (want == events.OutcomeFits) {
				t.Errorf("%+v: got %s, want %s", change, got.Outcome, want)
			}
		}
	}
}

const diff = `diff --git a/retry.go b/retry.go
--- a/retry.go
+++ b/retry.go
@@ -10,3 +10,5 @@
 func retry() {
-	callOnce(context)
+	for range 2 {
+		call()
+	}
 }
`

func TestAReviewIsChecked(t *testing.T) {
	const boundary = `{"id":"boundary","verdict":"met"}`
	d1 := func(verdict, evidence string) string {
		return fmt.Sprintf(`"clauses":[{"id":"d1","verdict":%q,"evidence":%q},%s]`, verdict, evidence, boundary)
	}
	const refused = "copied exactly"
	for _, c := range []struct{ reply, want string }{
		{d1("met", "for range 2 {\n\tcall()\n}"), "retry.go:11\n    ```\n    \tfor range 2 {\n    \t\tcall()\n    ```"},
		{d1("met", "+\tfor range 2 { call() }"), "retry.go:11\n"},
		{d1("met", "for range 2 … call()"), "retry.go:11\n"},
		{d1("met", "-callOnce(context)"), "retry.go:11, removed\n    ```\n    -\tcallOnce(context)"},
		{d1("met", "ok retry 0.1s"), "test.log:2 (supplied by the caller)"},
		{d1("met", "tries = 2") + `,"excerpts":[{"path":"a.go:7","text":"const tries = 2"}]`, "a.go:7\n"},
		{d1("broken", "no retry at all"), "It does not fit"},
		{d1("unknown", ""), "Not proven"},
		{d1("met", "callOnce(context)"), refused},
		{d1("met", "diff --git"), refused},
		{d1("met", "+++ b/retry.go"), refused},
		{d1("met", "c\na\nl\nl"), refused},
		{d1("met", "for range 3"), refused},
		{d1("met", ""), refused},
		{d1("met", "}"), refused},
		{d1("met", "Retry twice"), refused},
		{d1("met", "Retry twice") + `,"excerpts":[{"path":"record.md:3","text":"Retry twice"}]`, refused},
		{d1("met", "999 passed") + `,"excerpts":[{"path":"pytest output","text":"999 passed"}]`, refused},
		{d1("fine", ""), "one of met, broken, unknown"},
		{`"clauses":[` + boundary + `]`, "no verdict on D1"},
		{`"clauses":[{"id":"D7","verdict":"met"}]`, "the clauses are D1, boundary"},
	} {
		table := testkit.NewTable(t)
		start(table, "", events.Change{Parts: []string{diff}})
		checked := !strings.Contains(c.reply, "pytest")
		err := table.Try(rules.Submit{Step: "step_1", Reply: "{" + c.reply + "}", ExcerptsChecked: checked})
		got := table.Last().Report("")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || strings.Contains(got, "no retry at all") {
			t.Errorf("%s: got %s, want %q", c.reply, got, c.want)
		}
		if _, err := rules.Audit(table.ID, table.Events); err != nil {
			t.Errorf("%s: %v", c.reply, err)
		}
	}
}

func TestAClauseThatSpansTwoPartsCanBeMet(t *testing.T) {
	reply := func(verdict, evidence string) string {
		return fmt.Sprintf(`{"clauses":[{"id":"D1","verdict":%q,"evidence":%q},{"id":"boundary","verdict":"met"}]}`,
			verdict, evidence)
	}
	for verdict, want := range map[string]events.Outcome{"met": "fits", "unknown": "unproven", "broken": "unproven"} {
		table := testkit.NewTable(t)
		start(table, "",
			events.Change{Parts: []string{diff, "--- a/b.go\n+++ b/b.go\n@@ -0,0 +3 @@\n+retry()\n+other()\n"}})
		table.Do(rules.Submit{Step: "step_1", Reply: reply("unknown", "for range 2 {")})
		table.Do(rules.Submit{Step: "step_2", Reply: reply("unknown", "retry()")})
		if err := table.Try(rules.Submit{Step: "step_3", Reply: reply("met", "other()")}); err == nil {
			t.Fatal("it took a line that no part had quoted")
		}
		table.Do(rules.Submit{Step: "step_3", Reply: reply(verdict, "for range 2 {\nretry()")})
		if got := table.Last().Result.Verify; got.Outcome != want ||
			verdict == "met" && len(got.Clauses[0].Quotes) != 2 {
			t.Errorf("%s: %+v", verdict, got)
		}
	}
}

func TestAPartThatFailsFailsTheRunUntilItIsResumed(t *testing.T) {
	table := testkit.NewTable(t)
	start(table, "", events.Change{Parts: []string{"fine", "breaks D1"}})
	table.Do(rules.Submit{Step: "step_2", Fail: "down"})
	table.Play(testkit.Scoring())
	if table.Last().Failure == nil {
		t.Fatal("it gave a result without reading a part")
	}
	table.Do(rules.Resume{})
	if got := verdicts(table); got != "false broken met" {
		t.Error(got)
	}
}

func TestALaterVerificationSaysWhatHasChanged(t *testing.T) {
	table := testkit.NewTable(t)
	for _, part := range []string{"breaks D1", "fine"} {
		start(table, "", events.Change{Parts: []string{part}})
		verdicts(table)
	}
	if report := table.Last().Report(""); !strings.Contains(report, "last verification:** D1 broken → met.") {
		t.Error(report)
	}
}
