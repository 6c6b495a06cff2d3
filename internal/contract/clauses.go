package contract

import (
	"cmp"
	"errors"
	"fmt"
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
	marks     = `((?:\s*` + oneMark + `)*)`
	oneMark   = `[*_]*[(\[]\s*[*_]*` + markWord + `(?:(?:[*_\s,;/&+·]|and)+` + markWord + `)*[*_]*\s*[)\]][*_]*`
	separator = `\s*(?:[:：](?:\*\*|__)?|[—–-]\s)\s*`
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
	// struckOut matches words that are struck out as a whole. Other words after them may be their replacement, so it
	// allows only a remark that says that they are gone.
	struckOut = lazy.Regexp(`(?i)^[*_]*~~[^~]+~~[*_]*\.?(?:$|[\s:(\[*_—–-]+` +
		`(?:removed|withdrawn|dropped|deleted|obsolete|no longer|철회|삭제))`)
	lastingMark  = lazy.Regexp(`(?i)lasting|계속`)
	thisTaskMark = lazy.Regexp(`(?i)this[ _-]task|이번`)
	boundaryMark = lazy.Regexp(`(?i)boundary|경계`)
	struckStart  = lazy.Regexp(`^[*_]*~~`)
	// strayMarks matches marks at the start or the end of a clause's text.
	strayMarks = lazy.Regexp(`(?i)^` + oneMark + `|` + oneMark + `\.?$`)
	// oddMarks matches brackets between an id and its colon that are no marks.
	oddMarks = lazy.Regexp(`(?i)^` + emphasis + `(?:` + knownID + `)` + emphasis + marks +
		`\s*[*_]*([(\[][^)\]]*[)\]])[*_]*(?:\s*[(\[][^)\]]*[)\]])*[*_]*\s*:`)
)

// An item is an entry of the list of clauses, as it was typed.
type item struct {
	lines []string
	// details are its labelled lines.
	details []detail
	// awaits says that the last of them has no value yet, or ends in a comma, so what follows belongs to it.
	awaits bool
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
			return nil, nil, invalid("the record has two clauses with the id %s; give one another id, or none",
				clause.ID)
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
			number++
			if !taken["c"+strconv.Itoa(number)] {
				clauses[i].ID = "C" + strconv.Itoa(number)
			}
		}
	}
	return clauses, withdrawn, d.checkStrays(taken)
}

// clause returns the clause that an item stands for, and whether it is struck out.
func (it *item) clause() (clause events.Clause, struck bool, err error) {
	words := checkBox().ReplaceAllString(strings.TrimSpace(strings.Join(it.lines, " ")), "")
	bare := strings.ReplaceAll(words, "~~", "")
	struck = isStruck(words) || struckStart().MatchString(words) && hasID(bare)
	if struck {
		words = bare
	}
	clause, rest := readLabel(words)
	struck = struck || isStruck(rest)
	err = cmp.Or(checkMarks(words, rest), readDetails(&clause, it.details))
	clause.Boundary = clause.Boundary || len(clause.Paths) > 0
	clause.Text = cmp.Or(decode(rest), strings.Join(clause.Paths, ", "), clause.Check)
	if err == nil && slices.ContainsFunc(it.details, detail.isWithdrawal) {
		err = errors.New("it says “Withdrawn” but is not struck out; put ~~ around it, or delete that line")
	}
	if err != nil && !struck {
		return clause, false, invalid("the clause %.40q: %v", cmp.Or(clause.ID, clause.Text), err)
	}
	return clause, struck, nil
}

