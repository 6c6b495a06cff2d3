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
	ownID = lazy.Regexp(`(?i)^(?:(` + numberedID + `)|` + namedID + `)$`)
	// introduction matches a paragraph that only leads to the list.
	introduction = lazy.Regexp(`(?i)(:|\b(these|following|below)( clauses| terms)?\.)$|^(다음|아래) ?(조항|항목)|^none\b`)
	checkBox     = lazy.Regexp(`^\[[ xX]?\](?:\s+|$)`)
	struckOut    = lazy.Regexp(`^~~[^~]+~~$`)
	checkLabel   = lazy.Regexp(`(?i)^[*_]*(?:checks?|검사)[*_]*\s*[:：](?:\*\*|__)?\s*`)
	pathsLabel   = lazy.Regexp(`(?i)^[*_]*(?:protect(?:ed|s)(?: (?:path|file|folder)s?)?|보호 ?(?:경로|파일))` +
		`[*_]*\s*[:：](?:\*\*(?:\s|$))?\s*`)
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
		if clause.Check != "" {
			lines = append(lines, v.Say("  - Check: %s", "  - 검사: %s", encodeCommand(clause.Check)))
		}
	}
	return strings.Join(lines, "\n")
}

// An item is an entry of the list of clauses, as it was typed.
type item struct {
	lines []string
	paths []string
	// checks has the Markdown of each check.
	checks []string
	// awaitsPaths says that the label of the protected paths stood alone, so the next list has them.
	awaitsPaths bool
}

// clauses returns the clauses of the document. One with no id gets the first of C1, C2 and so on that is free.
func (d *document) clauses() ([]events.Clause, error) {
	var clauses []events.Clause
	taken := map[string]bool{}
	items, err := d.items(d.sections[clausesHeading][1:], nil)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		words := checkBox().ReplaceAllString(strings.TrimSpace(strings.Join(item.lines, " ")), "")
		clause, rest := readLabel(words)
		if struckOut().MatchString(words) || struckOut().MatchString(rest) {
			continue
		}
		clause.Paths = item.paths
		clause.Boundary = clause.Boundary || len(item.paths) > 0
		clause.Text = cmp.Or(decode(rest), strings.Join(item.paths, ", "))
		if clause.Check, err = decodeCommands(item.checks); err != nil {
			return nil, invalid("the check of the clause %.40q %v", cmp.Or(clause.ID, clause.Text), err)
		}
		clause.Text = cmp.Or(clause.Text, clause.Check)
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
	if err := d.checkStrays(taken); err != nil {
		return nil, err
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

// isCheck reports whether a line gives a check. Without code after it, "Check:" may begin a clause of its own.
func isCheck(line string) bool {
	return checkLabel().MatchString(line) && strings.HasPrefix(checkLabel().ReplaceAllString(line, ""), "`")
}

// isDetail reports whether a line belongs to the clause above it, however it is indented.
func isDetail(line string) bool { return pathsLabel().MatchString(line) || isCheck(line) }

// checkStrays refuses a record that has a clause after the end of its section, as a stray heading would leave it.
// An item that begins with the id of a clause that was read only speaks of that clause.
func (d *document) checkStrays(read map[string]bool) error {
	for _, block := range d.after {
		entries := []ast.Node{block}
		for entry := block.FirstChild(); entry != nil && block.Kind() == ast.KindList; entry = entry.NextSibling() {
			entries = append(entries, entry)
		}
		for _, entry := range entries {
			words := checkBox().ReplaceAllString(d.text(entry), "")
			clause, _ := readLabel(words)
			if hasID(words) && !read[strings.ToLower(clause.ID)] || pathsLabel().MatchString(words) || isCheck(words) {
				return invalid("line %d, %.40q, reads as a clause, but a heading has ended the clauses above it; "+
					"move it up, or delete it", d.lineOf(entry), words)
			}
		}
	}
	return nil
}

// items adds the entries of some blocks under the heading of the clauses. It refuses what it cannot read.
func (d *document) items(blocks []ast.Node, items []*item) (_ []*item, err error) {
	underHeading := false // A heading has begun a clause, and the paragraphs below it are its text.
	for _, block := range blocks {
		words := d.text(block)
		continues := len(items) > 0 && (underHeading && !hasID(words) || isDetail(words))
		switch kind := block.Kind(); {
		case words == "":
		case kind == ast.KindHeading:
			if underHeading = hasID(words + " "); underHeading {
				items = append(items, &item{lines: []string{words}})
			}
		case kind == ast.KindList:
			items = d.addList(items, block, underHeading)
		case kind == ast.KindBlockquote:
			if items, err = d.items(children(block), items); err != nil {
				return nil, err
			}
		case kind == ast.KindHTMLBlock, strings.HasPrefix(words, "|"):
			return nil, invalid("line %d: Ponder cannot read clauses in a table or in HTML; write them as a list",
				d.lineOf(block))
		case kind == ast.KindParagraph && continues:
			items = addLines(items, d.lines(block))
		case kind == ast.KindParagraph && introduction().MatchString(words) && !hasID(words):
		case kind == ast.KindParagraph:
			items = addLines(append(items, &item{}), d.lines(block))
		default:
			items = d.addCode(items, block)
		}
	}
	return items, nil
}

func children(parent ast.Node) (nodes []ast.Node) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		nodes = append(nodes, child)
	}
	return nodes
}

