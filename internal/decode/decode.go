// Package decode turns bytes into text, the one way that Ponder does so.
package decode

import (
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Text reads UTF-8, or whatever a byte order mark says.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Clean removes a byte order mark, and normalises line ends and Unicode (to NFC), so that equal texts
// compare equal. For example, macOS gives Korean as separate letters, which would not match a model's quote.
func Clean(s string) string {
	return norm.NFC.String(lineEnds.Replace(strings.TrimPrefix(s, "\ufeff")))
}

// Replace puts U+FFFD in place of each byte that is not UTF-8, and returns how many there were.
func Replace(s string) (text string, replaced int) {
	if utf8.ValidString(s) {
		return s, 0
	}
	text = string([]rune(s))
	return text, strings.Count(text, "\ufffd") - strings.Count(s, "\ufffd")
}

// Repair is [Replace] for a diff, or for a text in which at most half of the lines have such bytes. Anything else is
// binary or in another encoding, and is returned as it is, to be refused.
func Repair(s string) (text string, replaced int) {
	if utf8.ValidString(s) || strings.Contains(s, "\x00") {
		return s, 0
	}
	good, bad := 0, 0
	for line := range strings.Lines(s) {
		if !utf8.ValidString(line) {
			bad++
		} else if strings.TrimSpace(line) != "" {
			good++
		}
	}
	if bad > good && !hunk.MatchString(s) {
		return s, 0
	}
	return Replace(s)
}
