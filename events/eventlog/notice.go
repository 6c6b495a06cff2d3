package eventlog

import (
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
)

// A Notice says that an event has been stored.
type Notice struct {
	Position uint64
	Type     string
	Step     string // the step that the event closes, if it does
}

// Notify calls callback for each event that a session stores, until stop is
// called. Notices are hints: those sent while the connection is down are lost.
func (l *Log) Notify(session string, callback func(Notice)) (stop func(), err error) {
	sub, err := l.conn.NATS.Subscribe(events.StoredSubject(session), func(m *nats.Msg) {
		position, _ := strconv.ParseUint(m.Header.Get(jetstream.SequenceHeader), 10, 64)
		callback(Notice{Position: position, Type: m.Header.Get(typeHeader), Step: m.Header.Get(stepHeader)})
	})
	if err != nil {
		return nil, fmt.Errorf("listen to session %s: %w", session, err)
	}
	return func() { _ = sub.Unsubscribe() }, nil // it fails only if the connection is closed
}

// News is like [Log.Notify], for a reader that only needs to be woken.
// The channel holds the position from the latest notice; earlier ones are dropped.
func (l *Log) News(session string) (news <-chan uint64, stop func(), err error) {
	latest := make(chan uint64, 1)
	stop, err = l.Notify(session, func(n Notice) {
		select {
		case <-latest:
		default:
		}
		latest <- n.Position // there is room, since notices come one at a time
	})
	return latest, stop, err
}
