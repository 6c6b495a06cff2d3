package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
)

// ErrProse is the kind of bad input that has no clauses which code can read. A model may still draw some out of it.
var ErrProse = fmt.Errorf("%w: prose", actors.ErrInvalid)

// formats are tried in turn, and each reads what those before it have left. The first to find something names the file.
var formats = []struct {
	name string
	read func([]*entry) ([]requirement, error)
}{
	{"openspec", readOpenSpec},
	{"kiro", readKiro},
	{"spec-kit", readSpecKit},
	{"acceptance-criteria", readCriteria},
}

var (
	draftStatus   = lazy.Regexp(`^\PL*(?:draft|초안)`)
	openQuestion  = lazy.Regexp(`(?i)\[\W*needs[ _-]clarification`)
	decisionTitle = lazy.Regexp(`(?i)^\PL*(?:decision( outcome)?|결정)\PL*$`)
	// binding matches the words with which a specification demands something.
	binding = lazy.Regexp(`\b(?:SHALL|MUST)\b`)
	// halfShape matches a heading that promises clauses.
	halfShape = lazy.Regexp(`(?i)^\PL*(?:functional requirements|(?:added|modified|renamed) requirements)`)
)

// A requirement is a clause as another tool's file has it.
type requirement struct {
	line     int
	id, text string
	// isOut says that it has been removed or struck out.
	isOut bool
}

// newRequirement returns the requirement that some entries make, and marks them as read.
// words stands for the first entry, and has no id.
func newRequirement(id, words string, entries []*entry) requirement {
	lines := []string{decode(words)}
	for _, e := range entries[1:] {
		switch {
		case e.isCode:
			lines = append(lines, e.words)
		case e.number != "":
			lines = append(lines, e.number+". "+decode(e.words))
		case e.isItem:
			lines = append(lines, "- "+decode(e.words))
		default:
			lines = append(lines, decode(e.words))
		}
	}
	for _, e := range entries {
		e.isRead = true
	}
	return requirement{
		line:  entries[0].line,
		id:    id,
		text:  strings.TrimSpace(strings.Join(lines, "\n")),
		isOut: isStruck(words) || id != "" && struckStart().MatchString(entries[0].words),
	}
}

// readForeign reads a document that has no heading for clauses. record has what is known of it already.
func (d *document) readForeign(record Record) (Record, error) {
	if record.Session != "" { // Ponder wrote it, so someone has taken the heading away.
		return Record{}, invalid("the record has no clauses: it has no heading %q or %q to list them under",
			clausesHeading.english, clausesHeading.korean)
	}
	entries, unclosed := d.outline()
	if isDecisionRecord(entries, record.Status) {
		return record, prose("its decision is in prose, and it has no heading %q or %q",
			clausesHeading.english, clausesHeading.korean)
	}
	var found []requirement
	for _, format := range formats {
		more, err := format.read(entries)
		if err != nil {
			return record, err
		}
		if len(more) > 0 {
			record.Format = cmp.Or(record.Format, format.name)
		}
		found = append(found, more...)
	}
	if len(found) == 0 {
		return record, whyProse(entries)
	}
	if unclosed > 0 {
		return record, invalid("line %d opens a code fence or a comment that hides the rest of the file; close it",
			unclosed)
	}
	if draftStatus().MatchString(record.Status) { // The tools write it, and nobody changes it.
		record.Status = ""
	}
	var err error
	record.Clauses, err = clausesFrom(found)
	return record, err
}

// isDecisionRecord reports whether a file is in Nygard's shape or MADR's. To read only a list in such a file would
// drop its decision.
func isDecisionRecord(entries []*entry, status string) bool {
	return slices.ContainsFunc(entries, func(e *entry) bool {
		if e.level == 0 || e.level > 2 {
			return false
		}
		match := decisionTitle().FindStringSubmatch(e.plain())
		return match != nil && (match[1] != "" || status != "")
	})
}

func prose(format string, args ...any) error {
	return actors.Refuse(ErrProse, "it has no clauses that code can read: "+format, args...)
}

// whyProse returns the refusal of a file in which no reader has found anything.
func whyProse(entries []*entry) error {
	for _, e := range entries {
		if isCriteriaLabel(e) || e.level > 0 && (halfShape().MatchString(e.plain()) || kiroNumber(e) != "") {
			return prose("line %d, %.40q, has nothing under it in a known form, such as FR-001, "+
				"“### Requirement: Name” or a list of acceptance criteria", e.line, e.plain())
		}
	}
	return prose("it has no heading %q, %q or %q, and no requirements of spec-kit, OpenSpec or Kiro",
		clausesHeading.english, clausesHeading.korean, "Acceptance Criteria")
}

// clausesFrom returns the requirements that are in force, in the order of the file.
func clausesFrom(found []requirement) (clauses []events.Clause, err error) {
	slices.SortStableFunc(found, func(a, b requirement) int { return a.line - b.line })
	lineOf := map[string]int{}
	for _, r := range found {
		key := strings.ToLower(r.id)
		switch {
		case r.isOut:
			continue
		case lineOf[key] > 0:
			return nil, invalid("lines %d and %d both have the id %s; give one of them another",
				lineOf[key], r.line, r.id)
		case r.text == "":
			return nil, invalid("line %d: %s has no text; write it, or delete it", r.line, r.id)
		case openQuestion().MatchString(codeSpans().ReplaceAllString(r.text, "")):
			return nil, invalid("line %d: %s still says [NEEDS CLARIFICATION], so no change can be held to it; "+
				"settle it, or strike it out with ~~", r.line, r.id)
		}
		lineOf[key] = r.line
		clauses = append(clauses, events.Clause{ID: r.id, Text: norm.NFC.String(r.text), Span: events.ThisTask})
	}
	if len(clauses) == 0 {
		return nil, actors.Refuse(ErrWithdrawn, "all its requirements are removed or struck out, so none is in force")
	}
	return clauses, nil
}
