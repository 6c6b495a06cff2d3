package verify

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/verify"
)

// questionerTasks are to review one part of a change, and to judge the clauses that span several parts.
var questionerTasks = protocol.Tasks{
	events.TaskVerify: protocol.Define(prompts, "verify.tmpl", acceptReview).WithLookups(),
	events.TaskJoin:   protocol.Define(prompts, "join.tmpl", acceptReview),
}

// checksOf returns what a step's review is checked against.
func checksOf(s *verify.State, step *run.Step) events.Checks {
	var checks events.Checks
	for _, clause := range s.Settings.Clauses {
		checks.Clauses = append(checks.Clauses, clause.ID)
		if clause.Boundary || clause.Check != "" {
			checks.Boundaries = append(checks.Boundaries, clause.ID)
		}
	}
	part := s.PartOf(step)
	switch {
	case s.Started.Rules == 1:
		checks.Quotable = s.Settings.Parts[part:min(part+1, len(s.Settings.Parts))]
		return checks
	case part < len(s.Settings.Parts):
		checks.Diffs = []string{s.Settings.Parts[part]}
		for _, document := range s.Started.Context {
			checks.Files = append(checks.Files, events.Excerpt{Path: document.Name, Text: document.Text})
		}
	default:
		checks.Diffs = []string{quotedSoFar(s)}
	}
	for _, edit := range verify.TestEditsIn(s.Settings, part) {
		checks.TestEdits = append(checks.TestEdits, edit.ID)
	}
	checks.Records = s.Settings.Records()
	return checks
}

// quotedSoFar returns, as a diff, the lines that the reviews of the parts have quoted.
func quotedSoFar(s *verify.State) string {
	diff := "@@\n"
	for part := range s.Settings.Parts {
		sources := sourcesOf(s, part)
		for _, check := range s.Reviews[part].Clauses {
			for _, quote := range sources.find(check.Evidence) {
				sign := "+"
				if quote.Removed {
					sign = "-"
				}
				diff += sign + strings.ReplaceAll(quote.Text, "\n", "\n"+sign) + "\n"
			}
		}
	}
	return diff
}

// acceptReview refuses a review unless it has one verdict on every clause, and each met verdict has real evidence.
func acceptReview(review events.Review, checks events.Checks) (events.Reply, error) {
	sources := newSources(checks.Diffs, checks.Files, checks.Records)
	isQuoted := func(check *events.ClauseCheck) bool { return len(sources.find(check.Evidence)) > 0 }
	if len(checks.Diffs) == 0 {
		isQuoted = func(check *events.ClauseCheck) bool { return quotedInVersion1(check, checks.Quotable) }
	}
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

		switch {
		case isQuoted(check):
		case check.Verdict != events.VerdictMet || slices.Contains(checks.Boundaries, check.ID):
			check.Evidence = "" // The verdict stands without it, and a report must not show it as a quotation.
		default:
			return nil, fmt.Errorf("clauses[%d] (%s) is met, so its evidence must be whole lines, copied exactly from "+
				"the change, the context or a file of the project, and %.80q is not; a line that the change removes "+
				"needs its minus sign; if nothing shows it, the verdict is unknown", i, check.ID, check.Evidence)
		}
	}
	if len(missing) > 0 {
		return nil, errors.New("clauses has no verdict on " + strings.Join(missing, ", "))
	}
	if err := checkAccounts(review.TestEdits, checks.TestEdits); err != nil {
		return nil, err
	}
	return &events.ChangeChecked{Review: review}, nil
}

// checkAccounts refuses some accounts unless each test edit has exactly one. It corrects the letter case of their ids.
func checkAccounts(accounts []events.TestAccount, ids []string) error {
	for _, id := range ids {
		count := 0
		for i, account := range accounts {
			if strings.EqualFold(strings.TrimSpace(account.ID), id) {
				accounts[i].ID = id
				count++
			}
		}
		if count != 1 {
			return fmt.Errorf("test_edits must have one entry for each of %s", strings.Join(ids, ", "))
		}
	}
	return nil
}
