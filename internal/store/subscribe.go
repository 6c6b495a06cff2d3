package store

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
)

// A Subscription says which events to follow.
type Subscription struct {
	Session string  // empty for all
	Type    string  // a prefix, with or without "ponder."
	After   *uint64 // a position; nil for what is to come
	Durable string
}

// Subscribe returns the events as they are stored, and the position that they come after. See [eventlog.Log.Follow].
func (s *Store) Subscribe(
	ctx context.Context,
	to Subscription,
) (_ iter.Seq2[eventlog.Record, error], after uint64, err error) {
	follow := eventlog.Subscription{Durable: to.Durable}
	if to.Durable != "" && !events.ValidName(strings.ToLower(to.Durable)) {
		return nil, 0, invalid("a durable name is up to 64 letters, digits, hyphens or underscores")
	}
	if to.Session != "" {
		if follow.Session, err = s.Resolve(ctx, to.Session); err != nil {
			return nil, 0, err
		}
	}
	head, err := s.Log.Head(ctx)
	if err != nil {
		return nil, 0, err
	}
	if follow.After = *cmp.Or(to.After, &head); follow.After > head {
		return nil, 0, invalid("the log ends at position %d, so position %d is from another log; start again from 0",
			head, follow.After)
	}
	prefix := "ponder." + strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(to.Type), "ponder"), ".")
	wanted := func(p events.Payload) bool { return strings.HasPrefix(p.EventType(), prefix) }
	if !slices.ContainsFunc(events.Logged(), wanted) {
		return nil, 0, invalid("no type of event starts with %.60q; `ponder schema` lists them", prefix)
	}
	return func(yield func(eventlog.Record, error) bool) {
		for record, err := range s.Log.Follow(ctx, follow) {
			if (err != nil || wanted(record.Data)) && !yield(record, err) {
				return
			}
		}
	}, follow.After, nil
}