// addList adds each entry of a list as an item. With partOfLast, the entries belong to the last item.
func (d *document) addList(items []*item, list ast.Node, partOfLast bool) []*item {
	for _, entry := range children(list) {
		// Paths that have lost their indentation still belong to the clause above, and so does the list after them.
		if len(items) > 0 && items[len(items)-1].awaitsPaths {
			last := items[len(items)-1]
			last.paths = append(last.paths, decodePaths(d.text(entry))...)
			last.awaitsPaths = entry.NextSibling() != nil && !hasID(d.text(entry.NextSibling()))
			continue
		}
		if len(items) == 0 || !partOfLast && !isDetail(d.text(entry)) {
			items = append(items, &item{})
		}
		items = d.addEntry(items, entry)
	}
	return items
}

// addCode adds a block of code to the clause above it. But Markdown also takes a list that is indented too far for code.
func (d *document) addCode(items []*item, block ast.Node) []*item {
	for _, line := range d.lines(block) {
		rest, isItem := strings.CutPrefix(line, "- ")
		if len(items) == 0 || isItem && block.Kind() == ast.KindCodeBlock && !isDetail(rest) {
			items = append(items, &item{})
		}
		items = addLines(items, []string{rest})
	}
	return items
}

// addEntry adds an entry of a list, with the lists inside it, to the last item.
func (d *document) addEntry(items []*item, entry ast.Node) []*item {
	if words := d.text(entry); isCheck(words) {
		return addLines(items, []string{words})
	}
	if lines := d.lines(entry); len(lines) > 0 && pathsLabel().MatchString(lines[0]) {
		lines[0] = pathsLabel().ReplaceAllString(lines[0], "")
		last := items[len(items)-1]
		last.paths = append(last.paths, decodePaths(strings.Join(lines, ","))...)
		return items
	}
	for _, block := range children(entry) {
		if block.Kind() == ast.KindList {
			items = d.addList(items, block, true)
		} else {
			items = addLines(items, d.lines(block))
		}
	}
	items[len(items)-1].awaitsPaths = false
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
		case checkLabel().MatchString(line) && (len(last.lines) > 0 || isCheck(line)):
			last.checks = append(last.checks, checkLabel().ReplaceAllString(line, ""))
		case pathsLabel().MatchString(line):
			paths := decodePaths(pathsLabel().ReplaceAllString(line, ""))
			last.paths = append(last.paths, paths...)
			last.awaitsPaths = len(paths) == 0
		case i > 0 && (last.awaitsPaths || pathsLabel().MatchString(lines[i-1]) && strings.HasSuffix(lines[i-1], ",")):
			last.paths = append(last.paths, decodePaths(line)...)
			last.awaitsPaths = strings.HasSuffix(line, ",")
		case len(last.lines) > 0 && hasID(line) && (i == 0 || labels[0]().MatchString(line)):
			items = append(items, &item{lines: []string{line}})
		default:
			last.lines = append(last.lines, line)
		}
	}
	return items
}
