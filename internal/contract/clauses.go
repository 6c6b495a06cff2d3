package contract

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
)

const (
	numberedID = `[cd]\d+`
	namedID    = `outcome|metric|boundary|priority|request|answer|move`
	knownID    = numberedID + `|` + namedID
	emphasis   = "[*_`]*"
	markWord   = `(?:boundary|lasting|this[ _-]task|경계|계속 ?적용|이번 ?작업)`
	// marks matches such as "(boundary, lasting)" and "(boundary) (lasting)".
	marks     = `((?:\s*[*_]*[(\[]` + markWord + `(?:\s*[,;]\s*` + markWord + `)*[)\]][*_]*)*)`
	separator = `\s*(?::(?:\*\*|__)?|[—–-]\s)\s*`
)

var (
	// labels match the ways in which an item can begin. The first group is its id, and the second has its marks.
	labels = []func() *regexp.Regexp{
		lazy.Regexp(`(?i)^` + emphasis + `(` + knownID + `)` + emphasis + marks + separator),
		lazy.Regexp(`(?i)^` + emphasis + `(` + numberedID + `)[.)]?` + emphasis + marks + `\s+`),
		lazy.Regexp(`(?i)^\*\*(` + namedID + `)\*\*` + marks + `\s+`),
		lazy.Regexp(`(?i)^\*\*([\pL\d][\pL\d_.-]{0,39})(?:\*\*)?` + marks + `:(?:\*\*)?\s*`),
		lazy.Regexp(`(?i)^()` + marks + `:?\s*`),
	}
	ownID = lazy.Regexp(`(?i)^(?:(` + numberedID + `)|` + namedID + `)$`)
	// introduction matches a paragraph that only leads to the list.
	introduction = lazy.Regexp(`(?i)(:|\b(these|following|below)( clauses| terms)?\.)$|^(다음|아래) ?(조항|항목)|^none\b`)
	checkBox     = lazy.Regexp(`^\[[ xX]?\](?:\s+|$)`)
	struckOut    = lazy.Regexp(`^~~[^~]+~~$`)
	struckStart  = lazy.Regexp(`^[*_]*~~[^~]+~~[*_]*(?:\s*[:(—–-].*|\s*~~[^~]+~~|\.)?$`)
	pathsLabel   = lazy.Regexp(`(?i)^[*_]*(?:protect(?:ed|s)(?: (?:path|file|folder)s?)?|보호 ?(?:경로|파일))` +
		`[*_]*\s*[:：](?:\*\*(?:\s|$))?\s*`)
)

// An item is an entry of the list of clauses, as it was typed.
type item struct {
	lines []string
	paths []string
	// details are its other labelled lines.
	details []string
	// awaitsPaths says that the label of the protected paths stood alone, so the next list has them.
	awaitsPaths bool
}

// clauses returns the clauses of the document. One with no id gets the first of C1, C2 and so on that is free.
func (d *document) clauses() (clauses, withdrawn []events.Clause, err error) {
	taken := map[string]bool{}
	items, err := d.items(d.sections[clausesHeading][1:], nil)
	if err != nil {
		return nil, nil, err
	}
	for _, item := range items {
		clause, struck, err := item.clause()
		switch {
		case err != nil:
			return nil, nil, err
		case struck && len(clause.Earlier) > 0:
			withdrawn = append(withdrawn, clause)
			continue
		case struck, clause.Text == "" && clause.ID == "":
			continue
		case clause.Text == "":
			return nil, nil, invalid("the record's clause %s has no text; write it, or delete the clause", clause.ID)
		case clause.ID != "" && taken[strings.ToLower(clause.ID)]:
			return nil, nil, invalid("the record has two clauses with the id %s; give one another id, or none", clause.ID)
		}
		taken[strings.ToLower(clause.ID)] = true
		clauses = append(clauses, clause)
	}
	if len(clauses)+len(withdrawn) == 0 {
		return nil, nil, invalid("the record has no clauses: write them as a list under their heading, one to an item")
	}
	for _, clause := range withdrawn { // Its id is not given to another.
		taken[strings.ToLower(clause.ID)] = true
	}
	number := 0
	for i := range clauses {
		for clauses[i].ID == "" {
			if number++; !taken["c"+strconv.Itoa(number)] {
				clauses[i].ID = "C" + strconv.Itoa(number)
			}
		}
	}
	return clauses, withdrawn, d.checkStrays(taken)
}

// clause returns the clause that an item stands for, and whether it is struck out.
func (it *item) clause() (clause events.Clause, struck bool, err error) {
	words := checkBox().ReplaceAllString(strings.TrimSpace(strings.Join(it.lines, " ")), "")
	if struck = struckOut().MatchString(words); struck {
		words = strings.Trim(words, "~")
	}
	clause, rest := readLabel(words)
	struck = struck || struckOut().MatchString(rest)
	clause.Paths = it.paths
	clause.Boundary = clause.Boundary || len(it.paths) > 0
	clause.Text = cmp.Or(decode(rest), strings.Join(it.paths, ", "))
	if err := readDetails(&clause, it.details); err != nil && !struck {
		return clause, false, invalid("the clause %.40q: %v", cmp.Or(clause.ID, clause.Text), err)
	}
	clause.Text = cmp.Or(clause.Text, clause.Check)
	return clause, struck, nil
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
		marked := func(words ...string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(match[2]), word) })
		}
		clause.Boundary = marked("boundary", "경계") || clause.ID == "boundary" || clause.ID == "경계"
		if marked("lasting", "계속") {
			clause.Span = events.Lasting
		} else if marked("task", "이번") {
			clause.Span = events.ThisTask
		}
		return clause, words[len(match[0]):]
	}
	return clause, words
}

// isStruck reports whether some words are struck out, as a whole or with a remark after them.
func isStruck(words string) bool { return struckStart().MatchString(words) }

func hasID(line string) bool {
	clause, _ := readLabel(checkBox().ReplaceAllString(line, ""))
	return ownID().MatchString(clause.ID)
}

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
			if hasID(words) && !read[strings.ToLower(clause.ID)] || isDetail(words) {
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
	if words := d.text(entry); isDetail(words) && !pathsLabel().MatchString(words) {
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
		case checkLabel().MatchString(line) && len(last.lines) > 0, isDetail(line) && !pathsLabel().MatchString(line):
			last.details = append(last.details, line)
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
