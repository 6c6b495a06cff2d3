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
	settings := &events.VerifySettings{Clauses: clauses, Change: change}
	started := events.RunStarted{Protocol: events.Verify, Input: "R", Verify: settings, Lookups: 5}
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

func TestCodeChecksProtectedPathsWhateverTheModelSays(t *testing.T) {
	for _, c := range []struct {
		pattern, changed string
		broken           bool
	}{
		{"go.mod", "go.mod", true},
		{"go.mod", "tools/go.mod", true},
		{"/go.mod", "tools/go.mod", false},
		{"./api/", "api/v1/a.go", true},
		{`api\v1`, "api/v1/a.go", true},
		{"api", "apiary/a.go", false},
		{"*.sql", "db/a.sql", true},
		{"db/*.sql", "db/a.go", false},
		{"pages/[id].tsx", "pages/[id].tsx", true},
		{"문서/", "문서/가.md", true},
	} {
		table := testkit.NewTable(t)
		start(table, c.pattern, events.Change{Parts: []string{"fine"}, Paths: []string{c.changed}})
		if got := verdicts(table); strings.HasSuffix(got, "broken") != c.broken {
			t.Errorf("%s changed, and %s is protected: %s", c.changed, c.pattern, got)
		}
	}
}

func TestAReviewIsChecked(t *testing.T) {
	const boundary = `{"id":"boundary","verdict":"met"}`
	d1 := func(verdict, evidence string) string {
		return fmt.Sprintf(`"clauses":[{"id":"d1","verdict":%q,"evidence":%q},%s]`, verdict, evidence, boundary)
	}
	for reply, want := range map[string]string{
		d1("met", "for range 2 {\n\tcall()\n}"):   "",
		d1("met", "for range 2 … call()"):         "",
		d1("broken", "no retry at all"):           "",
		d1("met", "for range 3"):                  "copied exactly",
		d1("met", ""):                             "copied exactly",
		d1("met", "e"):                            "copied exactly",
		d1("met", "}"):                            "copied exactly",
		d1("met", "Retry twice"):                  "copied exactly",
		d1("fine", ""):                            "one of met, broken, unknown",
		`"clauses":[` + boundary + `]`:            "no verdict on D1",
		`"clauses":[{"id":"D7","verdict":"met"}]`: "the clauses are D1, boundary",
		d1("met", "tries = 2") + `,"excerpts":[{"path":"a.go","text":"const tries = 2"}]`: "",
	} {
		table := testkit.NewTable(t)
		start(table, "", events.Change{Parts: []string{"+for range 2 {\n+\tcall()\n+}"}})
		err := table.Try(rules.Submit{Step: "step_1", Reply: "{" + reply + "}"})
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", reply, err, want)
		}
		if report := table.Last().Report(""); strings.Contains(report, "no retry at all") {
			t.Errorf("words that are not in the change are quoted:\n%s", report)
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
