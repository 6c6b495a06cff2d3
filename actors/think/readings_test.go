package think_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

const (
	twoWay        = "Return the larger or smaller number, fast: pick(3, 4) is 4"
	largerAssumed = "“larger or smaller” → the larger"
)

var larger = events.Reading{Evidence: "larger or smaller", Means: "the larger"}

// scanWith returns the reply to the open scan: these readings, and a signal about some words unless they are empty.
func scanWith(table *testkit.Table, words string, readings ...events.Reading) rules.Submit {
	scan := events.Scan{ExecutionIntent: true, Signals: []events.Signal{}, Readings: readings}
	if words != "" {
		scan.Signals = append(scan.Signals, events.Signal{
			ID: "S1a", Evidence: words, Confidence: events.One, Stakes: events.StakesMedium, Question: "Which?",
			Options: []events.Choice{{Label: "this"}, {Label: "that"}},
		})
	}
	return rules.Submit{Step: table.Last().Open()[0].ID, Reply: testkit.JSON(scan)}
}

// wantAssumed plays the run to its end, audits it, and compares the assumptions in its result.
func wantAssumed(t *testing.T, table *testkit.Table, want ...string) {
	t.Helper()
	table.Play(testkit.Scoring())
	var got []string
	for _, decision := range table.Last().Result.Think.Decisions {
		if decision.By == events.ByAssumption {
			got = append(got, decision.Answer)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("assumed %q, want %q", got, want)
	}
	if _, err := rules.Audit(table.ID, table.Events); err != nil {
		t.Error(err)
	}
}

func TestAReadingIsStatedAfterOneCallAndNoQuestion(t *testing.T) {
	for _, flags := range []flags{nil, dry, oneByOne} {
		table := testkit.NewTable(t)
		table.Do(start(twoWay, flags))
		table.Do(scanWith(table, "", larger, larger))
		wantAssumed(t, table, largerAssumed)
		r := table.Last()
		if len(r.Steps) != 1 || len(r.Questions) != 0 || len(r.Result.Think.Clauses) != 0 {
			t.Errorf("%d steps, %d questions, clauses %v", len(r.Steps), len(r.Questions), r.Result.Think.Clauses)
		}
		if top, _, _ := strings.Cut(r.Report(""), "\n---"); !strings.Contains(top, largerAssumed+" *(assumed)*") {
			t.Error(top)
		}
	}
}

func TestAReadingMustQuoteItsWords(t *testing.T) {
	table := testkit.NewTable(t)
	table.Do(start("Return the sum", nil))
	if err := table.Try(scanWith(table, "", larger)); !strings.Contains(fmt.Sprint(err), "readings[0].evidence") {
		t.Error(err)
	}
}

func TestOnlyAnAnswerAboutTheSameWordsReplacesAReading(t *testing.T) {
	for _, c := range []struct {
		words, option string
		want          []string
	}{
		{"fast", "a", []string{largerAssumed, "an assumption"}},
		{"Larger or smaller", "b", []string{"an assumption"}},
		{"larger or smaller", "skip", []string{largerAssumed, "an assumption"}},
	} {
		table := testkit.NewTable(t)
		table.Do(start(twoWay, nil))
		table.Do(scanWith(table, c.words, larger))
		table.Do(rules.Answer{Question: "question_1", Option: c.option})
		wantAssumed(t, table, c.want...)
	}
}

func TestALaterScanSeesTheReadingsAndReplacesThem(t *testing.T) {
	table := testkit.NewTable(t)
	table.Do(start(twoWay, nil))
	table.Do(scanWith(table, "fast", larger))
	table.Do(rules.Answer{Question: "question_1", Text: "Any speed, but my example is wrong"})
	prompt := rules.Offer(table.Session, table.Last().Open()[0]).Prompt
	if testkit.Between(prompt, "reading_already_assumed") != largerAssumed {
		t.Error(prompt)
	}
	// The scripted thinker assumes the same words, and they must be listed only once.
	table.Do(scanWith(table, "", events.Reading{Evidence: "smaller", Means: "an assumption"}))
	wantAssumed(t, table, "“smaller” → an assumption")
}

func TestVersion2HasNoReadings(t *testing.T) {
	table := startUnder(t, 2, start(twoWay, nil))
	table.Do(scanWith(table, "", larger))
	wantAssumed(t, table)
}
