package reply

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ponder/ponder/events"
)

var (
	objectStart = regexp.MustCompile(`\{\s*"`)
	reasoning   = regexp.MustCompile(`(?is)^.*</(think|thinking|thought|reasoning)>`)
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
		return nil, errors.New("it is empty")
	case !utf8.ValidString(text):
		return nil, errors.New("it is not UTF-8")
	case text[0] == '{' && json.Valid([]byte(text)):
		return json.RawMessage(text), nil
	}
	var found json.RawMessage
	text = reasoning.ReplaceAllString(text, "")
	for {
		start := objectStart.FindStringIndex(text)
		if start == nil {
			break
		}
		var object json.RawMessage
		if err := json.NewDecoder(strings.NewReader(text[start[0]:])).Decode(&object); err != nil {
			return nil, fmt.Errorf("its JSON is malformed: %w", err)
		}
		if found != nil && !bytes.Equal(found, object) {
			return nil, errors.New("it holds more than one JSON object; give only the final one")
		}
		found = object
		text = text[start[0]+len(object):]
	}
	if found == nil {
		return nil, errors.New("it holds no JSON object")
	}
	return found, nil
}
