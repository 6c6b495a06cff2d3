package contract

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/text"
)

const (
	numberedID   = `[cd]\d+`
	namedID      = `outcome|metric|boundary|priority|request|answer|move`
	knownID      = numberedID + `|` + namedID
	emphasis     = "[*_`]*"
	boundaryMark = `(\s*[*_]*[(\[](?:boundary|경계)[)\]][*_]*)?`
	separator    = `\s*(?::(?:\*\*|__)?|[—–-]\s)\s*`
)

var (
	// labels match the ways in which an item can begin. The first group is its id, and the second marks a boundary.
	labels = []func() *regexp.Regexp{
		lazy.Regexp(`(?i)^` + emphasis + `(` + knownID + `)` + emphasis + boundaryMark + separator),
		lazy.Regexp(`(?i)^` + emphasis + `(` + numberedID + `)[.)]?` + emphasis + boundaryMark + `\s+`),
		lazy.Regexp(`(?i)^\*\*(` + namedID + `)\*\*` + boundaryMark + `\s+`),
		lazy.Regexp(`(?i)^\*\*([\pL\d][\pL\d_.-]{0,39})(?:\*\*)?` + boundaryMark + `:(?:\*\*)?\s*`),
		lazy.Regexp(`(?i)^()` + boundaryMark + `:?\s*`),
	}
	ownID      = lazy.Regexp(`(?i)^(?:(` + numberedID + `)|` + namedID + `)$`)
	checkBox   = lazy.Regexp(`^\[[ xX]?\](?:\s+|$)`)
	struckOut  = lazy.Regexp(`^~~[^~]+~~$`)
	pathsLabel = lazy.Regexp(`(?i)^[*_]*(?:protected(?: paths?)?|paths?|보호 ?경로)[*_]*\s*:(?:\*\*(?:\s|$))?\s*`)
)

// clauseList returns clauses as the Markdown list that [Parse] reads.
func clauseList(clauses []events.Clause, v text.Voice) string {
	var lines []string
	for _, clause := range clauses {
		label := "**" + clause.ID + "**"
		if mark := v.Say("boundary", "경계"); clause.Boundary && clause.ID != mark {
			label += " (" + mark + ")"
		}
		lines = append(lines, "- "+label+": "+encode(clause.Text, "  "))
		if len(clause.Paths) > 0 {
			lines = append(lines, v.Say("  - Protected paths: %s", "  - 보호 경로: %s", encodePaths(clause.Paths)))
		}
	}
	return strings.Join(lines, "\n")
}

// An item is an entry of the list of clauses, as it was typed.
type item struct {
	lines []string
	paths []string
}

// clauses returns the clauses of the document. One with no id gets the first of C1, C2 and so on that is free.
func (d *document) clauses() ([]events.Clause, error) {
	var clauses []events.Clause
	taken := map[string]bool{}
	for _, item := range d.items() {
		words := checkBox().ReplaceAllString(strings.TrimSpace(strings.Join(item.lines, " ")), "")
		clause, rest := readLabel(words)
		if struckOut().MatchString(words) || struckOut().MatchString(rest) {
			continue
		}
		clause.Paths = item.paths
		clause.Boundary = clause.Boundary || len(item.paths) > 0
		clause.Text = cmp.Or(decode(rest), strings.Join(item.paths, ", "))
		switch {
		case clause.Text == "" && clause.ID == "":
			continue
		case clause.Text == "":
			return nil, invalid("the record's clause %s has no text; write it, or delete the clause", clause.ID)
		case clause.ID != "" && taken[strings.ToLower(clause.ID)]:
			return nil, invalid("the record has two clauses with the id %s; give one another id, or none", clause.ID)
		}
		taken[strings.ToLower(clause.ID)] = true
		clauses = append(clauses, clause)
	}
	if len(clauses) == 0 {
		return nil, invalid("the record has no clauses: write them as a list under their heading, one to an item")
	}
	number := 0
	for i := range clauses {
		for clauses[i].ID == "" {
			if number++; !taken["c"+strconv.Itoa(number)] {
				clauses[i].ID = "C" + strconv.Itoa(number)
			}
		}
	}
	return clauses, nil
}

// readLabel returns a clause with the id and the boundary mark that an item begins with, and the rest of the item.
func readLabel(words string) (clause events.Clause, rest string) {
	for _, label := range labels {
		match := label().FindStringSubmatch(words)
		if match == nil {
			continue
		}
		clause.ID = match[1]
		if own := ownID().FindStringSubmatch(clause.ID); own != nil && own[1] != "" {
			clause.ID = strings.ToUpper(clause.ID)
		} else if own != nil {
			clause.ID = strings.ToLower(clause.ID)
		}
		clause.Boundary = match[2] != "" || clause.ID == "boundary" || clause.ID == "경계"
		return clause, words[len(match[0]):]
	}
	return clause, words
}

func hasID(line string) bool {
	clause, _ := readLabel(checkBox().ReplaceAllString(line, ""))
	return ownID().MatchString(clause.ID)
}

// items returns the entries under the heading of the clauses. A paragraph is one only if it begins with an id.
func (d *document) items() []*item {
	var items []*item
	for _, block := range d.sections[clausesHeading] {
		switch {
		case block.Kind() == ast.KindList:
			for entry := block.FirstChild(); entry != nil; entry = entry.NextSibling() {
				// Paths that have lost their indentation still belong to the clause above.
				if len(items) == 0 || !pathsLabel().MatchString(d.text(entry)) {
					items = append(items, &item{})
				}
				items = d.addEntry(items, entry)
			}
		case block.Kind() == ast.KindParagraph && hasID(d.text(block)):
			items = addLines(append(items, &item{}), d.lines(block))
		case block.Kind() == ast.KindCodeBlock && hasID(strings.TrimLeft(d.text(block), "-*+ ")):
			// Markdown takes a list that is indented too far for code.
			for _, line := range d.lines(block) {
				rest, isItem := strings.CutPrefix(line, "- ")
				if len(items) == 0 || (isItem && !pathsLabel().MatchString(rest)) {
					items = append(items, &item{})
				}
				items = addLines(items, []string{rest})
			}
		}
	}
	return items
}

// addEntry adds an entry of a list, with the lists inside it, to the last item.
func (d *document) addEntry(items []*item, entry ast.Node) []*item {
	if lines := d.lines(entry); len(lines) > 0 && pathsLabel().MatchString(lines[0]) {
		lines[0] = pathsLabel().ReplaceAllString(lines[0], "")
		last := items[len(items)-1]
		last.paths = append(last.paths, decodePaths(strings.Join(lines, ","))...)
		return items
	}
	for block := entry.FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() != ast.KindList {
			items = addLines(items, d.lines(block))
			continue
		}
		for inner := block.FirstChild(); inner != nil; inner = inner.NextSibling() {
			items = d.addEntry(items, inner)
		}
	}
	return items
}

// addLines adds lines to the last item. A line may also list its paths, or begin a new item with an id.
// A line after a written line break is always text, which is why users' words cannot do either.
func addLines(items []*item, lines []string) []*item {
	for i, line := range lines {
		last := items[len(items)-1]
		switch {
		case i > 0 && strings.HasSuffix(lines[i-1], lineBreak):
			last.lines = append(last.lines, line)
		case pathsLabel().MatchString(line):
			last.paths = append(last.paths, decodePaths(pathsLabel().ReplaceAllString(line, ""))...)
		case len(last.lines) > 0 && hasID(line) && (i == 0 || labels[0]().MatchString(line)):
			items = append(items, &item{lines: []string{line}})
		default:
			last.lines = append(last.lines, line)
		}
	}
	return items
}
