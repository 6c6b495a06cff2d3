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

var summaries = map[string]string{
	"run.started":   "A run begins, with its input and every threshold that it will use.",
	"run.resumed":   "A run goes to another pool or model, and its failed steps reopen.",
	"run.completed": "A run ends. Its result is under its protocol's name.",
	"run.failed":    "A run stops until it is resumed.",
	"run.cancelled": "A run ends for good.",
	"steps.requested": "One step opens, or a debate's five. " +
		"A prompt is the instruction and then the inputs, which point at earlier events.",
	"step.failed":       "A step got no usable reply.",
	"answer.drafted":    "The thinker's first answer.",
	"answer.scored":     "The questioner's assessment of the latest answer.",
	"answer.refined":    "The thinker's answer after a follow-up.",
	"change.checked":    "The questioner gives its verdict on each clause, for one part of a change.",
	"command.released":  "A shell command that a hook had stopped goes through.",
	"answer.checked":    "The host runs the check that a critique named, or declines.",
	"loop.stalled":      "A Socratic loop stops short, and calls a debate.",
	"question.asked":    "The user is asked, and the run waits.",
	"question.answered": "The user's answer, and the channel that it came through.",
	"request.scanned": "The signals that the questioner finds in a request. " +
		"`thoughts` has one for each of `signals` and then `literal`.",
	"phase.activated":    "A phase of think begins.",
	"phase.skipped":      "A phase is passed over.",
	"phase.completed":    "The phase under way ends.",
	"approval.reused":    "Gates pass on an earlier approval of the identical request.",
	"request.concluded":  "The thinker writes down what the phases settled.",
	"attempts.judged":    "Whether the failed attempts are one failure.",
	"persona.routed":     "The persona picked for a solo run.",
	"problem.reframed":   "A persona's way out. The source is the persona.",
	"debate.synthesised": "The thinker's comparison of the reframings.",
	"move.chosen":        "The move that the user took.",
	"session.opened":     "A session begins, with no run or thought yet.",
	"session.forked": "A fork's first event of its own. " +
		"It reads as its parent's first `at` events, and then its own.",
	"session.forgotten": "The session was erased on request. One is appended, and then each of the session's " +
		"events is replaced with one. A subscriber should delete what it has kept of the session.",
	"thoughts.added":    "An agent adds thoughts to the graph.",
	"thoughts.pruned":   "Thoughts stop counting.",
	"strategy.switched": "An agent changes its strategy.",
	"work.offered":      "An open step, on its way to a worker. It is in the work queue, never in the log.",
	"work.done":         "A worker's reply or failure. It is in the work queue, never in the log.",
}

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
		e.Summary = summaries[e.Name()]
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
