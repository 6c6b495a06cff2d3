package journal

import (
	"bytes"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
)

// An Eraser makes the entries that take the place of forgotten ones. It must see the log in order.
// The map counts the entries of each forgotten session so far.
type Eraser map[string]int

// NewEraser returns an eraser of some sessions.
func NewEraser(sessions []string) Eraser {
	e := Eraser{}
	for _, session := range sessions {
		e[session] = 0
	}
	return e
}

// Erase returns an entry with no text if its session is forgotten, and otherwise the entry as it is.
// The new events are numbered from 1, even in a fork, which then no longer points at its parent.
func (e Eraser) Erase(entry Entry) (Entry, error) {
	session := entry.Session()
	if _, forgotten := e[session]; !forgotten {
		return entry, nil
	}
	e[session]++
	blank := events.Event{
		ID:       fmt.Sprintf("%s%s%d", session, erasedMark, e[session]),
		Session:  session,
		Sequence: e[session],
		Source:   events.User,
		Time:     time.Unix(0, entry.Nanoseconds).UTC(),
		Data:     &events.SessionForgotten{},
	}
	// These are the headers that package eventlog writes and reads.
	header := "NATS/1.0\r\nContent-Type: application/cloudevents+json\r\n"
	header += "Ponder-Type: " + blank.Data.EventType() + "\r\n"
	if blank.Sequence == 1 {
		header += "Ponder-First: true\r\n"
	}
	var err error
	entry.Header = []byte(header + "\r\n")
	entry.Body, err = blank.MarshalJSON()
	return entry, err
}

// erasedMark is in the id of each event that an eraser has made.
const erasedMark = "-forgotten-"

// IsErased reports whether an eraser has made an entry.
func IsErased(e Entry) bool {
	return bytes.Contains(e.Header, []byte((*events.SessionForgotten)(nil).EventType())) &&
		bytes.Contains([]byte(gjson.GetBytes(e.Body, "id").Str), []byte(erasedMark))
}
