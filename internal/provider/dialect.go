package provider

import (
	"encoding/json"
	"fmt"
	"regexp"
	"sync/atomic"

	"github.com/invopop/jsonschema"
)

// A dialect says how a request is worded for one server. Each field counts how
// many ways of asking for that feature the server has refused; the last way is not to ask.
type dialect struct{ format, limit, thinking int }

// The ways of asking for structured output, best first.
const (
	boundedSchema = iota // for servers that compile the schema to a grammar
	plainSchema
	anyJSON
	noFormat
)

// The ways of capping the output of a chat completion.
const (
	usualLimit = iota
	otherLimit
	noLimit
)

// The ways of asking Anthropic's models to think.
const (
	adaptiveThinking = iota
	budgetedThinking
	noThinking
)

var (
	aboutFormat   = regexp.MustCompile(`(?i)response.?format|json.?(schema|object|mode)|output.config|output.format|structured|schema|grammar`)
	aboutLimit    = regexp.MustCompile(`(?i)max_(completion_)?tokens`)
	aboutLength   = regexp.MustCompile(`(?i)context|too long`)
	aboutThinking = regexp.MustCompile(`(?i)thinking`)
)

// reworded returns the dialect to try after a complaint, or false if no other wording would answer it.
func (d dialect) reworded(complaint string) (dialect, bool) {
	switch {
	case d.thinking < noThinking && aboutThinking.MatchString(complaint):
		d.thinking++
	case d.limit < noLimit && aboutLimit.MatchString(complaint):
		d.limit++
	case d.format < noFormat && aboutFormat.MatchString(complaint):
		d.format++
	default:
		return d, false
	}
	return d, true
}

// A negotiator remembers the dialect that last worked.
type negotiator struct {
	learnt atomic.Pointer[dialect]
	// terse says that the server may refuse without saying what, as some that users run themselves do. The format is then the suspect.
	terse bool
}

// negotiate calls a server, and rewords the request for as long as it is
// refused for a feature that Ponder can do without. It never sends a refused request again.
func (n *negotiator) negotiate(call func(dialect) *trouble, same func(a, b dialect) bool) *trouble {
	d, guessed := *n.learnt.Load(), false
	for {
		t := call(d)
		if t == nil {
			if !guessed { // the refusal may have been a passing one, about something else
				n.learnt.Store(&d)
			}
			return nil
		}
		if !t.badRequest() {
			return t
		}
		for refused := d; same(d, refused); {
			var ok bool
			if d, ok = d.reworded(t.complaint); ok {
				continue
			}
			if !n.terse || d.format == noFormat || aboutLength.MatchString(t.complaint) {
				return t
			}
			d.format, guessed = d.format+1, true
		}
	}
}

// strictSchema rewrites a schema as strict structured output wants it: every
// property required and no other allowed. Hosted providers refuse bounds, so
// those go unless bounded is set. A grammar cannot bound a decimal, so with
// bounded a score becomes a list of values, and even a tiny model stays in range.
func strictSchema(text json.RawMessage, bounded bool) json.RawMessage {
	var root jsonschema.Schema
	if err := json.Unmarshal(text, &root); err != nil {
		return text
	}
	makeStrict(&root, bounded)
	strict, err := json.Marshal(&root)
	if err != nil {
		panic(fmt.Errorf("a schema that was read cannot be written: %w", err))
	}
	return strict
}

func makeStrict(s *jsonschema.Schema, bounded bool) {
	if bounded && s.Type == "number" && s.Maximum == "1" {
		for twentieths := range 21 {
			s.Enum = append(s.Enum, float64(twentieths)/20)
		}
	}
	s.Minimum, s.Maximum = "", ""
	if !bounded {
		s.MinLength, s.MaxLength, s.MinItems, s.MaxItems = nil, nil, nil, nil
	}
	if s.Items != nil {
		makeStrict(s.Items, bounded)
	}
	if s.Properties != nil {
		s.Required, s.AdditionalProperties = nil, jsonschema.FalseSchema
		for name, property := range s.Properties.FromOldest() {
			s.Required = append(s.Required, name)
			makeStrict(property, bounded)
		}
	}
}
