// Package reply finds a role's reply in the text that a model wrote, and checks it.
package reply

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/ponder/ponder/actors/internal/protocols"
	"github.com/ponder/ponder/events"
)

// Schema returns the JSON Schema of a task's reply.
func Schema(t events.Task) json.RawMessage {
	if definition, known := protocols.Task(t); known {
		return definition.Schema()
	}
	return json.RawMessage("{}")
}

// Read checks what a model wrote and returns it as an event whose receipt is still empty.
// The error is worded so that it can be sent back to that model.
func Read(t events.Task, text string, checks events.Checks, looked events.Looked) (events.Reply, error) {
	definition, known := protocols.Task(t)
	if !known {
		return nil, fmt.Errorf("this version of Ponder does not know the task %q", t)
	}
	object, err := Extract(text)
	if err != nil {
		return nil, err
	}
	looked, err = checkExcerpts(looked)
	if err != nil {
		return nil, err
	}
	checks.Quotable = slices.Clip(checks.Quotable) // Appending must not write into the caller's list.
	for _, excerpt := range looked.Excerpts {
		checks.Quotable = append(checks.Quotable, excerpt.Text)
	}
	reply, err := definition.Read(object, checks)
	if looker, ok := reply.(events.Looker); ok {
		*looker.Looking() = looked
	}
	return reply, err
}

// WithoutContradiction takes the field contradicted_by out of a reply that has no evidence to quote.
// A strict schema makes a model fill in every field, and it may write "none" there. That is not worth a repair.
func WithoutContradiction(text string) string {
	const field = "contradicted_by"
	object, err := Extract(text)
	if err != nil || !gjson.GetBytes(object, field).Exists() {
		return text
	}
	object, _ = sjson.DeleteBytes(object, field) // The path is well formed.
	return string(object)
}
