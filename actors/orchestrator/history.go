package orchestrator

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/projections"
)

// Fork begins a session as the first events of another, the last of which is given. It is one event, however long
// the parent. The parent is the session that stored that event, so the fork's export holds all that it points at.
func (o *Orchestrator) Fork(ctx context.Context, last events.Event, child string) error {
	e := events.Event{
		ID:       rand.Text(),
		Session:  child,
		Sequence: last.Sequence + 1,
		Source:   events.User,
		Time:     time.Now().UTC(),
		Cause:    last.ID,
		Data:     &events.SessionForked{Parent: last.Session, At: last.Sequence},
	}
	if err := o.checkParent(ctx, e); err != nil {
		return err
	}
	_, err := o.log.Append(ctx, e, 0)
	return err
}

// checkParent refuses the first event of a fork if the log lacks the events that the fork would inherit.
func (o *Orchestrator) checkParent(ctx context.Context, e events.Event) error {
	fork := e.Data.(*events.SessionForked)
	var length int
	err := o.View(ctx, fork.Parent, Latest, func(parent *projections.Session) { length = len(parent.Events) })
	if eventlog.Damaged(err) {
		return nil // Reading the fork will say so, if the damage is in the part that it inherits.
	}
	if err == nil && (fork.At < 1 || fork.At > length || e.Sequence != fork.At+1) {
		return actors.Refuse(actors.ErrInvalid, "session %s has no event %d to fork from", fork.Parent, fork.At)
	}
	return err
}

// importedHeader stands in the pool header of an imported event. No pool has been told of such an event's run.
const importedHeader = events.NoPool

// Restore appends an event from an export, byte for byte, after the one at a position. It sets no run going.
func (o *Orchestrator) Restore(ctx context.Context, record eventlog.Record, after uint64) (position uint64, err error) {
	if _, isFork := record.Data.(*events.SessionForked); isFork && after == 0 {
		if err := o.checkParent(ctx, record.Event); err != nil {
			return 0, err
		}
		return o.log.AppendRecord(ctx, record, after, importedHeader)
	}
	if _, forgotten := record.Data.(*events.SessionForgotten); forgotten { // No actor holds such a session.
		return o.log.AppendRecord(ctx, record, after, importedHeader)
	}
	err = o.ask(ctx, record.Session, restore{record: record, after: after, position: &position})
	return position, err
}

// Imported reports whether a session's last event came from an export. If its run is under way, then nobody is working
// on it until it is resumed, even if a live pool has the same name as the run's.
func (o *Orchestrator) Imported(ctx context.Context, session string) bool {
	stream, err := o.conn.JetStream.Stream(ctx, events.LogStream)
	if err != nil {
		return false
	}
	last, err := stream.GetLastMsgForSubject(ctx, events.LogSubject(session))
	return err == nil && last.Header.Get(eventlog.PoolHeader) == importedHeader
}
