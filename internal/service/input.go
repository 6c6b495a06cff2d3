package service

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/decode"
)

// maxItems bounds every list that a user gives.
const maxItems = 100

// ReadText reads a file or standard input, and stops as soon as it is too long.
func ReadText(name string, r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(decode.Text(r), events.MaxTextBytes+1))
	switch {
	case err != nil:
		return "", invalid("cannot read %s: %v", name, err)
	case len(text) > events.MaxTextBytes:
		return "", TooLong(name)
	}
	return string(text), nil
}

// ErrTooLong is the kind of bad input that is over the limit of size.
var ErrTooLong = fmt.Errorf("%w: too long", actors.ErrInvalid)

// MaxJSONBytes is the most that JSON can take to spell the longest request.
const MaxJSONBytes = 6*events.MaxTextBytes + 64<<10

// TooLong refuses something that is over the limit of size.
func TooLong(what string) error {
	return actors.Refuse(ErrTooLong, "%s is over the limit of %d KiB", what, events.MaxTextBytes>>10)
}

// A cleaner normalises the texts of one request, adds up their size, and keeps the first error that it finds.
type cleaner struct {
	bytes int
	err   error
}

func (f *cleaner) text(name, s string) string {
	if f.bytes += len(s); f.bytes > events.MaxTextBytes {
		f.fail(TooLong("the request with its context"))
		return ""
	}
	if !utf8.ValidString(s) {
		f.fail(invalid("%s is not UTF-8 text; save it as UTF-8", name))
	} else if strings.ContainsRune(s, 0) {
		f.fail(invalid("%s has a NUL byte, so it is not UTF-8 text; remove that, or save it as UTF-8", name))
	}
	return strings.TrimSpace(decode.Clean(s))
}

func (f *cleaner) required(name, s string) string {
	if s = f.text(name, s); s == "" {
		f.fail(invalid("%s is empty", name))
	}
	return s
}

func (f *cleaner) documents(given []events.Document) []events.Document {
	if !f.fits("context files", len(given)) {
		return nil
	}
	var documents []events.Document
	for _, d := range given {
		name := f.text("a file's name", d.Name)
		text := f.text(fmt.Sprintf("%q", d.Name), asTerminalShows(d.Text))
		documents = append(documents, events.Document{Name: name, Text: text})
	}
	return documents
}

// asTerminalShows returns a file's text as a terminal shows it. A text that is over the limit is left as it
// is, to be refused.
func asTerminalShows(text string) string {
	if len(text) > events.MaxTextBytes {
		return text
	}
	return decode.Shown(text)
}

func (f *cleaner) fits(name string, items int) bool {
	if items > maxItems {
		f.fail(invalid("%d %s are over the limit of %d", items, name, maxItems))
	}
	return items <= maxItems
}

func (f *cleaner) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// detectLanguage is Korean if the text is, or its first line: a short question often comes with a long log.
func detectLanguage(s string) events.Language {
	if first, _, _ := strings.Cut(s, "\n"); isKorean(s) || isKorean(first) {
		return events.Korean
	}
	return events.English
}

// isKorean holds if a sixth of the words have Hangul in them: a developer's Korean is often mostly identifiers.
func isKorean(s string) bool {
	words, korean := 0, 0
	for word := range strings.FieldsSeq(s) {
		words++
		if strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Hangul, r) }) {
			korean++
		}
	}
	return korean > 0 && korean*6 >= words
}

func invalid(format string, args ...any) error {
	return actors.Refuse(actors.ErrInvalid, format, args...)
}
