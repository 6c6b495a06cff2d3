// Package decode turns bytes into text, the one way that Ponder does so.
package decode

import (
	"io"
	"strings"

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
