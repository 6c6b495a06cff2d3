package store

import (
	"context"
	"iter"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
)

// A Loaded session is the events that could be read, and the error that stopped the rest.
type Loaded struct {
	ID     string
	Events []events.Event
	Err    error
	// LastPosition is that of the last event that the session stored itself, of those that could be read.
	LastPosition uint64
}

// readAhead is how many sessions are read at once, so that the server finds one while another is decoded.
const readAhead = 4

// Load yields each of some sessions in turn. An error in finding them is yielded, with no session.
func (s *Store) Load(
	ctx context.Context,
	ids func(context.Context) iter.Seq2[string, error],
) iter.Seq2[Loaded, error] {
	type result struct {
		Loaded
		notFound error
	}
	return func(yield func(Loaded, error) bool) {
		reading, cancel := context.WithCancel(ctx)
		queue := make(chan chan result, readAhead)
		go func() {
			defer close(queue)
			for id, err := range ids(reading) {
				next := make(chan result, 1)
				queue <- next
				if err != nil {
					next <- result{notFound: err}
				} else {
					go func() { next <- result{Loaded: s.Read(reading, id)} }()
				}
				if reading.Err() != nil {
					return
				}
			}
		}()
		defer func() { // nothing is left reading behind the caller
			cancel()
			for next := range queue {
				<-next
			}
		}()
		for next := range queue {
			if r := <-next; !yield(r.Loaded, r.notFound) {
				return
			}
		}
		if ctx.Err() != nil {
			yield(Loaded{}, ctx.Err())
		}
	}
}

// Read reads a session straight from the log, as far as it can be read. id is a whole id.
func (s *Store) Read(ctx context.Context, id string) Loaded {
	session := Loaded{ID: id}
	for record, err := range s.Log.Events(ctx, id, eventlog.Cursor{}) {
		if err != nil {
			session.Err = err
			break
		}
		session.Events = append(session.Events, record.Event)
		if record.Session == id {
			session.LastPosition = record.Position
		}
	}
	return session
}
