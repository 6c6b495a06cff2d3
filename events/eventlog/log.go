// Package eventlog appends to, reads and follows the log of events in JetStream.
//
// Of this package, only the names that examples/decisions uses are promised to other programs.
package eventlog

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
)

// A Log is the append-only record of every session.
type Log struct{ conn *broker.Conn }

// New returns the log that a connection reaches.
func New(conn *broker.Conn) *Log { return &Log{conn} }

// A Record is a stored event.
type Record struct {
	events.Event
	// Position is the stream's sequence: the event's place among those of all sessions.
	Position uint64
	// Raw is the event as it is stored, with any field that this version does not know.
	Raw []byte
}

// ErrConflict is returned by Append when someone else appended to the session first.
var ErrConflict = errors.New("the session has moved on")

// Headers repeat what a listener needs to know without the body.
const (
	typeHeader  = "Ponder-Type"
	stepHeader  = "Ponder-Step"
	firstHeader = "Ponder-First" // on the first event that a session stores
	// PoolHeader is on an event that sets a run going, and names the pool that has the run.
	PoolHeader = "Ponder-Pool"
)

// Append stores an event, if the session's last event is still the one at
// position after (0 for a new session). It returns the event's position once
// it is synced to disk. If the error wraps [broker.ErrOutcomeUnknown], the event may be stored all the same.
func (l *Log) Append(ctx context.Context, e events.Event, after uint64) (uint64, error) {
	data, err := e.MarshalJSON()
	if err != nil {
		return 0, err
	}
	return l.AppendRecord(ctx, Record{Event: e, Raw: data}, after, "")
}

// AppendRecord is like Append, for an event that is already encoded.
// If pool is not empty, it is stored in the [PoolHeader].
func (l *Log) AppendRecord(ctx context.Context, record Record, after uint64, pool string) (uint64, error) {
	e := record.Event
	if !events.ValidName(e.Session) { // it would be stored for ever, and refused by every reader
		return 0, fmt.Errorf("append to the log: %.70q is no session id", e.Session)
	}
	msg := &nats.Msg{Subject: events.LogSubject(e.Session), Data: record.Raw, Header: nats.Header{
		"Content-Type":                      {"application/cloudevents+json"},
		typeHeader:                          {e.Data.EventType()},
		jetstream.ExpectedLastSubjSeqHeader: {strconv.FormatUint(after, 10)},
	}}
	if reply, ok := e.Data.(events.Reply); ok {
		msg.Header.Set(stepHeader, reply.Closes().Step)
	}
	if after == 0 {
		msg.Header.Set(firstHeader, "true")
	}
	if pool != "" {
		msg.Header.Set(PoolHeader, pool)
	}
	if err := checkReadable(record); err != nil {
		return 0, err
	}
	tries := 0
	position, err := l.conn.Write(ctx, "append to the log", msg, func(ctx context.Context) (uint64, error) {
		tries++
		ack, err := l.conn.JetStream.PublishMsg(ctx, msg, jetstream.WithRetryAttempts(0))
		switch {
		case err == nil:
			return ack.Sequence, nil
		case !broker.IsWrongSequence(err):
			return 0, err
		case tries == 1:
			return 0, ErrConflict
		}
		return l.findOwn(ctx, e, after)
	})
	if errors.Is(err, broker.ErrOutcomeUnknown) {
		return 0, fmt.Errorf("%w: the change may or may not be stored, so look at session %s before you repeat it",
			err, e.Session)
	}
	return position, err
}

// findOwn decides what a refused retry means. An earlier try may have been stored and only its
// acknowledgement lost, and NATS refuses the retry like any other conflict. So findOwn reads the event
// that follows position after. It returns that event's position if it is e, and ErrConflict if it is not.
func (l *Log) findOwn(ctx context.Context, e events.Event, after uint64) (uint64, error) {
	next, _, err := l.batch(ctx, events.LogSubject(e.Session), after+1, 1)
	switch {
	case err != nil:
		return 0, err
	case len(next) == 0:
		return 0, nats.ErrTimeout // a cluster has yet to commit whichever event won: try again
	}
	stored, err := next[0].decode()
	if err != nil {
		return 0, err
	}
	if stored.ID != e.ID {
		return 0, ErrConflict
	}
	return stored.Position, nil
}
