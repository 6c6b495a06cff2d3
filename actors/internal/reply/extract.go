package reply

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ponder/ponder/events"
)

const reasoningTag = `<(/?)(?:think|thinking|thought|reasoning)>|\[(/?)THINK\]`

var (
	tag         = regexp.MustCompile(`(?i)` + reasoningTag)
	tagOrObject = regexp.MustCompile(`(?i)` + reasoningTag + `|\{\s*"`)
)

// These errors mean that there was no reply to judge. The cause is usually the server or its settings.
var (
	ErrEmpty      = errors.New("it is empty")
	ErrUnfinished = errors.New("it ends in reasoning, with no reply after that")
)

// Extract finds the one JSON object in a model's text, which may have a fence,
// prose or visible reasoning around it. Where there are two, it does not guess
// which is the draft.
func Extract(text string) (json.RawMessage, error) {
	text = strings.TrimSpace(text)
	switch {
	case len(text) > events.MaxTextBytes:
		return nil, fmt.Errorf("it is longer than the limit of %d KiB", events.MaxTextBytes>>10)
	case text == "":
		return nil, ErrEmpty
	case !utf8.ValidString(text):
		return nil, errors.New("it is not UTF-8")
	case text[0] == '{' && json.Valid([]byte(text)):
		return json.RawMessage(text), nil
	}
	var s scanner
	for position := 0; ; {
		match := tagOrObject.FindStringIndex(text[position:])
		if match == nil {
			return s.result(text)
		}
		start, end := position+match[0], position+match[1]
		if text[start] == '{' {
			position = s.readObject(text, start)
		} else {
			position = s.readTag(text, start, end)
		}
	}
}

// A scanner reads a text from left to right. It steps over each JSON object as a whole, so a tag in one of the
// object's strings is not taken for the start or the end of reasoning.
type scanner struct {
	inReasoning bool
	// reasoningEnd is the position after the last closing tag. found and problem are about the text since then.
	reasoningEnd int
	found        json.RawMessage
	problem      error
	// malformed counts the objects that could not be read. Each may cost a pass over the text, so it has a limit.
	malformed int
	// lastMalformed outlasts a closing tag, which may have been in a string of that very object.
	lastMalformed error
}

// readObject reads the object at start, and returns the position to go on from.
func (s *scanner) readObject(text string, start int) int {
	const maxMalformed = 100
	var object json.RawMessage
	if err := json.NewDecoder(strings.NewReader(text[start:])).Decode(&object); err != nil {
		s.problem = fmt.Errorf("its JSON is malformed: %w", err)
		s.lastMalformed = s.problem
		s.malformed++
		// It does no harm if it is a draft, and a closing tag follows.
		if next := tag.FindStringIndex(text[start:]); next != nil && s.malformed < maxMalformed {
			return start + next[0]
		}
		return len(text)
	}
	if s.found != nil && !bytes.Equal(s.found, object) {
		s.problem = errors.New("it holds more than one JSON object; give only the final one")
	}
	s.found = object
	return start + len(object)
}

// readTag reads the tag between two positions, and returns the position to go on from.
// A closing tag needs no opening one, since some servers put that in the prompt.
func (s *scanner) readTag(text string, start, end int) int {
	before := strings.TrimRight(text[:start], " \t")
	quoted := strings.HasSuffix(text[:start], "`") && strings.HasPrefix(text[end:], "`") &&
		!strings.HasPrefix(text[end:], "```")
	switch closing := text[start+1] == '/'; {
	case quoted:
	case closing:
		*s = scanner{reasoningEnd: end, malformed: s.malformed, lastMalformed: s.lastMalformed}
	case before == "" || strings.HasSuffix(before, "\n") || len(before) == s.reasoningEnd:
		s.inReasoning = true
	}
	return end
}

func (s *scanner) result(text string) (json.RawMessage, error) {
	switch {
	case s.inReasoning || s.reasoningEnd == len(text):
		return nil, ErrUnfinished
	case s.problem != nil:
		return nil, s.problem
	case s.found == nil:
		return nil, cmp.Or(s.lastMalformed, errors.New("it holds no JSON object"))
	}
	return s.found, nil
}
