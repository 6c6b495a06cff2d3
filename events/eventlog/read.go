package eventlog

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
)

// A DamageError reports a missing event, or a stored message that is not a valid event.
type DamageError struct {
	Session  string
	Position uint64
	Problem  string
}

func (e *DamageError) Error() string {
	if e.Session == "" {
		return fmt.Sprintf("the log is damaged at position %d: %s", e.Position, e.Problem)
	}
	return fmt.Sprintf("the log is damaged at position %d, in session %s: %s", e.Position, e.Session, e.Problem)
}

// A Cursor is how far a reader has come in a session. The zero Cursor is its start.
type Cursor struct {
	Sequence int
	Position uint64
}

// Damaged reports whether an error is a [DamageError].
func Damaged(err error) bool {
	_, is := errors.AsType[*DamageError](err)
	return is
}

// Events yields a session's events after a cursor. For a fork, it first yields the inherited events.
// A missing event gives a [DamageError], so a damaged session never looks like a shorter one.
// Nothing is yielded after an error.
func (l *Log) Events(ctx context.Context, session string, after Cursor) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		isWholeRead := after.Position == 0
		// The second try follows a mend, or any other restart that the first may have run into.
		for try := 1; ; try++ {
			link := l.conn.Link()
			var problem error
			for r, err := range l.events(ctx, session, after) {
				if problem = err; err != nil {
					break
				}
				after.Sequence = r.Sequence
				if r.Session == session {
					after.Position = r.Position
				}
				if !yield(r, nil) {
					return
				}
			}
			if problem == nil && isWholeRead {
				problem = l.conn.Confirm(ctx)
			}
			if try < maxTries && (link.Err() != nil && (problem == nil || Damaged(problem)) || l.mends(ctx, problem)) {
				continue
			}
			if problem != nil {
				yield(Record{}, problem)
			}
			return
		}
	}
}

// maxTries bounds how often one read goes on after the log has been mended.
const maxTries = 3

// mends has the log mended if an error may be damage that is not on record yet. It reports whether there was any.
func (l *Log) mends(ctx context.Context, problem error) bool {
	damage, isDamage := errors.AsType[*DamageError](problem)
	isKnown := func(gap broker.Gap) bool {
		return gap.Repaired.IsZero() &&
			(gap.Session == damage.Session && gap.Session != "" || gap.To == damage.Position)
	}
	if !isDamage || slices.ContainsFunc(l.conn.KnownGaps(), isKnown) {
		return false
	}
	mended, err := l.conn.Mend(ctx)
	return mended && err == nil
}

func (l *Log) events(ctx context.Context, session string, after Cursor) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for r, err := range l.After(ctx, session, after.Position) {
			if fork, ok := r.Data.(*events.SessionForked); ok && err == nil && after.Position == 0 &&
				after.Sequence < fork.At {
				for inherited, err := range l.Events(ctx, fork.Parent, Cursor{}) {
					if err == nil && inherited.Sequence <= after.Sequence {
						continue
					}
					if !yield(inherited, err) || err != nil {
						return
					}
					after.Sequence++
					if after.Sequence == fork.At {
						break
					}
				}
			}
			after.Sequence++
			if err == nil && r.Sequence != after.Sequence {
				problem := fmt.Sprintf("event %d should come next, but event %d does", after.Sequence, r.Sequence)
				err = &DamageError{session, r.Position, problem}
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

// After yields the events stored after a position: those of one session, or all if session is empty.
// It continues after a [DamageError]. It detects positions that are missing from the stream,
// but it does not check a session's sequence numbers; [Log.Events] does.
func (l *Log) After(ctx context.Context, session string, position uint64) iter.Seq2[Record, error] {
	subject := ""
	if session != "" {
		subject = events.LogSubject(session)
	}
	return func(yield func(Record, error) bool) {
		// Most reads find nothing new. The server answers this from an index, while a batch read makes it scan.
		if subject != "" && position > 0 && l.lastOn(ctx, subject) == position {
			return
		}
		for m, err := range l.messages(ctx, subject, position+1, batchSize) {
			var r Record
			if err == nil {
				r, err = m.decode()
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

// Has reports whether a session has any event.
func (l *Log) Has(ctx context.Context, session string) (bool, error) {
	for _, err := range l.messages(ctx, events.LogSubject(session), 1, 1) {
		if err != nil && !Damaged(err) {
			return false, err
		}
		return true, nil
	}
	return false, nil
}
