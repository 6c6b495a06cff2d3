package orchestrator

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
)

// Fork begins a session as the first events of another, the last of which is given. It is one event, however long
// the parent. The parent is the session that stored that event, so the fork's export holds all that it points at.
func (o *Orchestrator) Fork(ctx context.Context, last events.Event, child string) error {
	_, err := o.log.Append(ctx, events.Event{
		ID: rand.Text(), Session: child, Sequence: last.Sequence + 1, Source: events.User, Time: time.Now().UTC(), Cause: last.ID,
		Data: &events.SessionForked{Parent: last.Session, At: last.Sequence},
	}, 0)
	return err
}

// Restore appends an event from an export, byte for byte, after the one at a position. It sets no run going.
func (o *Orchestrator) Restore(ctx context.Context, record eventlog.Record, after uint64) (uint64, error) {
	return o.log.AppendRecord(ctx, record, after, "")
}
