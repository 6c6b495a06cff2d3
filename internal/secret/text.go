package secret

import (
	"iter"
	"sort"
	"strings"

	"github.com/ponder/ponder/internal/lazy"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

func isAlphanumeric(c byte) bool { return isDigit(c) || isUpper(c) || isLower(c) }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func hasLetter(text string) bool { return strings.ToLower(text) != strings.ToUpper(text) }

// consistsOf reports whether a text has only characters of a set.
func consistsOf(text, set string) bool { return strings.Trim(text, set) == "" }

// isListed reports whether a word is in a list that has a space before and after each of its words.
func isListed(word, list string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

// byteAt returns the byte at an offset. Outside the text it returns a line break, because a line ends there too.
func byteAt(text string, offset int) byte {
	if offset < 0 || offset >= len(text) {
		return '\n'
	}
	return text[offset]
}

// runEnd returns the end of the run of letters, digits and extra characters that begins at start.
func runEnd(text string, start int, extra string) int {
	for start < len(text) && (isAlphanumeric(text[start]) || isOneOf(text[start], extra)) {
		start++
	}
	return start
}

// followsEscape reports whether \n, \r or \t ends at an offset. Its letter is not a part of the next word.
func followsEscape(text string, offset int) bool {
	return byteAt(text, offset-2) == '\\' && isOneOf(text[offset-1], "nrt")
}

// startsWord reports whether a word can begin at an offset.
func startsWord(text string, offset int) bool {
	isEncoded := byteAt(text, offset-3) == '%' || offset >= 6 && text[offset-6:offset-2] == `\u00`
	return !isAlphanumeric(byteAt(text, offset-1)) || followsEscape(text, offset) || isEncoded
}

// escapeLength returns the length of the escape at the start of a text.
func escapeLength(text string) int {
	if strings.HasPrefix(text, `\u`) {
		return len(`\u0000`)
	}
	return len(`\n`)
}

// occurrences yields the offset of each copy of a part in a text. The copies do not overlap.
func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from += len(part) {
			next := strings.Index(text[from:], part)
			from += next
			if next < 0 || !yield(from) {
				return
			}
		}
	}
}

// looksRandom reports whether a text changes between digits, capitals and small letters more often than words do.
// It is only asked about a text whose prefix, name or place already suggests a secret.
func looksRandom(text string) bool {
	changes := 0
	for i := 1; i < len(text); i++ {
		a, b := text[i-1], text[i]
		if isAlphanumeric(a) && isAlphanumeric(b) && (isDigit(a) != isDigit(b) || isLower(a) && isUpper(b)) {
			changes++
		}
	}
	if !hasDigit(text) { // A name in camel case has changes too, but fewer.
		return changes >= 4 && changes*5 >= len(text)
	}
	return changes >= 3 && changes*7 >= len(text)
}

// colourCode matches a terminal's code for a colour, as it is printed and as JSON writes it.
var colourCode = lazy.Regexp(`(?:\x1b|\\u001[bB])(?:\[[0-9;:]*[mK]|\(B)`)

// A cut records that colour codes were taken out before an offset of the plain text.
type cut struct {
	offset int
	// removedBytes includes all earlier cuts.
	removedBytes int
}

type cuts []cut

// withoutColours returns a text without its colour codes, which can stand inside a name or a secret.
func withoutColours(text string) (plain string, codes cuts) {
	if !strings.Contains(text, "\x1b") && !strings.Contains(text, `\u001`) {
		return text, nil
	}
	var out strings.Builder
	done := 0
	for _, code := range colourCode().FindAllStringIndex(text, -1) {
		if byteAt(text, code[0]-1) == '\\' { // Its backslash is itself escaped.
			continue
		}
		out.WriteString(text[done:code[0]])
		done = code[1]
		codes = append(codes, cut{out.Len(), done - out.Len()})
	}
	out.WriteString(text[done:])
	return out.String(), codes
}

// original returns where a byte of the plain text is in the text with colours.
func (c cuts) original(offset int) int {
	earlier := sort.Search(len(c), func(i int) bool { return c[i].offset > offset })
	if earlier == 0 {
		return offset
	}
	return offset + c[earlier-1].removedBytes
}
