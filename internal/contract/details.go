package contract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// This file writes a clause with the labelled lines under it, and reads those lines back.

const labelEnd = `[*_]*\s*[:：](?:\*{1,2}(?:\s|$)|__|_(?:\s|$))?\s*`

var (
	checkLabel   = lazy.Regexp(`(?i)^[*_]*(?:check(?:s|ed by| command)?|검사(?: ?명령어?)?)` + labelEnd)
	pathsLabel   = lazy.Regexp(`(?i)^[*_]*(?:protect(?:ed|s)(?:[ _-](?:path|file|folder)s?)?|보호 ?(?:경로|파일))` + labelEnd)
	appliesLabel = lazy.Regexp(`(?i)^[*_]*(?:appl(?:ies|y)[ _-]?to(?: (?:path|file|folder)s?)?|적용 ?(?:경로|대상|범위))` +
		labelEnd)
	// historyLabel matches what an amendment leaves. Its groups are the word for a withdrawal, and the date.
	historyLabel = lazy.Regexp(`(?i)^[*_]*(?:super[sc]eded|대체됨|(withdrawn|철회됨))[*_]* (?:on )?` +
		`\(?(\d{4}[-/.]\d\d?[-/.]\d\d?)\)?` + labelEnd)
	// oldAndWhy matches what follows that label. Its groups are the old words and the reason.
	oldAndWhy = lazy.Regexp(`^(?:~~(.*?)~~\s*(?:[—–:]|--?)?\s*)?(.*)$`)
	// colonless matches a label that has no colon before its code. Its groups are the label and the code.
	colonless = lazy.Regexp(`(?i)^[*_]*(check|applies to|protected paths?|검사|적용 경로|보호 경로)[*_]*\s*[=—–-]?\s*` +
		"(`[^`]+`(?:[, ]+(?:and )?`[^`]+`)*)\\.?$")
	// link matches a code span, which is kept, or a link, whose words are kept.
	link      = lazy.Regexp("(`[^`]*`)|" + `\[([^\]\\]+)\]\([^)]*\)`)
	noPath    = lazy.Regexp(`(?i)^\(?(?:none|n/a|없음)\)?\.?$`)
	everyPath = lazy.Regexp(`(?i)^(?:all(?: files)?|every(?:thing|where| file)|(?:the )?whole \w+|전체|모든 파일)\.?$`)
)

// A detail is a labelled line under a clause. It has several values if they were typed as a list.
type detail struct {
	label  string
	values []string
}

// isDetail reports whether a line belongs to the clause above it, however it is indented.
// Without code after it, "Check:" may begin a clause of its own.
func isDetail(line string) bool {
	if label := checkLabel().FindString(line); label != "" {
		return strings.HasPrefix(line[len(label):], "`")
	}
	return detailLabel(line) != "" || colonless().MatchString(line)
}

// isBareCheck reports whether a line has only the label of a check, so that the command must be below it.
func isBareCheck(line string) bool { return line != "" && checkLabel().FindString(line) == line }

// detailLabel returns the label that a line begins with, or "".
func detailLabel(line string) string {
	return cmp.Or(checkLabel().FindString(line), pathsLabel().FindString(line), appliesLabel().FindString(line),
		historyLabel().FindString(line))
}

func (l detail) isWithdrawal() bool {
	match := historyLabel().FindStringSubmatch(l.label)
	return match != nil && match[1] != ""
}

// isWrapped reports whether the next line of a paragraph goes on with the detail, and not with the clause's text.
func (l detail) isWrapped(line string) bool {
	isOpen := strings.Count(strings.Join(l.values, ""), "`")%2 == 1
	return isOpen || historyLabel().MatchString(l.label) || strings.HasPrefix(strings.TrimPrefix(line, "and "), "`")
}

// addDetail adds a line that has a label.
func (it *item) addDetail(line string) {
	line = colonless().ReplaceAllString(line, "$1: $2")
	label := detailLabel(line)
	value := line[len(label):]
	it.details = append(it.details, detail{label: label, values: []string{value}})
	it.awaits = value == "" || strings.HasSuffix(value, ",")
}

// addWrapped adds the lines of a paragraph. Each has a label, or goes on with the detail before it.
func (it *item) addWrapped(lines []string) {
	for _, line := range lines {
		if detailLabel(line) != "" || isDetail(line) || len(it.details) == 0 {
			it.addDetail(line)
			continue
		}
		last := &it.details[len(it.details)-1]
		if end := len(last.values) - 1; last.isWrapped(line) {
			last.values[end] = strings.TrimSpace(last.values[end] + " " + line)
		} else {
			last.values = append(last.values, line)
		}
		it.awaits = len(last.values) > 1 && last.values[0] == "" || strings.HasSuffix(line, ",")
	}
}

// addValues gives an item's last detail the values in a block below its label.
func (d *document) addValues(it *item, block ast.Node) {
	if block.Kind() == ast.KindList || block.Kind() == ast.KindListItem {
		for _, child := range children(block) {
			d.addValues(it, child)
		}
		return
	}
	words := d.text(block)
	last := &it.details[len(it.details)-1]
	lines := slices.DeleteFunc(d.lines(block), func(line string) bool { return line == "" })
	switch {
	case !block.IsRaw() && isDetail(words):
		it.addWrapped(lines)
		return
	case !block.IsRaw():
		last.values = append(last.values, words)
	case checkLabel().MatchString(last.label) && len(lines) == 1:
		last.values = append(last.values, encodeCommand(strings.TrimPrefix(lines[0], "$ ")))
	default: // Several lines are no command, so such a check is refused.
		last.values = append(last.values, lines...)
	}
	it.awaits = false
}

