package rules_test

import (
	"slices"
	"testing"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/projections"
)

const saved = "../../../cmd/ponder/testdata/format1/session.jsonl"

// An import may contain anything. So any event, at any place in a real session, must either be
// refused or leave a state that can be shown and decided on.
func FuzzEvent(f *testing.F) {
	all := testkit.Recorded(saved)
	for i, e := range all {
		line := testkit.Must(e.MarshalJSON())
		f.Add(line, uint8(i))
		f.Add(line, uint8(i*7+3))
	}
	f.Fuzz(func(t *testing.T, line []byte, place uint8) {
		var e events.Event
		if e.UnmarshalJSON(line) != nil {
			return
		}
		e.Sequence = int(place)%len(all) + 1
		history := append(slices.Clone(all[:e.Sequence-1]), testkit.Stored(t, e))
		s, err := projections.Fold("s", history)
		if _, auditErr := rules.Audit("s", history); err != nil && auditErr == nil {
			t.Fatalf("the audit passes what cannot be folded: %v", err)
		}
		if err != nil {
			return
		}
		s.Narration(0, "")
		s.Graph.Tree()
		rules.Next(s)
		if r := s.Last(); r != nil {
			r.Report("")
			for _, step := range r.Open() {
				rules.Offer(s, step)
			}
		}
	})
}

// Any text, given as the reply to any step, is either refused or becomes an event that passes the audit.
func FuzzReply(f *testing.F) {
	all := testkit.Recorded(saved)
	var places []int
	for i, e := range all {
		if reply, ok := e.Data.(events.Reply); ok {
			f.Add("Here:\n```json\n"+testkit.JSON(reply)+"\n```", uint8(len(places)))
			places = append(places, i)
		}
	}
	f.Fuzz(func(t *testing.T, reply string, place uint8) {
		i := places[int(place)%len(places)]
		table := &testkit.Table{T: t, Session: testkit.Must(projections.Fold("s", all[:i]))}
		if table.Try(rules.Submit{Step: all[i].Data.(events.Reply).Closes().Step, Reply: reply}) == nil {
			if _, auditErr := rules.Audit("s", table.Events); auditErr != nil {
				t.Fatal(auditErr)
			}
		}
	})
}
