package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/text"
)

var (
	// withdrawn matches the status of a record that no longer holds, or never did. inPart matches the exception: a
	// record that is only partly superseded still holds.
	withdrawn = lazy.Regexp(`(?i)^\PL*(?:super[sc]eded|deprecated|rejected|거부|거절|기각|반려)|대체됨|^대체|폐기`)
	inPart    = lazy.Regexp(`^\PL*(?:part|super[sc]eded\W+(?:in part|partly|partially)\b)|(?:일부|부분).*(?:대체|폐기)`)
	undecided = lazy.Regexp(`(?i)^\PL*(?:proposed|draft|on hold|제안|초안|보류)`)

	statusLine   = lazy.Regexp(`(?i)^[-*+_| ]*(?:status|상태)[*_ ]*[:：|][*_ ]*([^|]+)`)
	supersededBy = lazy.Regexp(`(?i)^\PL*super[sc]eded by\b`)
	struckWords  = lazy.Regexp(`~~.*?~~`)
)

// Withdrawn reports whether the record no longer holds, or never did: by its status, or since all its clauses are gone.
func (r Record) Withdrawn() bool {
	byStatus := withdrawn().MatchString(r.Status) && !inPart().MatchString(r.Status)
	return byStatus || len(r.Clauses) == 0 && len(r.Gone) > 0
}

// ErrWithdrawn is the kind of bad input that names a contract which no longer holds.
var ErrWithdrawn = fmt.Errorf("%w: withdrawn", actors.ErrInvalid)

// NoContract returns the refusal of a record whose status says that it does not hold.
func (r Record) NoContract() error {
	return actors.Refuse(ErrWithdrawn, "%s has the status %q, so it is no contract", r.Path, text.Clip(r.Status, 60))
}

// IsUndecided reports whether the record's status says that nobody has accepted it yet.
func (r Record) IsUndecided() bool { return undecided().MatchString(r.Status) }

// status returns the status as older kinds of record give it: in a section of its own, or on a line under the title.
func (d *document) status() string {
	if lines := d.linesOutsideCode(d.sections[statusHeading]); len(lines) > 0 {
		if match := statusLine().FindStringSubmatch(lines[0]); match != nil { // The heading itself has it.
			return match[1]
		}
		// People often add the successor below, and leave "Accepted" where it was.
		i := slices.IndexFunc(lines, supersededBy().MatchString)
		if i > 0 && !inPart().MatchString(plainStatus(lines[1])) {
			return lines[i]
		}
		if len(lines) > 1 {
			return lines[1]
		}
	}
	for _, line := range d.linesOutsideCode(d.lead) {
		if match := statusLine().FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	return ""
}

// linesOutsideCode returns those lines of some blocks that are not code, which only shows an example.
func (d *document) linesOutsideCode(blocks []ast.Node) (lines []string) {
	for _, block := range blocks {
		switch kind := block.Kind(); {
		case kind == ast.KindFencedCodeBlock, kind == ast.KindCodeBlock:
		case block.Lines().Len() > 0:
			lines = append(lines, d.lines(block)...)
		default:
			lines = append(lines, d.linesOutsideCode(children(block))...)
		}
	}
	return slices.DeleteFunc(lines, struckOut().MatchString)
}

// plainStatus returns a status in lower case, with no emphasis and no words that are struck out.
func plainStatus(status string) string {
	return strings.Trim(strings.ToLower(norm.NFC.String(struckWords().ReplaceAllString(status, ""))), "*_ ")
}
