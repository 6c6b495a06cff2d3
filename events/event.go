// Package events defines what Ponder writes down: the typed payloads of a
// session's events, their CloudEvents envelope, and the NATS subjects that
// carry them.
//
// A session is an append-only list of events. Everything else that Ponder
// shows is a projection of that list, so these types are the product's lasting
// format: a field may be added, but never renamed, removed or given a new meaning.
package events

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	cloudevents "github.com/cloudevents/sdk-go/v2/event"
	"github.com/tidwall/gjson"
)

// An Event is one fact about a session.
type Event struct {
	ID       string
	Session  string
	Sequence int // its number in the session, from 1; 0 in the work queue
	Source   Role
	Time     time.Time
	Cause    string // the ID of the event that led to this one
	Data     Payload
}

// A Payload is the data of an event. Payloads are always pointers to structs.
type Payload interface {
	// EventType is the CloudEvents type, such as "ponder.answer.scored.v1".
	EventType() string
}

const (
	sequenceExtension  = "sequence"
	causationExtension = "causationid"
	envelopeBytes      = 384 // room for the usual envelope
)

// MarshalJSON writes the event as CloudEvents 1.0 structured JSON.
func (e Event) MarshalJSON() ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e.Data); err != nil {
		return nil, fmt.Errorf("encode %s: %w", e.Data.EventType(), err)
	}
	ce := cloudevents.New()
	ce.SetID(e.ID)
	ce.SetType(e.Data.EventType())
	ce.SetSource(string(e.Source))
	ce.SetSubject(e.Session)
	ce.SetTime(e.Time)
	ce.SetDataContentType(cloudevents.ApplicationJSON)
	if e.Sequence > 0 {
		ce.SetExtension(sequenceExtension, fmt.Sprintf("%010d", e.Sequence))
	}
	if e.Cause != "" {
		ce.SetExtension(causationExtension, e.Cause)
	}
	ce.DataEncoded = bytes.TrimSpace(data.Bytes())
	whole := bytes.NewBuffer(make([]byte, 0, data.Len()+envelopeBytes))
	err := cloudevents.WriteJson(&ce, whole)
	return whole.Bytes(), err
}

// UnmarshalJSON reads CloudEvents 1.0 structured JSON. An event of a type that
// this version does not know gets an [Unknown] payload.
func (e *Event) UnmarshalJSON(raw []byte) error {
	// The SDK gets only the envelope. To skip the data it would unescape every string in it, which is slow.
	body := gjson.GetBytes(raw, "data")
	if !body.IsObject() {
		return errors.New("not a CloudEvent with a JSON object as its data")
	}
	var ce cloudevents.Event
	envelope := slices.Concat(raw[:body.Index], []byte("{}"), raw[body.Index+len(body.Raw):])
	if err := ce.UnmarshalJSON(envelope); err != nil {
		return fmt.Errorf("not a CloudEvent: %w", err)
	}
	if err := ce.Validate(); err != nil {
		return fmt.Errorf("not a CloudEvent: %w", err)
	}
	if string(bytes.TrimSpace(ce.Data())) != "{}" {
		return errors.New("not a Ponder event: it has data twice")
	}
	if !ValidName(ce.Subject()) {
		return errors.New("not a Ponder event: its subject is no session id")
	}
	sequence := 0
	extensions := ce.Extensions()
	if value, ok := extensions[sequenceExtension]; ok {
		digits, _ := value.(string)
		var err error
		if sequence, err = strconv.Atoi(digits); err != nil || sequence < 1 {
			return errors.New("not a Ponder event: its sequence is no number from 1")
		}
	}
	data := NewPayload(ce.Type())
	if err := json.Unmarshal(raw[body.Index:][:len(body.Raw)], data); err != nil {
		return fmt.Errorf("data of %q: %w", ce.Type(), err)
	}
	cause, _ := extensions[causationExtension].(string)
	*e = Event{
		ID: ce.ID(), Session: ce.Subject(), Sequence: sequence, Source: Role(ce.Source()),
		Time: ce.Time(), Cause: cause, Data: data,
	}
	return nil
}

// Unknown is the payload of an event that a later version wrote. It keeps the
// data as it was, so the event survives an export.
type Unknown struct {
	Type string
	json.RawMessage
}

func (u *Unknown) EventType() string { return u.Type }
