package contract

import (
	"errors"
	"fmt"
	"html"
	"strconv"
	"strings"
	"unicode"

	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/text"
)

// The functions here turn any text into Markdown and back with no loss. The reports' text.Inline cannot serve,
// because it folds white space and replaces control characters.

const (
	codeSpan  = "`+[^`]*`+"
	lineBreak = "<br>"
)

var (
	codeSpans = lazy.Regexp(codeSpan)
	// markup matches what could start inline Markdown. It leaves snake_case and "a < b" alone.
	markup = lazy.Regexp("[\\\\*~`]" + `|\b_+|_+\b|<[^ \d=]|<$|\][(:\[]|&#?\w+;`)
	// blockStart matches what would turn a line into a heading, list, quotation, rule, table or link definition.
	blockStart = lazy.Regexp(`^(\d+)([.)](?: |$))|^()([#>+=|:\[-])`)
	// encoded matches what decode must look at. A comment is dropped, and a code span is kept as it is.
	encoded = lazy.Regexp(`\\[[:punct:]]|&#?\w+;|<br ?/?> ?|<!--.*?-->|` + codeSpan)
)

// encode returns Markdown that shows s literally, and from which decode gives s back.
// Simple code spans stay code. Each further line begins with indent.
func encode(s, indent string) string {
	var out strings.Builder
	for i, line := range strings.Split(s, "\n") {
		if i > 0 {
			out.WriteString(lineBreak)
		}
		if i > 0 && line != "" {
			out.WriteString("\n" + indent)
		}
		out.WriteString(blockStart().ReplaceAllString(encodeLine(line), `$1$3\$2$4`))
	}
	return out.String()
}

func encodeLine(line string) string {
	var out strings.Builder
	done := 0
	for _, at := range codeSpans().FindAllStringIndex(line, -1) {
		if span := line[at[0]:at[1]]; isSimpleCode(span) {
			out.WriteString(escape(line[done:at[0]]) + span)
			done = at[1]
		}
	}
	out.WriteString(escape(line[done:]))
	line = out.String()
	// Markdown drops the spaces at both ends of a line, and Parse takes a leading bullet for a list item.
	if first := []rune(line + ".")[0]; first == ' ' || strings.ContainsRune(bullets, first) {
		line = entity(first) + line[len(string(first)):]
	}
	if rest, found := strings.CutSuffix(line, " "); found {
		line = rest + entity(' ')
	}
	return line
}

// isSimpleCode reports whether a span has one backtick at each end, and only visible text between them.
func isSimpleCode(span string) bool {
	return len(span) > 2 && strings.Count(span, "`") == 2 && !strings.ContainsFunc(span, isInvisible)
}

func isInvisible(r rune) bool { return !unicode.IsPrint(r) }

func entity(r rune) string { return fmt.Sprintf("&#%d;", r) }

