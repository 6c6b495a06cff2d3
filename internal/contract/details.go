package contract

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// This file writes a clause with the labelled lines under it, and reads those lines back.

const labelEnd = `[*_]*\s*[:：](?:\*\*(?:\s|$)|__)?\s*`

var (
	checkLabel   = lazy.Regexp(`(?i)^[*_]*(?:checks?|검사)` + labelEnd)
	appliesLabel = lazy.Regexp(`(?i)^[*_]*(?:applies[ -]to|적용 ?경로)` + labelEnd)
	// historyLine matches what an amendment leaves. Its groups are the date, the old words and the reason.
	historyLine = lazy.Regexp(`(?i)^(?:superseded|withdrawn|대체됨|철회됨) (\d{4}-\d\d-\d\d): (?:~~(.*?)~~ — )?(.*)$`)
)

// isDetail reports whether a line belongs to the clause above it, however it is indented.
// Without code after it, "Check:" may begin a clause of its own.
func isDetail(line string) bool {
	isCheck := checkLabel().MatchString(line) && strings.HasPrefix(checkLabel().ReplaceAllString(line, ""), "`")
	return isCheck || pathsLabel().MatchString(line) || appliesLabel().MatchString(line) || historyLine().MatchString(line)
}

// readDetails gives a clause what some labelled lines say of it. If it has several checks, all of them must pass.
func readDetails(clause *events.Clause, lines []string) error {
	var commands []string
	for _, line := range lines {
		if history := historyLine().FindStringSubmatch(line); history != nil {
			earlier := events.Superseded{Date: history[1], Text: decode(history[2]), Why: decode(history[3])}
			clause.Earlier = append(clause.Earlier, earlier)
		} else if appliesLabel().MatchString(line) {
			paths := decodePaths(appliesLabel().ReplaceAllString(line, ""))
			if len(paths) == 0 {
				return errors.New("“Applies to:” names no path; put them on its line, with commas between")
			}
			clause.AppliesTo = append(clause.AppliesTo, paths...)
		} else if command, err := decodeCommand(checkLabel().ReplaceAllString(line, "")); err == nil {
			commands = append(commands, command)
		} else {
			return err
		}
	}
	if clause.Check = strings.Join(commands, ") && ("); len(commands) > 1 {
		clause.Check = "(" + clause.Check + ")"
	}
	return nil
}

// clauseList returns clauses as the Markdown list that [Parse] reads.
func clauseList(clauses []events.Clause, v text.Voice) string {
	var lines []string
	for _, clause := range clauses {
		lines = append(lines, "- "+labelOf(clause, v)+": "+encode(clause.Text, "  "))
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
