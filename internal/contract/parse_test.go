package contract

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
)

const sample = `---
status: accepted
commit: 0123456
session: abc
run: 2
---

# Cache the prices

## Context and Problem Statement

> Cache the prices.

## Clauses

A change is checked against these.

- **D1**: Entries expire after 60 seconds
- **D2** (boundary): The API stays as it is
  - Protected paths: ` + "`api/**`, `go.mod`" + `

## Assumptions

- There is one process.
`

var sampleClauses = []events.Clause{
	{ID: "D1", Text: "Entries expire after 60 seconds"},
	{ID: "D2", Text: "The API stays as it is", Boundary: true, Paths: []string{"api/**", "go.mod"}},
}

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }

func TestParseReadsEveryField(t *testing.T) {
	want := Record{
		Title: "Cache the prices", Request: "Cache the prices.", Status: "accepted", Commit: "0123456",
		Session: "abc", Run: 2, Language: events.English, Clauses: sampleClauses,
	}
	for _, text := range []string{sample, "\ufeff" + edited("\n", "\r\n"), "\n\n" + edited("status: a", "Status: A")} {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestEditsOfFormKeepTheClauses(t *testing.T) {
	for name, text := range map[string]string{
		"stars":           edited("- ", "* "),
		"pasted bullets":  edited("- **", "• **"),
		"numbers":         edited("- **D1", "1. **D1", "- **D2", "2) **D2"),
		"wrapped":         edited("expire after", "expire\n  after", "stays as", "stays\nas", "`, `", "`,\n    `"),
		"no-break spaces": edited(" ", "\u00a0"),
		"check boxes":     edited("- **D1", "- [x] **D1", "- **D2", "- [ ] **D2"),
		"plain ids":       edited("**D1**", "d1", "**D2**", "`D2`"),
		"colon in bold":   edited("**D1**:", "**D1:**", "**D2** (boundary):", "**D2 (Boundary):**"),
		"dash":            edited("**D1**:", "**D1** —"),
		"no front matter": sample[strings.Index(sample, "# Cache"):],
		"deeper":          edited("# ", "### "),
		"one higher":      edited("## Clauses", "# 3. CLAUSES:"),
		"underlined":      edited("## Clauses", "Clauses\n---"),
		"subheading":      edited("- **D2", "\n### Limits\n\n- **D2"),
		"no bullets":      edited("- **", "**", "  - Prot", "Prot"),
		"indented":        edited("- **", "    - **", "  - Prot", "      - Prot"),
		"bare paths":      edited("`", ""),
		"paths with and":  edited("`, `", "` and `"),
		"listed paths":    edited(": `api/**`, ", ":\n    - `api/**`\n    - "),
		"struck out":      edited("- **D2", "- ~~**D3**: Use Redis~~\n- **D2"),
		"commented out":   edited("- **D2", "<!--\n- **D3**: Use Redis\n-->\n- **D2"),
		"Korean":          edited("Clauses", "조항", "boundary", "경계", "Protected paths", "보호 경로"),
	} {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got.Clauses, sampleClauses) {
			t.Errorf("%s: got %+v, %v", name, got.Clauses, err)
		}
	}
}

func TestAddedClausesGetFreeIDs(t *testing.T) {
	got, err := Parse(edited("- **D1", "- **Never** log keys\n- C1: Test it\n- (boundary) No cgo\n- **D1"))
	want := append([]events.Clause{
		{ID: "C2", Text: "**Never** log keys"}, {ID: "C1", Text: "Test it"}, {ID: "C3", Text: "No cgo", Boundary: true},
	}, sampleClauses...)
	if err != nil || !reflect.DeepEqual(got.Clauses, want) {
		t.Errorf("got %+v, %v", got.Clauses, err)
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for cause, text := range map[string]string{
		"no heading":         edited("## Clauses", "## Terms"),
		"as a list":          "# Title\n\n## Clauses\n\nNone yet.\n",
		"with the id D1":     edited("D2", "d1"),
		"D1 has no text":     edited(" Entries expire after 60 seconds", ""),
		"front matter":       edited("accepted", "[accepted"),
		"number of a run":    edited("run: 2", "run: two"),
		"name of a commit":   edited("0123456", "--all"),
		"has no clauses: it": "",
	} {
		if _, err := Parse(text); !errors.Is(err, actors.ErrInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}
