package contract

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/text"
)

// The bounds on what a scan is shown, in characters. The total counts references and paths too.
const (
	maxRelevantLength = 1500
	maxClauseLength   = 600
)

var (
	// withdrawn matches the status of a record that no longer holds, or never did.
	withdrawn  = lazy.Regexp(`(?i)^\PL*(?:super[sc]eded|deprecated|rejected|거부|거절|기각|반려)|대체됨|^대체|폐기`)
	fileNumber = lazy.Regexp(`^\d+`)
)

// Relevant returns the clauses that share real words with a request, the best first, within a small budget.
// A word counts for more the fewer clauses have it. Of two equal clauses, that of the later record comes first.
func Relevant(records []Record, request string) []events.RecordedClause {
	type match struct {
		record Record
		clause events.RecordedClause
		shared []string
		score  float64
	}
	wanted := newVocabulary(request)
	var matches []match
	clausesWith := map[string]int{}
	for _, record := range slices.Backward(records) {
		if record.Withdrawn() {
			continue
		}
		for _, clause := range record.Clauses {
			words := fullText(clause)
			shared := wanted.sharedWith(words)
			if len(shared) == 0 { // A clause may say only "it", and leave its subject to the record's title.
				words = "(" + text.Clip(record.Title, 80) + ") " + words
				shared = wanted.sharedWith(record.Title)
			}
			for _, word := range shared {
				clausesWith[word]++
			}
			if len(shared) > 0 {
				recorded := events.RecordedClause{Ref: clause.ID, Path: record.Path, Text: words}
				matches = append(matches, match{record: record, clause: recorded, shared: shared})
			}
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
		m.clause.Text = text.Clip(m.clause.Text, maxClauseLength)
		if utf8.RuneCountInString(m.clause.Text) > room {
			continue
		}
		m.clause.Ref = m.record.name(records) + "/" + m.clause.Ref
		if length := utf8.RuneCountInString(m.clause.Ref + m.clause.Path + m.clause.Text); length <= room {
			relevant = append(relevant, m.clause)
			room -= length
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

// name returns what tells a record from the others: its number, or else its file's name, or else its whole path.
func (r Record) name(all []Record) string {
	stem := func(r Record) string { return strings.TrimSuffix(path.Base(r.Path), path.Ext(r.Path)) }
	number := func(r Record) string { return fileNumber().FindString(path.Base(r.Path)) }
	for _, nameOf := range []func(Record) string{number, stem} {
		name := nameOf(r)
		isTwin := func(other Record) bool { return other.Path != r.Path && nameOf(other) == name }
		if name != "" && !slices.ContainsFunc(all, isTwin) {
			return name
		}
	}
	return strings.TrimSuffix(r.Path, path.Ext(r.Path))
}
