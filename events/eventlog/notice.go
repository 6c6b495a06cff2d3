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

// Notify calls heard for each event that a session stores, until stop is
// called. Notices are hints: those sent while the connection is down are lost.
func (l *Log) Notify(session string, heard func(Notice)) (stop func(), err error) {
	sub, err := l.conn.NATS.Subscribe(events.StoredSubject(session), func(m *nats.Msg) {
		position, _ := strconv.ParseUint(m.Header.Get(jetstream.SequenceHeader), 10, 64)
		heard(Notice{Position: position, Type: m.Header.Get(typeHeader), Step: m.Header.Get(stepHeader)})
	})
	if err != nil {
		return nil, fmt.Errorf("listen to session %s: %w", session, err)
	}
	return func() { _ = sub.Unsubscribe() }, nil // it fails only if the connection is closed
}

// News is [Log.Notify] for a reader who wants only to be woken. The channel holds the position that was last heard of.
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
