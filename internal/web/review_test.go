package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/diff"
	"github.com/ponder/ponder/projections/text"
)

const english = text.Voice(events.English)

// The file a.go goes on in the second part.
var twoParts = []string{
	"--- a/a.go\n+++ b/a.go\n@@ -1,3 +1,3 @@\n one\n-old\n+new\n three\n",
	"--- a/a.go\n+++ b/a.go\n@@ -40,1 +40,2 @@\n forty\n+added\n--- a/b.go\n+++ b/b.go\n@@ -1 +1 @@\n-x\n+y\n",
}

// brief writes an excerpt on one line. A star marks what is cited, and a bar a gap.
func brief(e excerpt) string {
	words := []string{e.Place, "(" + e.Note + ")"}
	for _, line := range e.Lines {
		if line.AfterGap {
			words = append(words, "|")
		}
		word := fmt.Sprint(line.Number, line.Sign, line.Text)
		if line.Cited {
			word += "*"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestAQuotationIsShownInItsPlace(t *testing.T) {
	for want, quote := range map[string]events.Quote{
		"a.go:1 () 1one* 2-old 2+new* 3three | 40forty": {Path: "a.go", Line: 1, Text: "one\nnew"},
		"a.go:2 (removed) 1one 2-old* 2+new 3three":     {Path: "a.go", Line: 2, Text: "old", Removed: true},
		"a.go:41 () 3three | 40forty 41+added*":         {Path: "a.go", Line: 41, Text: "added"},
		"a.go:3 (outside the diff) 3three* 4four*":      {Path: "a.go", Line: 3, Text: "three\nfour"},
		"b.go:1 (supplied by the caller) 1PASS*":        {Path: "b.go", Line: 1, Text: "PASS", Supplied: true},
	} {
		if got := brief(readChange(twoParts).cite(quote, "D1", english)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestALongChangeIsCutAfterItsEvidence(t *testing.T) {
	long := "--- a/long.go\n+++ b/long.go\n@@ -0,0 +1 @@\n" + strings.Repeat("+line\n", maxChangeLines)
	change := readChange(append([]string{long}, twoParts...))
	change.cite(events.Quote{Path: "b.go", Line: 1, Text: "y"}, "D1", english)
	view := change.view(english)
	if len(view.Files) != 2 || view.Hidden != 1 {
		t.Fatalf("%d files are shown and %d hidden", len(view.Files), view.Hidden)
	}
	got := brief(view.Files[0]) + "; " + view.Files[1].Note
	if got != "b.go () 1-x 1+y*; the first 2998 of 3000 lines" {
		t.Error(got)
	}
}

func TestAProbeIsShownWithItsOutput(t *testing.T) {
	review := reviewView{verdictView: &verdictView{frame: frame{Voice: english}}}
	outcome := events.ClauseOutcome{Basis: events.BasisRun}
	outcome.Verdict = events.VerdictBroken
	outcome.Shown = &events.CheckRun{Command: "sh probe.sh", Ending: events.EndingFailed, ExitCode: 2, Output: "<no>"}
	var page strings.Builder
	judged := review.judge(viewClause(events.Clause{ID: "D1"}, english), outcome)
	if err := templates().ExecuteTemplate(&page, "judged", judged); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"shown by a probe", "Probe: <b>sh probe.sh</b>", "exit code 2", "&lt;no&gt;"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("%q is missing from %s", want, &page)
		}
	}
}

func TestALongWordIsShownWhereItDiffers(t *testing.T) {
	equal := strings.Repeat("가", 2*maxDiffering)
	var c comparison
	c.add(diff.Difference{A: equal + "사흘", B: equal + "열흘"})
	if cells := c.Rows[0].Cells; !strings.HasSuffix(cells[0].Differing, "가사흘") || cells[0] == cells[1] {
		t.Errorf("got %+v", cells)
	}
}
