package contract

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/internal/lazy"
)

// Other tools' formats go by lines more than by Markdown: "1.1." begins no list, and a list forgets the numbers that
// were typed. So their files are read as a flat outline.

var (
	hashHeading = lazy.Regexp(`^(?:(#{1,6})\s+|(#{2,6}))(.*?)[\s#]*$`)
	listMarker  = lazy.Regexp(`^(?:[-*+]|(\d{1,9})[.)])(?:\s+|$)`)
	quoteMarks  = lazy.Regexp(`^(?: {0,3}> ?)+`)
	// noWords matches a rule, a heading's underline, a fence, and a line that has only an HTML tag.
	noWords = lazy.Regexp("^(?:[-*_= ]{3,}|(?:```|~~~)[^`]*|`{3,}|</?\\w+>|<summary>.*</summary>)$")
	comment = lazy.Regexp(`(?s)<!--.*?-->`)
)

// An entry is a heading, an item of a list, a paragraph, a row of a table or a line of code.
type entry struct {
	line   int
	indent int
	level  int    // of a heading, or 0
	number string // of an item, as it was typed
	words  string // with no bullet or check box
	isItem bool
	isCode bool
	// parent is the nearest heading above the entry that it belongs under, or nil.
	parent *entry
	// isRead says that a reader has dealt with the entry, so no other takes it.
	isRead bool
}

// plain returns the entry's words with no emphasis, for matching a heading or a label.
func (e *entry) plain() string {
	words := strings.NewReplacer("*", "", "_", "", "~", "").Replace(decode(e.words))
	return norm.NFC.String(strings.Join(strings.Fields(words), " "))
}

// isUnder reports whether some heading over the entry matches a pattern.
func (e *entry) isUnder(pattern *regexp.Regexp) bool {
	return e.parent != nil && (pattern.MatchString(e.parent.plain()) || e.parent.isUnder(pattern))
}

// holds reports whether a later entry is part of this one, if all those between them are.
func (e *entry) holds(later *entry) bool {
	switch {
	case later.level > 0:
		return e.level > 0 && later.level > e.level
	case e.level > 0, later.isCode, later.indent > e.indent+1:
		return true
	}
	return !e.isItem && later.isItem
}

// extent returns the first of some entries with those that it holds, up to one for which stop is true.
func extent(entries []*entry, stop func(*entry) bool) []*entry {
	end := 1
	for end < len(entries) && entries[0].holds(entries[end]) && !stop(entries[end]) {
		end++
	}
	return entries[:end]
}

// outline returns the document's entries. It also returns the line of a fence or comment that is never closed, or 0.
func (d *document) outline() (entries []*entry, unclosed int) {
	lines, known, unclosed := d.scan()
	var open, heading *entry // A line may continue the open entry.
	for i, line := range lines {
		e := known[d.firstLine+i]
		if e == nil {
			e = readEntry(line)
		}
		e.line = d.firstLine + i
		if e.words == "" {
			open = nil
			continue
		}
		if open != nil && e.continues(open) {
			open.words += " " + e.words
			continue
		}
		for e.level > 0 && heading != nil && heading.level >= e.level {
			heading = heading.parent
		}
		e.parent = heading
		entries = append(entries, e)
		open = e
		if e.level > 0 {
			heading = e
		}
	}
	return entries, unclosed
}

// continues reports whether a line is only the rest of the entry on the line above.
func (e *entry) continues(above *entry) bool {
	if e.level > 0 || e.isItem || e.isCode || above.level > 0 || above.isCode || isCriteriaLabel(above) {
		return false
	}
	isWrapped := above.isItem && e.indent > above.indent
	if !isWrapped && strings.HasPrefix(e.words, "**") && isLabel(e) {
		return false
	}
	return !strings.HasPrefix(e.words, "|") && !isCriteriaLabel(e) && !isRequirementName(e) &&
		!specLabel().MatchString(e.words) && (isWrapped || !criterionLabel().MatchString(e.words))
}

func readEntry(line string) *entry {
	line = strings.ReplaceAll(quoteMarks().ReplaceAllString(line, ""), "\t", "    ")
	e := &entry{words: strings.TrimSpace(line), indent: len(line) - len(strings.TrimLeft(line, " "))}
	if noWords().MatchString(e.words) {
		return &entry{}
	}
	if match := hashHeading().FindStringSubmatch(e.words); match != nil {
		return &entry{level: len(match[1] + match[2]), words: match[3]}
	}
	if match := listMarker().FindStringSubmatch(e.words); match != nil {
		e.isItem = true
		e.number = match[1]
		e.words = e.words[len(match[0]):]
	}
	e.isItem = e.isItem || checkBox().MatchString(e.words)
	e.words = checkBox().ReplaceAllString(e.words, "")
	return e
}

// scan returns the document's lines with no comments. known has the headings and the fenced code, by line number.
func (d *document) scan() (lines []string, known map[int]*entry, unclosed int) {
	source := []byte(string(d.source))
	known = map[int]*entry{}
	_ = ast.Walk(d.root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // It returns no error.
		if !entering || node.Type() != ast.TypeBlock || node.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		start := node.Lines().At(0).Start
		end := node.Lines().At(node.Lines().Len() - 1).Stop
		switch node := node.(type) {
		case *ast.Heading:
			if node.Lines().Len() == 1 {
				known[d.lineOf(node)] = &entry{level: node.Level, words: d.text(node)}
			}
		case *ast.FencedCodeBlock:
			first := d.lineOf(node)
			for i, line := range d.lines(node) {
				known[first+i] = &entry{isCode: true, words: line}
			}
			if end == len(source) {
				unclosed = first - 1
			}
		case *ast.HTMLBlock:
			if node.HasClosure() {
				end = node.ClosureLine.Stop
			}
			copy(source[start:], comment().ReplaceAllFunc(source[start:end], blankOut))
			if strings.Contains(string(source[start:end]), "<!--") {
				unclosed = d.lineOf(node)
			}
		}
		return ast.WalkContinue, nil
	})
	return strings.Split(string(source), "\n"), known, unclosed
}

// blankOut returns spaces in the place of some text, with its line breaks kept.
func blankOut(text []byte) []byte {
	blank := make([]byte, len(text))
	for i, b := range text {
		blank[i] = ' '
		if b == '\n' {
			blank[i] = b
		}
	}
	return blank
}
