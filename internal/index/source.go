package index

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/projections"
)

// format must be raised by any change to what a row holds, so that older indexes are built again.
const format = 1

// batchEvents and batchBytes bound what is held in memory, and written in one transaction.
const (
	batchEvents = 5000
	batchBytes  = 16 << 20
)

// A mark says how far an index has come, and in which log.
type mark struct {
	Log      string // see identity
	Position uint64
	Event    string // the digest of the event at Position
	Rows     int
}

func (x *Index) inspect(ctx context.Context) (info *jetstream.StreamInfo, err error) {
	err = x.conn.Do(ctx, "inspect the log", func(ctx context.Context) error {
		stream, err := x.conn.JetStream.Stream(ctx, events.LogStream)
		if err == nil {
			info = stream.CachedInfo()
		}
		return err
	})
	return info, err
}

// identity differs between two logs, and changes when a log loses an event.
// It also differs for a version of Ponder that reads more of the log.
func identity(log *jetstream.StreamInfo) string {
	lost := log.State.LastSeq - log.State.Msgs
	return fmt.Sprint(format, len(events.Logged()), events.Think.Values(), log.State.FirstTime.UnixNano(), lost)
}

func digest(r eventlog.Record) string { return fmt.Sprintf("%x", sha256.Sum256(r.Raw)) }

// continues reports whether a log is the one that an index was built from, perhaps with more events.
// A log that was restored from a backup has the same identity, but not the same event at the mark.
func (x *Index) continues(ctx context.Context, log *jetstream.StreamInfo, m mark) (bool, error) {
	if m.Log != identity(log) || m.Position == 0 || m.Position > log.State.LastSeq {
		return false, nil
	}
	for record, err := range x.log.After(ctx, "", m.Position-1) {
		if err != nil && !eventlog.Damaged(err) {
			return false, err
		}
		return digest(record) == m.Event, nil
	}
	return false, nil
}

// A change is the new row of a session.
type change struct {
	row
	position uint64 // of the session's last event in the batch
}

// next reads a batch of events after a mark, moves the mark, and returns the rows of the sessions that were in it.
// It returns none at the end of the log.
func (x *Index) next(ctx context.Context, m *mark) ([]change, error) {
	read := map[string][]events.Event{}
	last := map[string]uint64{}
	damaged := false
	count, size := 0, 0
	for record, err := range x.log.After(ctx, "", m.Position) {
		session := record.Session
		if damage, ok := errors.AsType[*eventlog.DamageError](err); ok {
			damaged = true
			session = damage.Session
		} else if err != nil {
			return nil, err
		}
		if record.Position == 0 {
			continue // An event is lost. Reading its session will say so.
		}
		read[session] = append(read[session], record.Event)
		last[session] = record.Position
		m.Position = record.Position
		m.Event = digest(record)
		count++
		size += len(record.Raw)
		if count == batchEvents || size >= batchBytes {
			break
		}
	}
	var changes []change
	for session, all := range read {
		if damaged {
			all = nil
		}
		r, err := x.project(ctx, session, all)
		if err != nil {
			return nil, err
		}
		changes = append(changes, change{r, last[session]})
	}
	return changes, nil
}

// project returns a session's row. It reads the session from the log, unless the given events are the whole of it.
func (x *Index) project(ctx context.Context, session string, all []events.Event) (row, error) {
	damaged := row{session: []byte(session)}
	if len(all) == 0 || all[0].Sequence != 1 {
		all = nil
		for record, err := range x.log.Events(ctx, session, eventlog.Cursor{}) {
			if eventlog.Damaged(err) {
				return damaged, nil
			} else if err != nil {
				return row{}, err
			}
			all = append(all, record.Event)
		}
	}
	if slices.ContainsFunc(all, isForgotten) {
		return row{session: []byte(session), thoughts: []byte(session)}, nil
	}
	if state, err := projections.Fold(session, all); err == nil {
		return newRow(state)
	}
	return damaged, nil
}

func isForgotten(e events.Event) bool {
	_, is := e.Data.(*events.SessionForgotten)
	return is
}
