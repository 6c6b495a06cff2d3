package ponder

import (
	"context"
	"io"
	"iter"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/admin/archive"
	"github.com/ponder/ponder/internal/store"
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
	subscription := store.Subscription{Session: to.Session, Type: to.Type, Durable: to.Durable}
	if to.FromStart {
		subscription.After = new(uint64)
	}
	records, _, err := e.service.Subscribe(ctx, subscription)
	return records, err
}

// A Session is what a session's events add up to.
type Session struct {
	ID     string
	Events []events.Event
	Runs   []Run
}

// A Run is one use of a protocol in a session.
type Run struct {
	Protocol events.Protocol
	Input    string
	State    State
	// Result is nil unless the state is [Completed].
	Result *events.RunCompleted
	// Report is the run as Markdown, as far as it has got.
	Report string
}

// Replay rebuilds a session from the log, as it was after an event, or as it is now for 0. It calls no model.
func (e *Engine) Replay(ctx context.Context, session string, event int) (*Session, error) {
	state, err := e.service.At(ctx, session, event)
	if err != nil {
		return nil, err
	}
	replayed := &Session{ID: state.ID, Events: state.Events}
	for _, r := range state.Runs {
		replayed.Runs = append(replayed.Runs, Run{
			Protocol: r.Started.Protocol,
			Input:    r.Started.Input,
			State:    r.Status(),
			Result:   r.Result,
			Report:   r.Report(events.Language(e.service.Voice(state))),
		})
	}
	return replayed, nil
}

// Export writes a session as CloudEvents, one on each line.
func (e *Engine) Export(ctx context.Context, session string, w io.Writer) error {
	return admin.Of(e.service.Store).Export(ctx, session, w)
}

// Import checks an export, adds the events that the log lacks, and returns the ids of its sessions.
func (e *Engine) Import(ctx context.Context, r io.Reader) ([]string, error) {
	file, err := archive.Read(r)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	imported, err := admin.Of(e.service.Store).Import(ctx, file)
	return imported.Sessions, err
}
