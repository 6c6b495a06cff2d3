// Package diff shows where the decisions and conclusions of two sessions part.
package diff

import (
	"cmp"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
)

// A Diff compares two sessions.
type Diff struct {
	A           string       `json:"a"`
	B           string       `json:"b"`
	Shared      int          `json:"shared_events"` // the length of the history that they have in common
	Differences []Difference `json:"differences"`
}

// A Difference is one fact on which the two sessions differ. A or B is empty if that session lacks the fact.
type Difference struct {
	What string `json:"what"`
	A    string `json:"a"`
	B    string `json:"b"`
}

// Of compares two sessions, which need not be related.
func Of(a, b *projections.Session) Diff {
	d := Diff{A: a.ID, B: b.ID, Shared: sharedEvents(a, b), Differences: []Difference{}}
	for _, pair := range differing(a, b, text.Voice(events.English)) {
		d.Differences = append(d.Differences, Difference{cmp.Or(pair.a.name, pair.b.name), pair.a.value, pair.b.value})
	}
	return d
}

func sharedEvents(a, b *projections.Session) (count int) {
	for count < min(len(a.Events), len(b.Events)) && a.Events[count].ID == b.Events[count].ID {
		count++
	}
	return count
}

// InWords returns the same differences as [Of], worded for a reader and not for a program.
func InWords(a, b *projections.Session, v text.Voice) (differences []Difference) {
	for _, pair := range differing(a, b, v) {
		differences = append(differences, Difference{cmp.Or(pair.a.label, pair.b.label), pair.a.words, pair.b.words})
	}
	return differences
}

// A pair is one fact as two sessions have it. A session that lacks it has the zero fact.
type pair struct{ a, b fact }

func differing(a, b *projections.Session, v text.Voice) (pairs []pair) {
	ours, theirs := factsOf(a, v), factsOf(b, v)
	seen := map[string]bool{}
	for _, name := range slices.Concat(ours.order, theirs.order) {
		if !seen[name] && ours.byName[name].value != theirs.byName[name].value {
			pairs = append(pairs, pair{ours.byName[name], theirs.byName[name]})
		}
		seen[name] = true
	}
	return pairs
}

// Report compares two sessions for a reader, as Markdown.
func Report(a, b *projections.Session, v text.Voice) string {
	r := &text.Report{Voice: v}
	r.Heading(1, "Diff", "비교")
	r.Add(v.Say("They share their first %d events.", "처음 %d개의 이벤트가 같습니다.", sharedEvents(a, b)))
	differences := InWords(a, b, v)
	if len(differences) == 0 {
		r.Add(v.Say("Their decisions and conclusions are the same.", "결정과 결론이 같습니다."))
		return r.String()
	}
	var rows [][]string
	for _, x := range differences {
		rows = append(rows, []string{text.Clip(x.What, 200), text.Clip(x.A, 400), text.Clip(x.B, 400)})
	}
	r.Table(v.Say("What | %s | %s", "항목 | %s | %s", a.ID, b.ID), rows)
	return r.String()
}
