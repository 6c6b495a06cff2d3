package eventlog

import (
	"context"
	"encoding/json"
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

// lastOn returns the position of a subject's last message, or 0 if that cannot be read.
func (l *Log) lastOn(ctx context.Context, subject string) (position uint64) {
	// Errors are ignored here, because the full read that follows reports them.
	_ = l.conn.Do(ctx, "read the log", func(ctx context.Context) error {
		request := fmt.Appendf(nil, `{"last_by_subj":%q}`, subject)
		if last, err := l.conn.NATS.RequestWithContext(ctx, l.directGetSubject(), request); err == nil {
			position, _ = strconv.ParseUint(last.Header.Get(jetstream.SequenceHeader), 10, 64)
		}
		return nil
	})
	return position
}

// countsMore reports whether the server counts a message that a read from some position has not found.
// It answers "not found" for a damaged message too.
func (l *Log) countsMore(ctx context.Context, subject string, from uint64) bool {
	if subject == "" {
		if from > 1 {
			return false
		}
		state, _ := l.state(ctx) // Without an answer nothing is counted.
		return state.Msgs > 0
	}
	if state, _ := l.state(ctx, jetstream.WithSubjectFilter(subject)); len(state.Subjects) == 0 {
		return false
	}
	last := l.lastOn(ctx, subject)
	return last == 0 || last >= from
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
// It asks for size messages at a time.
func (l *Log) messages(ctx context.Context, subject string, from uint64, size int) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		attemptsLeft := 0 // to read an event that the last batch counted as pending
		tries := 0
		for more := true; more; {
			var batch []message
			err := l.conn.Do(ctx, "read the log", func(ctx context.Context) (err error) {
				batch, more, err = l.batch(ctx, subject, from, size)
				return err
			})
			if err != nil {
				yield(message{}, err)
				return
			}
			switch {
			case len(batch) > 0:
				attemptsLeft = maxReadAttempts
			case attemptsLeft == 0:
				more = l.countsMore(ctx, subject, from)
				attemptsLeft = maxReadAttempts
			case attemptsLeft > 1: // the empty answer may have come from a replica that lags
				attemptsLeft--
				more = true
				time.Sleep(20 * time.Millisecond)
			case subject != "" || l.reaches(ctx, from):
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
