package ponder

import (
	"context"
	"io"
	"iter"

	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/archive"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
)

// A Record is a stored event. Its Data is one of the payloads in package events.
type Record = eventlog.Record

// A Subscription says which events to follow. The zero Subscription is every event that is still to come.
type Subscription struct {
	Session string
	// Type is the start of an event type, such as "question" or "run.completed".
	Type string
	// FromStart includes the events that are stored already.
	FromStart bool
	// Durable is a name under which the subscriber's place is kept. A later subscription of that name goes on from
	// there, and so misses nothing.
	Durable string
}

// Subscribe returns events in the order of the log, until ctx ends. Every event that is stored after it returns will
// come. An error in the sequence does not end it.
func (e *Engine) Subscribe(ctx context.Context, to Subscription) (iter.Seq2[Record, error], error) {
	subscription := service.Subscription{Session: to.Session, Type: to.Type, Durable: to.Durable}
	if to.FromStart {
		subscription.After = new(uint64)
	}
	records, _, err := e.service.Subscribe(ctx, subscription)
	return records, err
}

// Replay rebuilds a session from the log, as it was after an event, or as it is now for 0. It calls no model.
// The session has its events, its runs with their reports, and its thought graph.
func (e *Engine) Replay(ctx context.Context, session string, event int) (*projections.Session, error) {
	return e.service.At(ctx, session, event)
}

// Export writes a session as CloudEvents, one on each line.
func (e *Engine) Export(ctx context.Context, session string, w io.Writer) error {
	return e.service.Export(ctx, session, w)
}

// Import checks an export, adds the events that the log lacks, and returns the ids of its sessions.
func (e *Engine) Import(ctx context.Context, r io.Reader) ([]string, error) {
	file, err := archive.Read(r)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	imported, err := e.service.Import(ctx, file)
	return imported.Sessions, err
}
