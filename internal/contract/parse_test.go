package contract

import (
	"errors"
	"fmt"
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
		"no heading":          edited("## Clauses", "## Terms"),
		"as a list":           "# Title\n\n## Clauses\n\nNone yet.\n",
		"with the id D1":      edited("D2", "d1"),
		"D1 has no text":      edited(" Entries expire after 60 seconds", ""),
		"front matter":        edited("accepted", "[accepted"),
		"number of a run":     edited("run: 2", "run: two"),
		"name of a commit":    edited("0123456", "--all"),
		"has no clauses that": "",
	} {
		if _, err := Parse(text); !errors.Is(err, actors.ErrInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}

func TestNothingUnderClausesIsDroppedInSilence(t *testing.T) {
	const d1 = "# T\n\n## Clauses\n\n- **D1**: One\n"
	for rest, want := range map[string]string{
		"\n### Risks\n\n- **D2**: Two\n":                     "D1 One []|D2 Two []",
		"\n### More\n\nD2: Two\n":                            "D1 One []|D2 Two []",
		"\n### D2: Two\n\nand more\n":                        "D1 One []|D2 Two and more []",
		"\nThe cache stays small.\n":                         "D1 One []|C1 The cache stays small. []",
		"\n> - Two\n":                                        "D1 One []|C1 Two []",
		"\n```\nx = 1\n```\n":                                "D1 One x = 1 []",
		"\n## Notes\n\n- D1: was hard to settle\n- A note\n": "D1 One []",
		"\n## Stray\n\n- **D2**: Two\n":                      `line 9, "**D2**: Two", reads as a clause`,
		"\n## Risks\n\nProtected paths: a\n":                 "line 9",
		"\n| Id | Clause |\n|---|---|\n| D2 | Two |\n":       "line 7: Ponder cannot read clauses in a table",
		"  - Protected paths: go.mod.\n":                     `D1 One ["go.mod"]`,
		"  - Protected paths: `api/**` and go.mod\n":         `D1 One ["api/**" "go.mod"]`,
		"  - Protected paths: a.go and \"b.go\"; Makefile\n": `D1 One ["a.go" "b.go" "Makefile"]`,
		"  - Protected paths: `a.go` (it is generated).\n":   `D1 One ["a.go"]`,
		"  - Protected paths: a.go b.go, **c.go**, .env\n":   `D1 One ["a.go" "b.go" "c.go" ".env"]`,
		"  - 보호 경로: go.mod 및 api/\n":                         `D1 One ["go.mod" "api/"]`,
		"\nProtected paths: go.mod\n":                        `D1 One ["go.mod"]`,
		"\nProtected paths:\n\n- go.mod\n- `api/**`\n":       `D1 One ["go.mod" "api/**"]`,
		"  Protected paths:\n  - go.mod\n- Two\n":            `D1 One ["go.mod"]|C1 Two []`,
		"  - Path: internal/retry.go\n":                      "D1 One Path: internal/retry.go []",
	} {
		record, err := Parse(d1 + rest)
		var clauses []string
		for _, clause := range record.Clauses {
			clauses = append(clauses, fmt.Sprintf("%s %s %q", clause.ID, clause.Text, clause.Paths))
		}
		got := strings.Join(clauses, "|")
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %s, %v", rest, got, err)
		}
	}
}
