package provider

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/invopop/jsonschema"

	"github.com/ponder/ponder/internal/lazy"
)

// A dialect says how a request is worded for one server. Each number counts how
// many ways of asking for that feature the server has refused; the last way is not to ask.
type dialect struct {
	format, limit, thinking int
	// thinkingOff sends enable_thinking as false, which hosted Qwen3 demands of a call that is not streamed.
	thinkingOff bool
}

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
	aboutFormat = lazy.Regexp(
		`(?i)response.?format|json.?(schema|object|mode)|output.config|output.format|structured|schema|grammar`)
	aboutLimit    = lazy.Regexp(`(?i)max_(completion_)?tokens`)
	aboutThinking = lazy.Regexp(`(?i)thinking`)
)

// reworded returns the dialect to try after an error message, or false if no other dialect would help.
func (d dialect) reworded(message string) (dialect, bool) {
	switch {
	case !d.thinkingOff && strings.Contains(message, "enable_thinking"):
		d.thinkingOff = true
	case d.thinking < noThinking && aboutThinking().MatchString(message):
		d.thinking++
	case d.limit < noLimit && aboutLimit().MatchString(message):
		d.limit++
	case d.format < noFormat && aboutFormat().MatchString(message):
		d.format++
	default:
		return d, false
	}
	return d, true
}

// A negotiator remembers the dialect that last worked.
type negotiator struct {
	learnt atomic.Pointer[dialect]
	// terse is true if the server may refuse a request without saying why, as some self-hosted servers do.
	// The output format is then assumed to be the cause.
	terse bool
}

// negotiate calls a server. While the server refuses a feature that Ponder can do without, it tries again
// in another dialect. same reports whether two dialects give the same request, so that a refused
// request is never sent again.
func (n *negotiator) negotiate(call func(dialect) *callError, same func(a, b dialect) bool) *callError {
	d := *n.learnt.Load()
	guessed := false
	for {
		callErr := call(d)
		if callErr == nil {
			if !guessed { // after a guess, the refusal may have been temporary and about something else
				n.learnt.Store(&d)
			}
			return nil
		}
		if callErr.noReply {
			refused := d
			for same(d, refused) && d.format < noFormat {
				d.format = max(d.format+1, anyJSON)
			}
			if same(d, refused) {
				return callErr
			}
			guessed = true
			continue
		}
		if !callErr.aboutFeature() {
			return callErr
		}
		for refused := d; same(d, refused); {
			var ok bool
			if d, ok = d.reworded(callErr.message); ok {
				continue
			}
			if !n.terse || d.format == noFormat || callErr.overflow() {
				return callErr
			}
			d.format++
			guessed = true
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

// maxGrammarLength is the highest bound on a text that llama.cpp can make a grammar of.
// With a higher one it silently ignores the whole schema.
const maxGrammarLength = 1999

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
	if s.MaxLength != nil {
		s.MaxLength = new(min(*s.MaxLength, maxGrammarLength))
	}
	if s.Items != nil {
		makeStrict(s.Items, bounded)
	}
	if s.Properties != nil {
		s.Required = nil
		s.AdditionalProperties = jsonschema.FalseSchema
		for name, property := range s.Properties.FromOldest() {
			s.Required = append(s.Required, name)
			makeStrict(property, bounded)
		}
	}
}
