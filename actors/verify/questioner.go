package verify

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/internal/evidence"
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/verify"
)

// questionerTasks has one task: to review one part of a change.
var questionerTasks = protocol.Tasks{
	events.TaskVerify: protocol.Define(prompts, "verify.tmpl", acceptReview).WithLookups(),
}

// Checks returns what the review of one part is checked against.
func Checks(s *verify.State, step *run.Step) events.Checks {
	var checks events.Checks
	for _, input := range step.Inputs {
		if input.Part == events.PartChange && uint(input.Index) < uint(len(s.Settings.Parts)) {
			checks.Quotable = append(checks.Quotable, s.Settings.Parts[input.Index])
		}
	}
	for _, clause := range s.Settings.Clauses {
		checks.Clauses = append(checks.Clauses, clause.ID)
		if clause.Boundary {
			checks.Boundaries = append(checks.Boundaries, clause.ID)
		}
	}
	return checks
}

// acceptReview refuses a review unless it has one verdict on every clause, and each met verdict has real evidence.
func acceptReview(review events.Review, checks events.Checks) (events.Reply, error) {
	sources := evidence.In(checks.Quotable...)
	missing := slices.Clone(checks.Clauses)
	for i := range review.Clauses {
		check := &review.Clauses[i]
		given := strings.TrimSpace(check.ID)
		at := slices.IndexFunc(missing, func(id string) bool { return strings.EqualFold(id, given) })
		if at < 0 {
			return nil, fmt.Errorf("clauses[%d].id %.40q is no clause, or is given twice; the clauses are %s",
				i, check.ID, strings.Join(checks.Clauses, ", "))
		}
		check.ID = missing[at]
		missing = slices.Delete(missing, at, at+1)
		check.Evidence = diffMark.ReplaceAllString(check.Evidence, "")
		switch {
		case isQuoted(check.Evidence, sources):
		case check.Verdict != events.VerdictMet || slices.Contains(checks.Boundaries, check.ID):
			check.Evidence = "" // The verdict stands without it, and a report must not show it as a quotation.
		default:
			return nil, fmt.Errorf("clauses[%d] (%s) is met, so its evidence must be lines copied exactly from the "+
				"change or from an excerpt, and %.80q is not; if nothing shows it, the verdict is unknown",
				i, check.ID, check.Evidence)
		}
	}
	if len(missing) > 0 {
		return nil, errors.New("clauses has no verdict on " + strings.Join(missing, ", "))
	}
	return &events.ChangeChecked{Review: review}, nil
}

var (
	// breaks are where a quotation may leave something out: between lines, and at an ellipsis.
	breaks = regexp.MustCompile(`\n|…|\s\.\.\.\s`)
	// diffMark is the sign before a line that was added. A report reads better without it.
	diffMark = regexp.MustCompile(`(?m)^\+`)
	// aWord tells a piece of a quotation from mere punctuation, which any change has.
	aWord = regexp.MustCompile(`[\pL\pN]`)
)

// isQuoted reports whether every piece of a quotation is in a source. Lines are looked up one by one, because a diff
// puts a mark before each of them.
func isQuoted(quotation string, sources evidence.Sources) bool {
	pieces := breaks.Split(quotation, -1)
	pieces = slices.DeleteFunc(pieces, func(piece string) bool { return !aWord.MatchString(piece) })
	const fewestLetters = 4 // Any change has an "e" in it.
	enough := len(aWord.FindAllString(quotation, fewestLetters)) == fewestLetters
	return enough && !slices.ContainsFunc(pieces, func(piece string) bool { return !sources.Has(piece) })
}
