package web

import (
	"slices"
	"strings"

	"github.com/ponder/ponder/internal/diff"
	"github.com/ponder/ponder/projections/text"
)

// How many characters a cell shows of the part that differs, and of what is equal on each side of it.
const (
	maxDiffering = 200
	maxEqual     = 60
)

// A comparison is a table of differences between a fork and its parent.
type comparison struct {
	text.Voice
	Rows []comparisonRow
}

type comparisonRow struct {
	What  string
	Cells [2]cell
}

// A cell is one side of a difference. Before and After are the same on the other side.
type cell struct{ Before, Differing, After string }

// add adds a row whose cells show where the two texts part, however long they are equal.
func (c *comparison) add(d diff.Difference) {
	a := strings.Fields(d.A)
	b := strings.Fields(d.B)
	if slices.Equal(a, b) {
		return
	}
	start := 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	end := 0
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	before := lastOf(strings.Join(a[:start], " "), maxEqual)
	after := text.Clip(strings.Join(a[len(a)-end:], " "), maxEqual)
	ours := []rune(strings.Join(a[start:len(a)-end], " "))
	theirs := []rune(strings.Join(b[start:len(b)-end], " "))
	// One word can be longer than a cell, and differ only at its end.
	equal := 0
	for equal < min(len(ours), len(theirs)) && ours[equal] == theirs[equal] {
		equal++
	}
	row := comparisonRow{What: d.What}
	for i, words := range [][]rune{ours, theirs} {
		differing := lastOf(string(words[:equal]), maxEqual) + string(words[equal:])
		row.Cells[i] = cell{text.Plain(before), text.Clip(differing, maxDiffering), after}
	}
	c.Rows = append(c.Rows, row)
}

// lastOf returns at most the last n characters of a text.
func lastOf(words string, n int) string {
	if runes := []rune(words); len(runes) > n {
		return "…" + string(runes[len(runes)-n+1:])
	}
	return words
}
