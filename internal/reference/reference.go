// Package reference describes the events, from their Go types: as JSON Schemas,
// as a page of the manual, and as AsyncAPI.
package reference

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/schema"
)

// An Entry describes a type of event.
type Entry struct {
	Type    string          `json:"type"`
	Stream  string          `json:"stream"`
	Summary string          `json:"summary"`
	Schema  json.RawMessage `json:"schema"` // of its data
}

// Name returns the type without its prefix and version.
func (e Entry) Name() string { return events.ShortName(e.Type) }

// Entries describes every type of event.
func Entries() []Entry {
	var all []Entry
	for i, data := range slices.Concat(events.Logged(), events.Queued()) {
		e := Entry{Type: data.EventType(), Stream: events.LogStream, Schema: Published(data)}
		e.Summary = events.Summary(e.Type)
		if i >= len(events.Logged()) {
			e.Stream = events.WorkStream
		}
		all = append(all, e)
	}
	return all
}

var maxLength = regexp.MustCompile(`,"maxLength":\d+`)

// Published returns a type's schema without the maximum lengths, which guide models but are not enforced.
func Published(v any) json.RawMessage { return maxLength.ReplaceAll(schema.Of(v), nil) }

// Markdown returns a section for each type of event.
func Markdown() string {
	var b strings.Builder
	for _, e := range Entries() {
		fmt.Fprintf(&b, "\n### `%s`\n\n%s\n\n", e.Type, e.Summary)
		data := gjson.ParseBytes(e.Schema)
		for name, property := range data.Get("properties").ForEach {
			line := "- `" + name.Str + "`"
			isThis := func(r gjson.Result) bool { return r.Str == name.Str }
			if !slices.ContainsFunc(data.Get("required").Array(), isThis) {
				line += "?"
			}
			fmt.Fprintln(&b, strings.TrimSpace(line+" "+shape(property)+". "+property.Get("description").Str))
		}
	}
	return b.String()
}

// shape describes a schema's type in a few words, such as "list of string".
func shape(s gjson.Result) string {
	words := func(path string) string {
		return strings.NewReplacer(`"`, "", "[", "", "]", "", ",", ", ").Replace(s.Get(path).Raw)
	}
	switch {
	case s.Get("items").Exists():
		return "list of " + shape(s.Get("items"))
	case s.Get("properties").Exists():
		return "{" + words("properties.@keys") + "}"
	case s.Get("enum").Exists():
		return "(" + words("enum") + ")"
	}
	return s.Get("type").Str
}
