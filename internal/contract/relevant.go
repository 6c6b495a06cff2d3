package contract

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// The bounds on what a scan is shown, in characters. The total counts the refs too.
const (
	maxRelevantLength = 3000
	maxClauseLength   = 600
)

// Relevant returns the lasting clauses that a scan is shown: all of them, if they fit a small budget. Otherwise it
// returns those that share real words with the request, the best first. A word counts for more the fewer clauses have
// it. Of two equal clauses, that of the later record comes first.
func (s Shelf) Relevant(request string) []events.RecordedClause {
	type match struct {
		clause events.RecordedClause
		shared []string
		score  float64
	}
	length := func(m match) int { return utf8.RuneCountInString(m.clause.Ref + m.clause.Text) }
	wanted := newVocabulary(request)
	var matches []match
	clausesWith := map[string]int{}
	total := 0
	for _, record := range slices.Backward(s.Records) {
		for _, clause := range record.Lasting() {
			words := fullText(clause)
			m := match{shared: wanted.sharedWith(words)}
			if len(m.shared) == 0 { // A clause may say only "it", and leave its subject to the record's title.
				words = "(" + text.Clip(record.Title, 80) + ") " + words
				m.shared = wanted.sharedWith(record.Title)
			}
			for _, word := range m.shared {
				clausesWith[word]++
			}
			m.clause = events.RecordedClause{
				Ref: s.Ref(record.Path, clause.ID), Path: record.Path, Text: text.Clip(words, maxClauseLength),
			}
			matches = append(matches, m)
			total += length(m)
		}
	}
	for i := range matches {
		for _, word := range matches[i].shared {
			matches[i].score += 1 + 1/float64(clausesWith[word])
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })

	var relevant []events.RecordedClause
	room := maxRelevantLength
	for _, m := range matches {
		if length(m) <= room && (total <= maxRelevantLength || m.score > 0) {
			relevant = append(relevant, m.clause)
			room -= length(m)
		}
	}
	return relevant
}

// fullText returns a clause's text, with the protected paths that the text does not name.
func fullText(clause events.Clause) string {
	named := func(path string) bool { return strings.Contains(clause.Text, path) }
	if paths := slices.DeleteFunc(slices.Clone(clause.Paths), named); len(paths) > 0 {
		return clause.Text + " (must not change: " + strings.Join(paths, ", ") + ")"
	}
	return clause.Text
}
