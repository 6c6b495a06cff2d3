package queue

import "context"

// Slots limit how many messages some takers hold together. A message that has been asked for needs a slot too,
// since the server may send it at any moment.
type Slots struct {
	used   chan struct{}
	takers int
}

// NewSlots returns slots that a number of takers will share.
func NewSlots(count, takers int) *Slots {
	return &Slots{used: make(chan struct{}, count), takers: takers}
}

// reserve waits for a free slot, and returns how many it has reserved. A taker that shares with nobody gets every
// free slot, so that it can fetch a batch.
func (s *Slots) reserve(ctx context.Context) (int, error) {
	select {
	case s.used <- struct{}{}:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	reserved := 1
	for s.takers == 1 && len(s.used) < cap(s.used) {
		s.used <- struct{}{}
		reserved++
	}
	return reserved, nil
}

// scarce reports whether a taker that waits for a message could leave another taker without a slot.
func (s *Slots) scarce() bool { return cap(s.used)-len(s.used) < s.takers-1 }

func (s *Slots) free() { <-s.used }
