// Package text makes the words of users and models safe to show in reports and terminals, so that they
// never act as markup or control codes. It also builds Markdown reports in English or Korean.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package text

import (
	"regexp"
	"strings"
	"unicode"
)

// Plain makes control characters visible, so that text cannot move a
// terminal's cursor or reorder its line. Line breaks and tabs stay.
func Plain(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r < ' ':
			return '␀' + r // Unicode has a picture for each of these
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Line is [Plain] on one line.
func Line(s string) string { return Plain(strings.Join(strings.Fields(s), " ")) }

// Clip is [Line], cut to at most n characters.
func Clip(s string, n int) string {
	s = Line(s[:min(len(s), 16*n)]) // enough for n characters, however long s is
	if runes := []rune(s); len(runes) > n {
		return strings.TrimSpace(string(runes[:n-1])) + "…"
	}
	return s
}

// markup matches what could start inline Markdown. Code spans come first, to
// be kept whole. Forms that cannot be markup (snake_case, a < b) are left
// alone, since reports are also read unrendered.
var markup = regexp.MustCompile("`+[^`]*`+|" + `[\\*~` + "`" + `]|\b_+|_+\b|<[ \d=]?|\][(:\[]|&#?\w+;`)

// blockStart matches what would turn a line into a heading, list, quotation, rule or table.
var blockStart = regexp.MustCompile(`^(\d+)([.)](?: |$))|^()([#>+=|:-])`)

// Inline returns one line of Markdown that shows s literally. Only simple code spans keep their meaning as Markdown.
func Inline(s string) string {
	s = Line(s)
	tildes := strings.Count(s, "~")
	return blockStart.ReplaceAllString(escape(s, tildes > 1), `$1$3\$2$4`)
}

// escape puts a backslash before inline markup. It escapes "~" only if tildes is set,
// because a single tilde cannot strike text through.
func escape(s string, tildes bool) string {
	return markup.ReplaceAllStringFunc(s, func(m string) string {
		switch {
		case m == "~" && !tildes:
			return m
		case m[0] == '_':
			return strings.ReplaceAll(m, "_", `\_`)
		case m[0] == '<' && len(m) > 1:
			return m
		case m[0] == ']':
			return `\` + m[:1] + escape(m[1:], tildes)
		case m[0] != '`':
			return `\` + m
		case len(m) > 2 && strings.Count(m, "`") == 2:
			return m
		}
		parts := strings.Split(m, "`")
		for i := range parts {
			parts[i] = escape(parts[i], tildes)
		}
		return strings.Join(parts, "\\`")
	})
}

// Cell is [Inline] for a table.
func Cell(s string) string { return strings.ReplaceAll(escape(Line(s), true), "|", `\|`) }

// Paragraphs is [Inline] for text that keeps its line breaks.
func Paragraphs(s string) string {
	var lines []string
	for line := range strings.Lines(s) {
		if line = Inline(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n\n")
}

// Join returns the names on one line, separated by commas.
func Join[S ~string](names []S) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = Line(string(name))
	}
	return strings.Join(words, ", ")
}

// Code returns a block of Markdown that shows some lines as they are. Nothing in them can end the block.
func Code(lines string) string {
	fence := "```"
	for strings.Contains(lines, fence) {
		fence += "`"
	}
	return fence + "\n" + Plain(lines) + "\n" + fence
}

// Span returns one line as a span of code. Nothing in it can end the span.
func Span(line string) string {
	line = Plain(strings.ReplaceAll(line, "\n", "␊"))
	fence := "`"
	for strings.Contains(line, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		line = " " + line + " "
	}
	return fence + line + fence
}

// Unmatched returns the Markdown that names protected paths which match no file, or "" if there are none.
func Unmatched(patterns []string, v Voice) string {
	if len(patterns) == 0 {
		return ""
	}
	return v.Say("**No file matches** these protected paths, so they only keep new files out: %s",
		"다음 보호 경로에 **해당하는 파일이 없어** 새 파일만 막습니다: %s", Inline(Join(patterns)))
}
