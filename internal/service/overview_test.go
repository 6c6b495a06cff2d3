package service_test

import (
	"slices"
	"testing"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/store"
)

// waiting returns the ids of the sessions that wait, and whether that list is complete.
func (n node) waiting(limit int) (ids []string, complete bool) {
	asks, complete, err := n.Waiting(n.t.Context(), limit)
	for _, ask := range testkit.Must(asks, err) {
		ids = append(ids, ask.Session)
	}
	return ids, complete
}

func TestWhatWaitsFollowsTheLog(t *testing.T) {
	t.Parallel()
	n := open(t, t.TempDir(), testkit.Scoring())
	expect := func(limit int, want ...string) {
		t.Helper()
		if got, complete := n.waiting(limit); !complete || !slices.Equal(got, want) {
			t.Errorf("got %v (complete: %t), want %v", got, complete, want)
		}
	}
	expect(5)
	first := n.run(service.Start{Protocol: events.Think, Input: "Do S1a"})
	second := n.run(service.Start{Protocol: events.Think, Input: "Do S0a"})
	expect(5, second.Session, first.Session)
	expect(1, second.Session)

	n.finish(first)
	testkit.Must(n.Cancel(t.Context(), second.Session))
	expect(5)

	fork := testkit.Must(n.Fork(t.Context(), first.Session, service.Fork{Question: "question_1"}, events.ViaCommand))
	expect(5, fork.Session)
	want := []store.ForkLink{{Session: fork.Session, At: fork.Sequence}}
	if got := testkit.Must(n.Forks(t.Context(), first.Session)); !slices.Equal(got, want) {
		t.Errorf("got the forks %v, want %v", got, want)
	}
}

func TestWhatWaitsIsFoundInALongLog(t *testing.T) {
	t.Parallel()
	n := open(t, t.TempDir(), testkit.Scoring(.9))
	n.LimitOverview(3, 1)
	n.run(socratic("Q"))
	old := n.run(service.Start{Protocol: events.Think, Input: "Do S1a"}).Session
	latest := n.run(service.Start{Protocol: events.Think, Input: "Do S1b"}).Session

	got, complete := n.waiting(5)
	if complete || !slices.Equal(got, []string{latest}) {
		t.Errorf("at first: %v (complete: %t), want only %s", got, complete, latest)
	}
	for range 20 {
		got, complete = n.waiting(5)
	}
	if !complete || !slices.Equal(got, []string{latest, old}) {
		t.Errorf("in the end: %v (complete: %t), want %s and %s", got, complete, latest, old)
	}
}
