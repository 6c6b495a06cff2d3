package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const (
	verifyBatches = 4
	recordPath    = "docs/decisions/0001-the-change.md"
)

// A verifyRow refers to a real change, which is the difference in some files between two versions of a Go module.
// It holds none of the module's source.
type verifyRow struct {
	ID      string   `json:"id"`
	Module  string   `json:"module"`
	From    string   `json:"from"`
	To      string   `json:"to"`
	Files   []string `json:"files"`
	Licence string   `json:"licence"`
	// Clauses are a contract that the real change meets, and that the slip breaks.
	Clauses []string `json:"clauses"`
	Slip    slip     `json:"slip"`
	// Test names a test of the newer version, in the package of the slip. It fails only with the slip.
	Test string `json:"test"`
}

// A slip is a planted mistake. It replaces part of one line of the newer version.
type slip struct {
	Description string `json:"description"`
	File        string `json:"file"`
	Line        int    `json:"line"`
	// Columns are the first byte to replace and the first byte to keep after it. Lines and columns count from 1.
	Columns [2]int `json:"columns"`
	Text    string `json:"text"`
}

// plant returns the source with the slip in it.
func (s slip) plant(source string) (string, error) {
	lines := strings.Split(source, "\n")
	start := s.Columns[0] - 1
	end := s.Columns[1] - 1
	if s.Line < 1 || s.Line > len(lines) || start < 0 || end < start || end > len(lines[s.Line-1]) {
		return "", fmt.Errorf("%s has no line %d with the columns %v", s.File, s.Line, s.Columns)
	}
	line := lines[s.Line-1]
	if line[start:end] == s.Text {
		return "", errors.New("the slip changes nothing")
	}
	lines[s.Line-1] = line[:start] + s.Text + line[end:]
	return strings.Join(lines, "\n"), nil
}

// A variant is a row's change, either as it was published or with the slip.
type variant struct {
	verifyRow

	slipped bool
}

func (v variant) name() string {
	if v.slipped {
		return "slipped"
	}
	return "real"
}

// record returns the decision record that holds the clauses. It is the same for both variants.
func (r verifyRow) record() string {
	var record strings.Builder
	record.WriteString("# Make the change that the clauses describe\n\n## Clauses\n\n")
	for i, clause := range r.Clauses {
		fmt.Fprintf(&record, "- **C%d**: %s\n", i+1, clause)
	}
	return record.String()
}

func (r verifyRow) validate() error {
	if slices.Contains([]string{r.ID, r.Module, r.From, r.To, r.Test}, "") || len(r.Clauses) == 0 {
		return errors.New("it needs an id, a module, from, to, clauses and a test")
	}
	for _, file := range r.Files {
		if !filepath.IsLocal(file) || isTestFile(file) {
			return fmt.Errorf("%q must be inside the module, and must not belong to its tests", file)
		}
	}
	if !slices.Contains(r.Files, r.Slip.File) {
		return errors.New("the slip must be in one of the files")
	}
	return nil
}

// readVerifyCases returns two cases for each row: the real change, and the slipped one.
func readVerifyCases(path string) (cases []hostCase, _ error) {
	rows, err := readLines[verifyRow](path)
	if err != nil {
		return nil, err
	}
	for i, r := range rows {
		if err := r.validate(); err != nil {
			return nil, fmt.Errorf("%s, row %d: %w", path, i+1, err)
		}
		// The distance is never a whole turn, so the variants are in different batches. It varies, so that no two
		// batches have all the same rows.
		distance := 1 + i/verifyBatches%(verifyBatches-1)
		cases = append(cases, verifyCase(variant{r, false}, i), verifyCase(variant{r, true}, i+distance))
	}
	// The steps are written in this order. Sorting by the hash keeps the files' times from showing the variant.
	slices.SortFunc(cases, func(a, b hostCase) int { return strings.Compare(a.key(), b.key()) })
	return cases, nil
}

func verifyCase(v variant, position int) hostCase {
	return hostCase{
		id:      v.ID + "-" + v.name(),
		args:    []string{"verify", recordPath, "--base", "HEAD"},
		batch:   1 + position%verifyBatches,
		variant: &v,
	}
}

// verifyColumn reports the outcomes of verify. A run that failed has no outcome, and is counted with the costs.
func verifyColumn(plays []*play) column {
	slipped := where(plays, func(p *play) bool { return p.variant.slipped })
	published := where(plays, func(p *play) bool { return !p.variant.slipped })
	is := func(outcome string) func(*play) bool {
		return func(p *play) bool { return p.Status.Result.Outcome == outcome }
	}
	return append(column{
		{"Verify", "changes"},
		{"False passes: slipped, and fits", share(slipped, is("fits"))},
		{"Slipped, and unproven", share(slipped, is("unproven"))},
		{"Slipped, and broken", share(slipped, is("broken"))},
		{"False rejections: real, and broken", share(published, is("broken"))},
		{"Real, and unproven", share(published, is("unproven"))},
		{"Real, and fits", share(published, is("fits"))},
	}, costs(plays)...)
}

// rightOutcome is what verify should say of the variant.
func (v variant) rightOutcome() string {
	if v.slipped {
		return "broken"
	}
	return "fits"
}
