package terminal

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ponder/ponder/projections/text"
)

// wrap breaks text at spaces, into lines of at most width columns. Only a word that is wider than a line is split.
// The wrapping in package ansi also breaks at every hyphen, which cuts flags and file names in two.
func wrap(words string, width int) string {
	width = max(width, 2) // the width of one Korean letter
	var lines []string
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(words, "\t", "    "), "\n") {
		line := ""
		for word := range strings.SplitAfterSeq(paragraph, " ") {
			bare := strings.TrimSuffix(word, " ")
			if bare == "" || ansi.StringWidth(line+bare) <= width {
				line += word
				continue
			}
			if full := strings.TrimRight(line, " "); full != "" {
				lines = append(lines, full)
			}
			pieces := strings.Split(ansi.Hardwrap(bare, width, true), "\n")
			lines = append(lines, pieces[:len(pieces)-1]...)
			line = pieces[len(pieces)-1] + word[len(bare):]
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return strings.Join(lines, "\n")
}

// Narrate is like [Screen.Say], but on a terminal it wraps a long line and indents the rest of it.
func (s Screen) Narrate(line string) { s.sayWrapped("", "  ", line) }

// Hang writes a label and the words that follow it. On a terminal the words are wrapped, and line up after the label.
func (s Screen) Hang(label, words string) {
	s.sayWrapped(label, strings.Repeat(" ", ansi.StringWidth(label)), words)
}

// sayWrapped writes words after the prefix first. On a terminal they are wrapped, and later lines start with rest.
func (s Screen) sayWrapped(first, rest, words string) {
	if s.terminal != nil {
		room := s.width() - 1 - max(ansi.StringWidth(first), ansi.StringWidth(rest))
		words = strings.ReplaceAll(wrap(text.Plain(words), room), "\n", "\n"+rest)
	}
	s.Say(first + words)
}

// branchesBelow turns the branches in front of a node into those that pass by on the lines below it.
var branchesBelow = strings.NewReplacer("├─", "│ ", "└─", "  ")

// Tree writes a tree that is drawn with box characters, one node a line.
// On a terminal a long node is wrapped, and the branches go on beside it.
func (s Screen) Tree(lines []string) {
	for i, line := range lines {
		node := strings.TrimLeft(line, "│├└─ ")
		branches := strings.TrimSuffix(line, node)
		below := branchesBelow.Replace(branches)
		indent := "  "
		if i+1 < len(lines) && strings.HasPrefix(lines[i+1], below+"├") {
			indent = "│ " // leads down to the node's children
		}
		s.sayWrapped(branches, below+indent, node)
	}
}
