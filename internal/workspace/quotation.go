package workspace

import (
	"path"
	"strings"

	"github.com/ponder/ponder/internal/lazy"
)

var (
	// lineNumber matches what editors, cat -n, grep -n and diffs put before a line.
	lineNumber = lazy.Regexp(`^\s*((L|[Ll]ine )?\d+(-\d+:|:\d+:|\s*[-:|│→.]|\s|$)|[+>])`)
	elision    = lazy.Regexp(`[\[(<]?(\.{3,}|[…⋮⋯])[\])>]?`)
	// fence matches a code fence, grep's separator, or the header of a hunk.
	fence = lazy.Regexp("^\\s*((```|~~~)\\w*|--|@@[-+\\d, ]*@@)\\s*$")
	// omission matches the words with which a quotation says that it skips something.
	omission = lazy.Regexp(`(?i)^(\PL|more|lines?|omitted|truncated|snip|skipped|rest|of|the|file|code|` +
		`existing|unchanged|other|etc|생략|중략|이하)*$`)
	// markup matches the start of a comment line, and Markdown's emphasis.
	markup = lazy.Regexp("(?m)^\\s*(//+|#+|\\*|>|--)|`|\\*\\*")
)

// A source is a file's text, prepared for finding quotations in it.
type source struct {
	name string
	// text has no white space, and prose has no markup either, since a quoted comment is often joined into one line.
	text  string
	prose string
}

func newSource(name string, lines []string) *source {
	text := strings.Join(lines, "\n")
	return &source{name: name, text: withoutSpace(text), prose: withoutSpace(markup().ReplaceAllString(text, ""))}
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// isFiller reports whether a line of a quotation stands for no text of the file.
func isFiller(line string) bool {
	line = strings.TrimSpace(line)
	marked := elision().MatchString(line) || strings.HasPrefix(line, "[") || strings.HasPrefix(line, "(")
	if !elision().MatchString(line) && strings.ToLower(line) == strings.ToUpper(line) {
		marked = false // Brackets with no words in them may well be data.
	}
	return fence().MatchString(line) || marked && omission().MatchString(line)
}

// firstMissing returns the first line of a quotation that is not in the file, or "" if all are.
// Lines may be skipped, but must keep their order up to the next blank line or mark of omission.
func (s *source) firstMissing(quotation string) string {
	position := 0
	for line := range strings.SplitSeq(quotation, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || isFiller(line) {
			position = 0
			continue
		}
		next, found := s.findLine(line, position)
		if !found {
			return line
		}
		position = next
	}
	return ""
}

// findLine looks for a line from a position on, and returns where to look for the next.
func (s *source) findLine(line string, position int) (next int, found bool) {
	if next, found := s.find(line, position); found {
		return next, true
	}
	// A line that says where it is from need not be in order.
	bare := lineNumber().ReplaceAllString(s.withoutName(line), "")
	if bare != line {
		if _, found := s.find(bare, 0); found || isFiller(bare) {
			return position, true
		}
	}
	plain := withoutSpace(markup().ReplaceAllString(bare, ""))
	return position, plain != "" && !strings.Contains(s.text, plain) && strings.Contains(s.prose, plain)
}

// find looks for the pieces between a line's elisions, in order, and returns the position after the last.
func (s *source) find(line string, position int) (next int, found bool) {
	for _, piece := range elision().Split(line, -1) {
		piece = withoutSpace(piece)
		i := strings.Index(s.text[position:], piece)
		if i < 0 {
			return 0, false
		}
		position += i + len(piece)
	}
	return position, true
}

// withoutName removes the file's own path from the start of a line, where grep puts it.
func (s *source) withoutName(line string) string {
	folder, rest, found := strings.Cut(line, path.Base(s.name))
	isFolder := folder == "" || strings.HasSuffix(folder, "/") && !strings.Contains(folder, " ")
	if found && (isFolder || folder+path.Base(s.name) == s.name) && (rest == "" || rest[0] == ':' || rest[0] == '-') {
		return rest[min(len(rest), 1):]
	}
	return line
}
