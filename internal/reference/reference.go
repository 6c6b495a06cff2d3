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

// A fieldGroup is some fields that many types of event share. The page describes them once.
type fieldGroup struct {
	name    string
	summary string
	fields  []string
}

// Markdown returns a section for each group of shared fields, and then one for each type of event.
func Markdown() string {
	groups := []fieldGroup{
		{"Receipt", "The step that an event closes, and what that cost.", fieldLines(Published(events.Receipt{}))},
		{"Look-ups", "The files that a role read before it replied.", fieldLines(Published(events.Looked{}))},
		{"Thoughts", "What an event adds to the thought graph.", fieldLines(Published(events.NewThoughts{}))},
	}
	var b strings.Builder
	b.WriteString("\n## Shared fields\n")
	for _, group := range groups {
		writeSection(&b, group.name, group.summary, group.fields)
	}
	b.WriteString("\n## Types\n")
	for _, e := range Entries() {
		writeSection(&b, "`"+e.Type+"`", e.Summary, nameGroups(fieldLines(e.Schema), groups))
	}
	return b.String()
}

func writeSection(b *strings.Builder, heading, summary string, items []string) {
	fmt.Fprintf(b, "\n### %s\n\n%s\n", heading, summary)
	if len(items) > 0 {
		fmt.Fprintf(b, "\n- %s\n", strings.Join(items, "\n- "))
	}
}

// nameGroups replaces the lines of each group that is there in full with the group's name, in one last line.
func nameGroups(lines []string, groups []fieldGroup) []string {
	var names []string
	for _, group := range groups {
		others := slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
			return slices.Contains(group.fields, line)
		})
		if len(others)+len(group.fields) == len(lines) {
			lines = others
			names = append(names, group.name)
		}
	}
	if len(names) == 0 {
		return lines
	}
	return append(lines, "Shared fields: "+strings.Join(names, ", ")+".")
}

// fieldLines describes each property of an object's schema in one line.
func fieldLines(object json.RawMessage) []string {
	var lines []string
	data := gjson.ParseBytes(object)
	for name, property := range data.Get("properties").ForEach {
		line := "`" + name.Str + "`"
		isThis := func(r gjson.Result) bool { return r.Str == name.Str }
		if !slices.ContainsFunc(data.Get("required").Array(), isThis) {
			line += "?"
		}
		lines = append(lines, strings.TrimSpace(line+" "+shape(property)+". "+property.Get("description").Str))
	}
	return lines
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