// checkMarks refuses marks that would be taken for text, or that disagree. rest is what follows an item's label.
func checkMarks(words, rest string) error {
	label := strings.ToLower(strings.TrimSuffix(words, rest))
	if odd := oddMarks().FindStringSubmatch(words); odd != nil && !strings.Contains(label, strings.ToLower(odd[2])) {
		return fmt.Errorf("%.40q is no mark; the marks are (boundary), (lasting) and (this task)", odd[2])
	}
	if strayMarks().MatchString(rest) {
		return errors.New("a mark goes between the id and the colon, as in **D1** (lasting): …")
	}
	if lastingMark().MatchString(label) && thisTaskMark().MatchString(label) {
		return errors.New("it is marked both (lasting) and (this task); keep one")
	}
	return nil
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
		clause.Boundary = boundaryMark().MatchString(match[2]) || clause.ID == "boundary" || clause.ID == "경계"
		if lastingMark().MatchString(match[2]) {
			clause.Span = events.Lasting
		} else if thisTaskMark().MatchString(match[2]) {
			clause.Span = events.ThisTask
		}
		return clause, words[len(match[0]):]
	}
	return clause, words
}

// isStruck reports whether some words are struck out as a whole.
func isStruck(words string) bool { return struckOut().MatchString(words) }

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
		continues := len(items) > 0 && (underHeading && !hasID(words) || isDetail(words) || isBareCheck(words))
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
		case kind == ast.KindFencedCodeBlock && len(items) > 0 && items[len(items)-1].awaits:
			d.addValues(items[len(items)-1], block)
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
		// Values that have lost their indentation still belong to the label above, and so does the list after them.
		words := d.text(entry)
		if len(items) > 0 && items[len(items)-1].awaits && !hasID(words) && !isDetail(words) {
			last := items[len(items)-1]
			d.addValues(last, entry)
			last.awaits = entry.NextSibling() != nil
			continue
		}
		if len(items) == 0 || !partOfLast && !isDetail(words) && !d.isCheckEntry(entry) {
			items = append(items, &item{})
		}
		items = d.addEntry(items, entry)
	}
	return items
}

// addCode adds a block of code to the clause above it. Markdown also takes a list that is indented too far for code.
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

// isCheckEntry reports whether an entry of a list has only the label of a check on its first line.
func (d *document) isCheckEntry(entry ast.Node) bool {
	lines := d.lines(entry)
	return len(lines) > 0 && isBareCheck(lines[0])
}

// addEntry adds an entry of a list, with the lists inside it, to the last item.
func (d *document) addEntry(items []*item, entry ast.Node) []*item {
	last := items[len(items)-1]
	last.awaits = false
	if d.isCheckEntry(entry) || isDetail(d.text(entry)) {
		for i, block := range children(entry) {
			if i == 0 {
				last.addWrapped(d.lines(block))
			} else {
				d.addValues(last, block)
			}
		}
		// A label with nothing under it may have its values beside it, but not in the next clause.
		isNested := entry.Parent().Parent().Kind() == ast.KindListItem
		last.awaits = last.awaits && (isNested || entry.NextSibling() == nil)
		return items
	}
	for _, block := range children(entry) {
		switch last := items[len(items)-1]; {
		case block.Kind() == ast.KindList:
			items = d.addList(items, block, true)
		case last.awaits && block.Kind() == ast.KindFencedCodeBlock:
			d.addValues(last, block)
		default:
			items = addLines(items, d.lines(block))
		}
	}
	items[len(items)-1].awaits = false
	return items
}

// addLines adds lines to the last item. A line may also have a label, or begin a new item with an id.
// A line after a written line break is always text, which is why users' words cannot do either.
func addLines(items []*item, lines []string) []*item {
	inDetail := false
	for i, line := range lines {
		last := items[len(items)-1]
		switch {
		case i > 0 && strings.HasSuffix(lines[i-1], lineBreak):
			last.lines = append(last.lines, line)
		case checkLabel().MatchString(line) && len(last.lines) > 0, isDetail(line):
			last.addDetail(line)
			inDetail = true
		case len(last.lines) > 0 && hasID(line) && (i == 0 || labels[0]().MatchString(line)):
			items = append(items, &item{lines: []string{line}})
			inDetail = false
		case inDetail && (last.awaits || last.details[len(last.details)-1].isWrapped(line)):
			last.addWrapped([]string{line})
		default:
			last.lines = append(last.lines, line)
		}
	}
	return items
}