// escape puts a backslash before inline markup, and writes invisible characters as entities.
func escape(s string) string {
	marked := make([]bool, len(s))
	for from := 0; from < len(s); {
		at := markup().FindStringIndex(s[from:])
		if at == nil {
			break
		}
		marked[from+at[0]] = true
		from += at[0] + 1 // Matches may overlap, as in "<*".
	}
	var out strings.Builder
	for i, r := range s {
		switch {
		case isInvisible(r):
			out.WriteString(entity(r))
		case marked[i]:
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// decode returns the text that one line of Markdown stands for. Emphasis and links that a person added stay as typed.
func decode(markdown string) string {
	return encoded().ReplaceAllStringFunc(markdown, func(match string) string {
		switch {
		case match[0] == '\\':
			return match[1:]
		case match[0] == '`':
			return match
		case strings.HasPrefix(match, "<!--"):
			return ""
		case match[0] == '<':
			return "\n"
		}
		// HTML maps some control characters to others, so a decimal entity is read here.
		number, isNumber := strings.CutPrefix(match[:len(match)-1], "&#")
		if code, err := strconv.ParseInt(number, 10, 32); isNumber && err == nil {
			return string(rune(code))
		}
		return html.UnescapeString(match)
	})
}

// encodePaths returns paths as a list with commas, each as a code span if it can be one.
func encodePaths(paths []string) string {
	var parts []string
	for _, path := range paths {
		part := "`" + path + "`"
		if !isSimpleCode(part) {
			part = strings.NewReplacer(",", entity(','), " ", entity(' ')).Replace(escape(path))
			if !strings.Contains(part, "&#") { // An entity tells decodePaths that this is no sentence.
				part = strings.ReplaceAll(part, "\\`", entity('`'))
			}
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// pathToken matches a path in a code span, or one that ends at a comma.
var pathToken = lazy.Regexp("`[^`]+`" + `|(?:\\.|[^,` + "`" + `])+`)

var (
	// betweenPaths matches a remark in brackets, and the words that join a list.
	betweenPaths = lazy.Regexp(`(?i)(^|\s)\([^)]*\)|(^|\s)(and|or|&|및|와|과|그리고)(\s|$)|;\s`)
	// aroundPath matches the quotation marks, emphasis and full stop that a sentence puts around a path.
	aroundPath = lazy.Regexp(`^["'“‘]|["'”’]?[.;。]?$|^\*\*([^/*]+)\*\*\.?$`)
)

// decodePaths reads a list of paths, as code spans or as words. A word beside a code span is a path only if it stands
// alone or looks like one.
func decodePaths(markdown string) []string {
	var paths []string
	for _, at := range pathToken().FindAllStringIndex(markdown, -1) {
		token := markdown[at[0]:at[1]]
		if strings.HasPrefix(token, "`") {
			paths = append(paths, strings.Trim(token, "`"))
			continue
		}
		if strings.Contains(token, "&#") { // Ponder wrote it, and every character counts.
			paths = append(paths, decode(strings.TrimSpace(token)))
			continue
		}
		besideCode := strings.HasSuffix(markdown[:at[0]], "`") || strings.HasPrefix(markdown[at[1]:], "`")
		for _, phrase := range betweenPaths().Split(token, -1) {
			paths = append(paths, pathsInPhrase(phrase, besideCode)...)
		}
	}
	return paths
}

// pathsInPhrase returns the paths in some words that no comma divides. They may be one name that has spaces in it.
func pathsInPhrase(phrase string, besideCode bool) (paths []string) {
	trim := func(word string) string { return decode(aroundPath().ReplaceAllString(word, "$1")) }
	words := strings.Fields(phrase)
	for _, word := range words {
		if word = trim(word); word != "" && (len(words) == 1 || strings.ContainsAny(word, "./*")) {
			paths = append(paths, word)
		}
	}
	if len(words) > 1 && len(paths) < len(words) && !besideCode {
		paths = append([]string{trim(strings.Join(words, " "))}, paths...)
	}
	return paths
}

// encodeCommand returns a command as a code span. One that a span cannot hold exactly is written with entities.
func encodeCommand(command string) string {
	if strings.ContainsFunc(command, isInvisible) {
		return "<code>" + strings.ReplaceAll(escape(command), " ", entity(' ')) + "</code>"
	}
	return text.Span(command)
}

// decodeCommand reads one command. It never guesses which of some words are meant to be run.
func decodeCommand(markdown string) (string, error) {
	if inner, found := strings.CutPrefix(markdown, "<code>"); found && strings.HasSuffix(inner, "</code>") {
		return decode(strings.TrimSuffix(inner, "</code>")), nil
	}
	rest := strings.TrimLeft(markdown, "`")
	fence := markdown[:len(markdown)-len(rest)]
	command, after, closed := strings.Cut(rest, fence)
	if fence == "" || !closed || strings.TrimSpace(command) == "" || strings.Contains(after, "`") {
		return "", errors.New("a check must be one command between backticks, on the line of its label, " +
			"as in Check: `make test`")
	}
	return strings.TrimSpace(command), nil
}
