package verify

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/internal/lazy"
)

// A Line is one line of a change's text, with its place.
type Line struct {
	Path string
	// Number is the line's place in the new file or, if it is removed, in the old one. It is 0 outside a hunk.
	Number int
	// Sign is '+', '-' or ' ' in a hunk. It is Event for a line that says what became of a whole file, and Prose for
	// text that is no part of a diff.
	Sign byte
	Text string
}

// The signs of the lines that are in no hunk.
const (
	Event = '!'
	Prose = '?'
)

var (
	hunkStart = lazy.Regexp(`^@@+ -(\d+)(?:,\d+)? (?:-\S+ )?\+(\d+)`)
	fileEvent = lazy.Regexp(`^(rename (from|to)|(new|old) mode|deleted file mode) `)
	fileNoise = lazy.Regexp(`^(diff |index |new file mode |(dis)?similarity index |copy (from|to) |Index: |===|\\)`)
	timestamp = lazy.Regexp(`(\t.*| +\d{4}-\d\d-\d\d \d\d:.*)$`)
)

// HunkStart returns the numbers of the first old and the first new line of a hunk. They are 0 if it does not say.
func HunkStart(hunk string) (oldLine, newLine int) {
	if match := hunkStart().FindStringSubmatch(hunk); match != nil {
		oldLine, _ = strconv.Atoi(match[1])
		newLine, _ = strconv.Atoi(match[2])
	}
	return oldLine, newLine
}

// Lines returns the lines of one part of a change. It leaves out the diff's own headers.
func Lines(part string) []Line {
	var r lineReader
	texts := strings.Split(strings.TrimSuffix(part, "\n"), "\n")
	for i := 0; i < len(texts); i++ {
		rest := texts[i:]
		if len(rest) > 2 && slices.EqualFunc(rest[:3], []string{"--- ", "+++ ", "@@"}, strings.HasPrefix) {
			r.path = cmp.Or(pathIn(rest[1][4:]), pathIn(rest[0][4:]))
			i++
			continue
		}
		r.read(rest[0])
	}
	return r.lines
}

type lineReader struct {
	lines            []Line
	path             string
	inHunk           bool
	oldLine, newLine int
}

func (r *lineReader) read(text string) {
	add := func(number int, sign byte, text string) { r.lines = append(r.lines, Line{r.path, number, sign, text}) }
	switch {
	case strings.HasPrefix(text, "@@"):
		r.inHunk = true
		r.oldLine, r.newLine = HunkStart(text)
	case strings.HasPrefix(text, "diff "):
		r.inHunk = false
		r.path = pathIn(text[max(strings.LastIndex(text, " b/"), strings.LastIndex(text, ` "b/`))+1:])
	case fileNoise().MatchString(text):
	case fileEvent().MatchString(text):
		add(0, Event, text)
	case r.inHunk && strings.HasPrefix(text, "-"):
		add(r.oldLine, '-', text[1:])
		r.oldLine++
	case r.inHunk && strings.HasPrefix(text, "+"):
		add(r.newLine, '+', text[1:])
		r.newLine++
	case r.inHunk && (text == "" || text[0] == ' '):
		add(r.newLine, ' ', strings.TrimPrefix(text, " "))
		r.oldLine++
		r.newLine++
	default:
		r.inHunk = false
		r.path = ""
		add(0, Prose, text)
	}
}

// pathIn returns the path in a diff's header, or "" for a file that does not exist.
func pathIn(name string) string {
	name = timestamp().ReplaceAllString(name, "")
	if plain, err := strconv.Unquote(name); err == nil {
		name = plain
	}
	if name == "/dev/null" {
		return ""
	}
	if strings.HasPrefix(name, "a/") || strings.HasPrefix(name, "b/") {
		return name[2:]
	}
	return name
}
