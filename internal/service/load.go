package service

import (
	"context"
	"iter"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
)

// A loaded session is the events that could be read, and the error that stopped the rest.
type loaded struct {
	id     string
	events []events.Event
	err    error
	// lastPosition is that of the last event that the session stored itself, of those that could be read.
	lastPosition uint64
}

// readAhead is how many sessions are read at once, so that the server finds one while another is decoded.
const readAhead = 4

// load yields each of some sessions in turn. An error in finding them is yielded, with no session.
func (s *Service) load(
	ctx context.Context,
	ids func(context.Context) iter.Seq2[string, error],
) iter.Seq2[loaded, error] {
	type result struct {
		loaded
		notFound error
	}
	return func(yield func(loaded, error) bool) {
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
					go func() { next <- result{loaded: s.read(reading, id)} }()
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
			if r := <-next; !yield(r.loaded, r.notFound) {
				return
			}
		}
		if ctx.Err() != nil {
			yield(loaded{}, ctx.Err())
		}
	}
}

func (s *Service) read(ctx context.Context, id string) loaded {
	session := loaded{id: id}
	for record, err := range s.log.Events(ctx, id, eventlog.Cursor{}) {
		if err != nil {
			session.err = err
			break
		}
		session.events = append(session.events, record.Event)
		if record.Session == id {
			session.lastPosition = record.Position
		}
	}
	return session
}
