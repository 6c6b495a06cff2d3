// Package reply finds a role's reply in the text that a model wrote, and checks it.
package reply

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ponder/ponder/actors/internal/registry"
	"github.com/ponder/ponder/events"
)

// Schema returns the JSON Schema of a task's reply.
func Schema(t events.Task) json.RawMessage {
	if definition, known := registry.Task(t); known {
		return definition.Schema()
	}
	return json.RawMessage("{}")
}

// Read checks what a model wrote and returns it as an event whose receipt is still empty.
// The error is worded so that it can be sent back to that model.
func Read(t events.Task, text string, checks events.Checks, looked events.Looked) (events.Reply, error) {
	definition, known := registry.Task(t)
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
	reply, err := definition.Read(object, withExcerpts(checks, looked))
	if looker, ok := reply.(events.Looker); ok {
		*looker.Looking() = looked
	}
	return reply, err
}

// Tidy returns a model's text without the slips that its task forgives. A text with no JSON object is left as it is.
func Tidy(t events.Task, text string, checks events.Checks, looked events.Looked) string {
	definition, _ := registry.Task(t)
	object, err := Extract(text)
	if definition.Tidy == nil || err != nil {
		return text
	}
	return string(definition.Tidy(object, withExcerpts(checks, looked)))
}

// withExcerpts returns checks under which a reply may also quote what its role looked up.
func withExcerpts(checks events.Checks, looked events.Looked) events.Checks {
	checks.Quotable = slices.Clip(checks.Quotable) // Appending must not write into the caller's list.
	for _, excerpt := range looked.Excerpts {
		checks.Quotable = append(checks.Quotable, excerpt.Text)
	}
	if !looked.Unchecked {
		checks.Files = slices.Concat(checks.Files, looked.Excerpts)
	}
	return checks
}
