package eventlog

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
)

func (l *Log) state(ctx context.Context, options ...jetstream.StreamInfoOpt) (jetstream.StreamState, error) {
	var state jetstream.StreamState
	err := l.conn.Do(ctx, "inspect the log", func(ctx context.Context) error {
		stream, err := l.conn.JetStream.Stream(ctx, events.LogStream)
		if err != nil {
			return err
		}
		info := stream.CachedInfo()
		if len(options) > 0 {
			if info, err = stream.Info(ctx, options...); err != nil {
				return err
			}
		}
		state = info.State
		return nil
	})
	return state, err
}

// Sessions returns the ids that start with a prefix, sorted.
func (l *Log) Sessions(ctx context.Context, prefix string) ([]string, error) {
	state, err := l.state(ctx, jetstream.WithSubjectFilter(events.LogSubject("*")))
	var ids []string
	for subject := range state.Subjects {
		if id := strings.TrimPrefix(subject, events.LogSubject("")); strings.HasPrefix(id, prefix) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids, err
}

// NewestSessions yields the id of each session once, the last written first. It walks
// the stream backwards, so the first few cost the same in a log of any size.
func (l *Log) NewestSessions(ctx context.Context) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		state, err := l.state(ctx)
		if err != nil {
			yield("", err)
			return
		}
		seen := map[string]bool{}
		for last := state.LastSeq; last > 0; last -= min(last, batchSize) {
			var window []string
			for m, err := range l.messages(ctx, "", last-min(last, batchSize)+1, batchSize) {
				if Damaged(err) {
					continue // reading its session reports it
				} else if err != nil {
					yield("", err)
					return
				}
				if m.position <= last {
					window = append(window, m.session)
				}
				if m.position >= last {
					break
				}
			}
			for _, id := range slices.Backward(window) {
				if !seen[id] && !yield(id, nil) {
					return
				}
				seen[id] = true
			}
		}
	}
}

// OldestSessions yields the id of each session once, the oldest first. On a sound log it uses constant memory.
// If events are missing from the stream, it yields an error and continues.
func (l *Log) OldestSessions(ctx context.Context) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		damaged := false
		seen := map[string]bool{} // the sessions that have had an event since the first damage
		for m, err := range l.messages(ctx, "", 1, batchSize) {
			damaged = damaged || err != nil
			if damaged && err == nil && !seen[m.session] {
				// The event that is marked as the session's first may be among the lost.
				seen[m.session] = true
				m.first, err = l.isFirstStored(ctx, m)
			}
			if (m.first || err != nil) && !yield(m.session, err) {
				return
			}
		}
	}
}

// isFirstStored reports whether the stream has no earlier message of the same session.
func (l *Log) isFirstStored(ctx context.Context, m message) (first bool, err error) {
	err = l.conn.Do(ctx, "read the log", func(ctx context.Context) error {
		batch, _, err := l.batch(ctx, events.LogSubject(m.session), 1, 1)
		first = len(batch) > 0 && batch[0].position == m.position
		return err
	})
	return first, err
}
