package broker

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/internal/blocks"
)

// Erase replaces every stored event of some sessions with an [events.SessionForgotten], at the same position, and drops
// their steps and replies from the work queue. Other events keep their bytes and positions. Each session must already
// end with such an event, so that nothing more is appended to it. If Erase is interrupted, call it again.
//
// With an outside server, the connection must have been made with [Options.Operator].
func (c *Conn) Erase(ctx context.Context, sessions []string) error {
	for _, session := range sessions {
		if !events.ValidName(session) {
			return fmt.Errorf("erase: %.70q is no session id", session)
		}
	}
	if c.dir != nil {
		return c.eraseInDirectory(ctx, sessions)
	}
	return c.eraseOutside(ctx, sessions)
}

// An eraser makes the messages that take the place of forgotten ones. It must see the log in order.
// The map counts the messages of each forgotten session so far.
type eraser map[string]int

func newEraser(sessions []string) eraser {
	e := eraser{}
	for _, session := range sessions {
		e[session] = 0
	}
	return e
}

// erase replaces the header and body of a message if its session is forgotten, and reports whether it did.
// The new events are numbered from 1, even in a fork, which then no longer points at its parent.
func (e eraser) erase(m *blocks.Message) (changed bool, err error) {
	session := strings.TrimPrefix(m.Subject, events.LogSubject(""))
	if _, forgotten := e[session]; !forgotten {
		return false, nil
	}
	e[session]++
	blank := events.Event{
		ID:       fmt.Sprintf("%s-forgotten-%d", session, e[session]),
		Session:  session,
		Sequence: e[session],
		Source:   events.User,
		Time:     time.Unix(0, m.Nanoseconds).UTC(),
		Data:     &events.SessionForgotten{},
	}
	body, err := blank.MarshalJSON()
	if err != nil || bytes.Equal(body, m.Body) {
		return false, err
	}
	// These are the headers that package eventlog writes and reads.
	header := "NATS/1.0\r\nContent-Type: application/cloudevents+json\r\n"
	header += "Ponder-Type: " + blank.Data.EventType() + "\r\n"
	if blank.Sequence == 1 {
		header += "Ponder-First: true\r\n"
	}
	m.Header = []byte(header + "\r\n")
	m.Body = body
	return true, nil
}
