package eventlog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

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
		return gap.Repaired.IsZero() && (gap.Session == damage.Session && gap.Session != "" || gap.To == damage.Position)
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
			if fork, ok := r.Data.(*events.SessionForked); ok && err == nil && after.Position == 0 && after.Sequence < fork.At {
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
		if subject != "" && position > 0 && l.endsAt(ctx, subject, position) {
			return
		}
		for m, err := range l.messages(ctx, subject, position+1) {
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

// endsAt reports whether a subject's last message is known to be at a position. Most reads find
// nothing new, and the server answers this check from an index, while a batch read makes it scan.
func (l *Log) endsAt(ctx context.Context, subject string, position uint64) (ends bool) {
	// An error is ignored here, because the full read that follows reports it.
	_ = l.conn.Do(ctx, "read the log", func(ctx context.Context) error {
		request := fmt.Appendf(nil, `{"last_by_subj":%q}`, subject)
		last, err := l.conn.NATS.RequestWithContext(ctx, l.directGetSubject(), request)
		ends = err == nil && last.Header.Get(jetstream.SequenceHeader) == strconv.FormatUint(position, 10)
		return nil
	})
	return ends
}

// directGetSubject returns the subject of the JetStream call that reads the log without a consumer.
func (l *Log) directGetSubject() string {
	return l.conn.APISubject("DIRECT.GET." + events.LogStream)
}

// A message is what the stream holds, not yet decoded.
type message struct {
	session  string
	position uint64
	data     []byte
	first    bool // it is the first message of its session
}

func (m message) decode() (Record, error) {
	r := Record{Position: m.position, Raw: m.data}
	if err := r.UnmarshalJSON(m.data); err != nil {
		return r, &DamageError{m.session, m.position, err.Error()}
	}
	if r.Session != m.session {
		return r, &DamageError{m.session, m.position, "the event belongs to session " + r.Session}
	}
	return r, nil
}

const (
	batchSize  = 512
	batchBytes = 4 << 20
	// maxReadAttempts is how many times to ask for an event that the server has counted but not sent.
	// The server skips a message that fails its checksum, and its count is the only sign of that.
	maxReadAttempts = 25
)

// messages yields what the stream holds on a subject (on all, for ""), from a position to the end.
func (l *Log) messages(ctx context.Context, subject string, from uint64) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		attemptsLeft := 0 // to read an event that the last batch counted as pending
		tries := 0
		for more := true; more; {
			var batch []message
			err := l.conn.Do(ctx, "read the log", func(ctx context.Context) (err error) {
				batch, more, err = l.batch(ctx, subject, from, batchSize)
				return err
			})
			if err != nil {
				yield(message{}, err)
				return
			}
			switch {
			case len(batch) > 0:
				attemptsLeft = maxReadAttempts
			case attemptsLeft > 1: // the empty answer may have come from a replica that lags
				attemptsLeft--
				more = true
				time.Sleep(20 * time.Millisecond)
			case attemptsLeft == 1 && (subject != "" || l.reaches(ctx, from)):
				damage := &DamageError{strings.TrimPrefix(subject, events.LogSubject("")), from,
					"the store counts another event from here on, but cannot read it"}
				tries++
				if more = tries < maxTries && l.mends(ctx, damage); !more {
					yield(message{}, damage)
				}
			}
			for _, m := range batch {
				if subject == "" && m.position != from {
					if tries++; tries < maxTries && l.mendsGap(ctx, from, m.position-1) {
						more = true
						break
					}
					if !l.yieldLosses(from, m.position-1, yield) {
						return
					}
				}
				tries = 0
				if !yield(m, nil) {
					return
				}
				from = m.position + 1
			}
		}
	}
}

// reaches reports whether the log may have used a position. The server's count of pending messages includes
// damaged ones that it has skipped, so it can point past the end.
func (l *Log) reaches(ctx context.Context, position uint64) bool {
	head, err := l.Head(ctx)
	return err != nil || head >= position
}

// mendsGap is like mends, for some positions that the stream has passed over.
func (l *Log) mendsGap(ctx context.Context, from, to uint64) bool {
	return slices.ContainsFunc(l.lost([]broker.Gap{{From: from, To: to}}), func(loss broker.Gap) bool {
		return l.mends(ctx, &DamageError{Position: loss.To})
	})
}

// yieldLosses yields an error for each loss in a run of missing positions, and reports whether to go on.
func (l *Log) yieldLosses(from, to uint64, yield func(message, error) bool) bool {
	for _, loss := range l.lost([]broker.Gap{{From: from, To: to}}) {
		problem := fmt.Sprintf("the events at positions %d to %d are lost", loss.From, loss.To)
		if !yield(message{}, &DamageError{loss.Session, loss.To, problem}) {
			return false
		}
	}
	return true
}

// batch reads up to size messages with one direct get, and reports whether more are pending.
// It waits for the server's end marker, because otherwise a timeout would look like a short session.
func (l *Log) batch(
	ctx context.Context, subject string, from uint64, size int,
) (batch []message, more bool, err error) {
	request, err := json.Marshal(struct {
		From     uint64 `json:"seq"`
		Subject  string `json:"next_by_subj,omitempty"`
		Size     int    `json:"batch"`
		MaxBytes int    `json:"max_bytes"`
	}{from, subject, size, batchBytes})
	if err != nil {
		return nil, false, err
	}
	replies := make(chan *nats.Msg, size+1)
	inbox, err := l.conn.NATS.ChanSubscribe(l.conn.NATS.NewInbox(), replies)
	if err != nil {
		return nil, false, err
	}
	defer inbox.Unsubscribe() //nolint:errcheck // it fails only if the connection is closed
	if err := l.conn.NATS.PublishRequest(l.directGetSubject(), inbox.Subject, request); err != nil {
		return nil, false, err
	}
	for {
		var m *nats.Msg
		select {
		case m = <-replies:
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
		switch status := m.Header.Get("Status"); status {
		case "":
			position, err := strconv.ParseUint(m.Header.Get(jetstream.SequenceHeader), 10, 64)
			if err != nil {
				return nil, false, fmt.Errorf("a message came without its position: %w", err)
			}
			session := m.Header.Get(jetstream.SubjectHeader)[len(events.LogSubject("")):]
			batch = append(batch, message{session, position, m.Data, m.Header.Get(firstHeader) != ""})
		case "204": // the end marker
			return batch, m.Header.Get("Nats-Num-Pending") != "0", nil
		case "404":
			return nil, false, nil
		case "503":
			return nil, false, nats.ErrNoResponders
		default:
			return nil, false, fmt.Errorf("the server answered %s %s", status, m.Header.Get("Description"))
		}
	}
}

// Has reports whether a session has any event.
func (l *Log) Has(ctx context.Context, session string) (found bool, err error) {
	err = l.conn.Do(ctx, "read the log", func(ctx context.Context) error {
		first, _, err := l.batch(ctx, events.LogSubject(session), 1, 1)
		found = len(first) > 0
		return err
	})
	return found, err
}
