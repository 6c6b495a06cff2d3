package eventlog

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A Subscription says which events to follow.
type Subscription struct {
	Session string // empty for all
	// After is the position to start after. Use 0 for all events, or [Log.Head] for new events only.
	After uint64
	// Durable, if set, is a name under which the position is saved. A later
	// subscription with that name continues from there, and its After is ignored.
	Durable string
}

// Head returns the position of the last event.
func (l *Log) Head(ctx context.Context) (uint64, error) {
	state, err := l.state(ctx)
	return state.LastSeq, err
}

// Follow yields events in the order of the log, and waits for more until ctx ends.
// It reads only as fast as the loop asks, so a slow reader delays no one and builds up no backlog
// in memory. An error while reading is yielded and does not end the loop: break to end it.
//
// A durable subscriber gets each event at least once. An event counts as
// handled when the loop asks for the next one.
func (l *Log) Follow(ctx context.Context, s Subscription) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		news, stop, err := l.News(cmp.Or(s.Session, "*"))
		if err != nil {
			yield(Record{}, err)
			return
		}
		defer stop()
		mark, err := l.bookmark(ctx, s)
		if err != nil {
			yield(Record{}, err)
			return
		}
		defer mark.save(context.WithoutCancel(ctx))
		for l.drain(ctx, s.Session, mark, yield) {
			select {
			case <-ctx.Done():
				return
			case <-news:
			case <-time.After(time.Second): // notices can be lost
			}
		}
	}
}

// drain yields what is stored after the bookmark, and reports whether to go on.
func (l *Log) drain(ctx context.Context, session string, mark *bookmark, yield func(Record, error) bool) bool {
	for record, err := range l.After(ctx, session, mark.position) {
		if ctx.Err() != nil || !yield(record, err) {
			return false
		}
		if damage, ok := errors.AsType[*DamageError](err); ok {
			record.Position = damage.Position
		}
		mark.position = max(mark.position, record.Position)
		if mark.position >= mark.saved+batchSize {
			mark.save(ctx)
		}
	}
	mark.save(ctx)
	return true
}

// A bookmark is a subscriber's position.
type bookmark struct {
	bucket          jetstream.KeyValue // nil unless it is durable
	name            string
	position, saved uint64
}

// bookmark returns the position to start from. For a durable subscription it loads the saved
// position, or saves s.After if the name is new.
func (l *Log) bookmark(ctx context.Context, s Subscription) (*bookmark, error) {
	b := &bookmark{name: s.Durable, position: s.After, saved: s.After}
	if s.Durable == "" {
		return b, nil
	}
	return b, l.conn.Do(ctx, "open the subscription "+s.Durable, func(ctx context.Context) (err error) {
		if b.bucket, err = l.conn.Bookmarks(ctx); err != nil {
			return err
		}
		entry, err := b.bucket.Get(ctx, b.name)
		if errors.Is(err, jetstream.ErrKeyNotFound) {
			_, err = b.bucket.PutString(ctx, b.name, strconv.FormatUint(b.position, 10))
		} else if err == nil {
			b.position, err = strconv.ParseUint(string(entry.Value()), 10, 64)
			b.saved = b.position
		}
		return err
	})
}

// save stores the position of a durable subscriber. It ignores errors, because the only
// effect of a failed save is that some events are delivered again.
func (b *bookmark) save(ctx context.Context) {
	if b.bucket == nil || b.position == b.saved {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if _, err := b.bucket.PutString(ctx, b.name, strconv.FormatUint(b.position, 10)); err == nil {
		b.saved = b.position
	}
}
