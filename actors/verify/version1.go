package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ponder/ponder/actors/internal/evidence"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// This file is where version 1 of the rules differs. Only the audit of its stored runs needs it.

func resultOfVersion1(s *verify.State, reviews []verify.Review) *events.VerifyResult {
	result := &events.VerifyResult{Fits: true, Findings: findings(reviews), LeftOut: s.Settings.LeftOut}
	if s.Previous != nil {
		result.Since = s.Previous.Started.Run
	}
	for _, clause := range s.Settings.Clauses {
		check, _ := combine(clause, reviews)
		if touched := protected(clause, s.Settings.Paths); len(touched) > 0 {
			check = events.ClauseCheck{ID: clause.ID, Verdict: events.VerdictBroken}
			check.Reason = "A protected path has changed: " + text.Join(touched)
		}
		result.Fits = result.Fits && check.Verdict == events.VerdictMet
		outcome := events.ClauseOutcome{ClauseCheck: check, Text: clause.Text, Was: lastVerdict(s, clause)}
		result.Clauses = append(result.Clauses, outcome)
	}
	return result
}

// protected returns the changed paths that a clause protects. A pattern is a file, a folder or a glob, from the
// repository's root. As in .gitignore, one with no slash matches at any depth.
func protected(clause events.Clause, changed []string) []string {
	covers := func(pattern, file string) bool {
		pattern = strings.TrimRight(strings.ReplaceAll(strings.TrimSpace(pattern), `\`, "/"), "/")
		anyDepth := !strings.Contains(pattern, "/")
		pattern = strings.TrimPrefix(path.Clean(pattern), "/")
		if file == pattern || strings.HasPrefix(file, pattern+"/") { // A name may look like a glob: pages/[id].tsx.
			return true
		}
		if anyDepth {
			pattern = "**/" + pattern
		}
		return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
	}
	return slices.DeleteFunc(slices.Clone(changed), func(file string) bool {
		return !slices.ContainsFunc(clause.Paths, func(pattern string) bool { return covers(pattern, file) })
	})
}

// diffMark is the sign before a line that was added.
var diffMark = lazy.Regexp(`(?m)^\+`)

// quotedInVersion1 takes the diff's signs out of a check's evidence, and reports whether each piece is in a source.
func quotedInVersion1(check *events.ClauseCheck, quotable []string) bool {
	check.Evidence = diffMark().ReplaceAllString(check.Evidence, "")
	sources := evidence.In(quotable...)
	isMissing := func(piece string) bool { return !sources.Has(piece) }
	return letters(check.Evidence) >= 4 && !slices.ContainsFunc(pieces(check.Evidence), isMissing)
}
