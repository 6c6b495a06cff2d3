package reply

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/internal/registry"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/schema"
)

// In the tasks that may look into the workspace, a model's reply may have
// lookups, and a host's may have excerpts.
type (
	lookups struct {
		Lookups []events.Lookup `json:"lookups,omitempty" jsonschema:"maxItems=5"`
	}
	excerpts struct {
		Excerpts []events.Excerpt `json:"excerpts,omitempty" jsonschema:"maxItems=20"`
	}
)

// MayLook reports whether a task's role may look into the workspace before it replies.
func MayLook(t events.Task) bool {
	definition, _ := registry.Task(t)
	return definition.MayLook
}

// LookupSchema is [Schema] for a model that may still look things up.
func LookupSchema(t events.Task) json.RawMessage { return schemaWith[lookups](t) }

// ExcerptSchema is [Schema] for a host that may pass on what it read.
func ExcerptSchema(t events.Task) json.RawMessage { return schemaWith[excerpts](t) }

func schemaWith[Extra any](t events.Task) json.RawMessage {
	return schema.Join(schema.Of(new(Extra)), Schema(t))
}

// Lookups returns what a model's text asks to see, if anything.
func Lookups(text string) ([]events.Lookup, error) {
	var reply lookups
	err := decodePart(text, &reply)
	return reply.Lookups, err
}

// Excerpts returns what a host's text says that it read.
func Excerpts(text string) (events.Looked, error) {
	var reply excerpts
	err := decodePart(text, &reply)
	return events.Looked{Lookups: len(reply.Excerpts), Excerpts: reply.Excerpts}, err
}

func decodePart(text string, into any) error {
	object, err := Extract(text)
	if err != nil {
		return err
	}
	return schema.Decode(object, into)
}

// Admits reports whether an excerpt may go into the log.
func Admits(excerpt events.Excerpt) bool {
	_, err := checkExcerpts(events.Looked{Excerpts: []events.Excerpt{excerpt}})
	return err == nil
}

// checkExcerpts checks excerpts on their way to the log, and cuts each to its limit.
func checkExcerpts(looked events.Looked) (events.Looked, error) {
	admitted := events.Looked{Lookups: max(looked.Lookups, 0)}
	admitted.Unchecked = looked.Unchecked && len(looked.Excerpts) > 0
	for i, excerpt := range looked.Excerpts {
		if strings.HasPrefix(path.Clean(excerpt.Path), "../") {
			return admitted, fmt.Errorf("excerpts[%d] is not from inside the project; leave it out", i)
		}
		if actors.HoldsSecrets(excerpt.Path) || actors.HoldsKey(excerpt.Text) {
			return admitted, fmt.Errorf("excerpts[%d] is from a file that may hold credentials; leave it out", i)
		}
		excerpt.Text = strings.ToValidUTF8(excerpt.Text[:min(len(excerpt.Text), events.MaxExcerptBytes)], "")
		admitted.Excerpts = append(admitted.Excerpts, excerpt)
	}
	return admitted, nil
}
