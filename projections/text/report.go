package text

import (
	"fmt"
	"strings"

	"github.com/ponder/ponder/events"
)

// A Voice selects the language of a report or a narration.
type Voice events.Language

// Say formats the English or the Korean wording. The two stand side by side
// in the code so that neither is changed without the other.
func (v Voice) Say(english, korean string, args ...any) string {
	if v == Voice(events.Korean) {
		english = korean
	}
	return fmt.Sprintf(english, args...)
}

// A Report builds a Markdown document, block by block.
type Report struct {
	Voice
	blocks []string
}

// Add appends a block of Markdown, unless it is empty.
func (r *Report) Add(markdown string) {
	if markdown != "" {
		r.blocks = append(r.blocks, markdown)
	}
}

// Heading appends a heading.
func (r *Report) Heading(level int, english, korean string) {
	r.Add(strings.Repeat("#", level) + " " + r.Say(english, korean))
}

// List appends a list of Markdown items, or says that there are none.
func (r *Report) List(items []string) {
	if len(items) == 0 {
		items = []string{r.Say("none", "없음")}
	}
	r.Add("- " + strings.Join(items, "\n- "))
}

// TextList is [Report.List] for items that a user or a model wrote. It escapes them, and leaves out empty ones.
func (r *Report) TextList(items []string) {
	var escaped []string
	for _, item := range items {
		if item = Inline(item); item != "" {
			escaped = append(escaped, item)
		}
	}
	r.List(escaped)
}

// Table appends a table. The header is Markdown, with " | " between its cells.
// The cells of the rows are plain text, which Table escapes.
func (r *Report) Table(header string, rows [][]string) {
	lines := []string{"| " + header + " |", strings.Repeat("|---", strings.Count(header, "|")+1) + "|"}
	for _, row := range rows {
		line := "|"
		for _, cell := range row {
			line += " " + Cell(cell) + " |"
		}
		lines = append(lines, line)
	}
	r.Add(strings.Join(lines, "\n"))
}

// String returns the document, with an empty line between its blocks.
func (r *Report) String() string { return strings.Join(r.blocks, "\n\n") + "\n" }