// readDetails gives a clause what some labelled lines say of it. If it has several checks, all of them must pass.
func readDetails(clause *events.Clause, details []detail) error {
	var commands []string
	var faults []error
	for _, detail := range details {
		values := slices.DeleteFunc(slices.Clone(detail.values), func(value string) bool { return value == "" })
		var more []string
		var err error
		switch history := historyLabel().FindStringSubmatch(detail.label); {
		case history != nil:
			parts := oldAndWhy().FindStringSubmatch(strings.Join(values, " "))
			earlier := events.Superseded{Date: history[2], Text: decode(parts[1]), Why: decode(parts[2])}
			clause.Earlier = append(clause.Earlier, earlier)
			if earlier.Text == "" && !detail.isWithdrawal() {
				err = errors.New("“Superseded” needs the old words struck out, as in ~~old words~~ — why")
			}
		case pathsLabel().MatchString(detail.label):
			more, err = readPaths(detail.label, values)
			clause.Paths = append(clause.Paths, more...)
		case appliesLabel().MatchString(detail.label):
			more, err = readPaths(detail.label, values)
			clause.AppliesTo = append(clause.AppliesTo, more...)
		default:
			more, err = readCommands(values)
			commands = append(commands, more...)
		}
		faults = append(faults, err)
	}
	clause.Check = strings.Join(commands, ") && (")
	if len(commands) > 1 {
		clause.Check = "(" + clause.Check + ")"
	}
	return cmp.Or(faults...)
}

func readPaths(label string, values []string) (paths []string, err error) {
	label = strings.Trim(label, "*_:： ")
	for _, value := range values {
		if everyPath().MatchString(value) {
			return nil, fmt.Errorf("“%s: %s” names no path; write `**` for every file", label, value)
		}
		if noPath().MatchString(value) {
			return nil, nil
		}
		paths = append(paths, decodePaths(link().ReplaceAllString(value, "$1$2"))...)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("“%s:” names no path; put them on its line, with commas between", label)
	}
	return paths, nil
}

func readCommands(values []string) (commands []string, err error) {
	if len(values) == 0 {
		values = []string{""} // It is refused below.
	}
	for _, value := range values {
		command, err := decodeCommand(value)
		if err != nil {
			return nil, err
		}
		commands = append(commands, command)
	}
	return commands, nil
}

// clauseList returns clauses as the Markdown list that [Parse] reads.
func clauseList(clauses []events.Clause, v text.Voice) string {
	var lines []string
	for _, clause := range clauses {
		lines = append(lines, "- "+labelOf(clause, v)+": "+escapeMarks(encode(clause.Text, "  ")))
		if len(clause.Paths) > 0 {
			lines = append(lines, v.Say("  - Protected paths: %s", "  - 보호 경로: %s", encodePaths(clause.Paths)))
		}
		if clause.Check != "" {
			lines = append(lines, v.Say("  - Check: %s", "  - 검사: %s", encodeCommand(clause.Check)))
		}
		if len(clause.AppliesTo) > 0 {
			lines = append(lines, v.Say("  - Applies to: %s", "  - 적용 경로: %s", encodePaths(clause.AppliesTo)))
		}
		lines = append(lines, historyLines(clause.Earlier, v)...)
	}
	return strings.Join(lines, "\n")
}

// escapeMarks keeps words in brackets at either end of a clause's text from being taken for a misplaced mark.
func escapeMarks(markdown string) string {
	return strayMarks().ReplaceAllStringFunc(markdown, strings.NewReplacer(")", `\)`, "]", `\]`).Replace)
}

// withdrawnItem returns the item of a clause that no longer holds. The last of its history says why.
func withdrawnItem(clause events.Clause, v text.Voice) string {
	item := fmt.Sprintf("- ~~%s: %s~~", labelOf(clause, v), struckText(clause.Text))
	return strings.Join(append([]string{item}, historyLines(clause.Earlier, v)...), "\n")
}

func labelOf(clause events.Clause, v text.Voice) string {
	var marks []string
	if mark := v.Say("boundary", "경계"); clause.Boundary && clause.ID != mark {
		marks = append(marks, mark)
	}
	if clause.Span != "" {
		marks = append(marks, verify.SpanName(clause.Span, v))
	}
	if len(marks) == 0 {
		return "**" + clause.ID + "**"
	}
	return "**" + clause.ID + "** (" + strings.Join(marks, ", ") + ")"
}

func historyLines(history []events.Superseded, v text.Voice) (lines []string) {
	for _, old := range history {
		if old.Text == "" {
			lines = append(lines, v.Say("  - Withdrawn %s: %s", "  - 철회됨 %s: %s", old.Date, struckText(old.Why)))
			continue
		}
		lines = append(lines, v.Say("  - Superseded %s: ~~%s~~ — %s", "  - 대체됨 %s: ~~%s~~ — %s",
			old.Date, struckText(old.Text), struckText(old.Why)))
	}
	return lines
}

// struckText returns some words as one line of Markdown with no tilde, so that they cannot end a strike-through.
func struckText(words string) string {
	if strings.Contains(words, "~") {
		return strings.ReplaceAll(escape(text.Line(words)), `\~`, entity('~'))
	}
	return encode(text.Line(words), "")
}
