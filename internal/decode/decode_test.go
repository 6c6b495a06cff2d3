package decode_test

import (
	"testing"

	"github.com/ponder/ponder/internal/decode"
)

func TestShown(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31m실패\x1b(B\x1b[m\r\nnext\r\n":              "실패\nnext\n",
		"get  1%\rget 50%\rget 100%\r\ndone":                "get 100%\ndone",
		"a long wait\r\x1b[Kok\n":                           "ok\n",
		"a: wait\nb: wait\n\x1b[2A\x1b[2Ka: ok\n\x1b[1Bend": "a: ok\nb: wait\nend",
		"\x1b]8;;http://x\x1b\\link\x1b]8;;\a |\b/\b.":      "link .",
		"old\rline 50%\rends\r":                             "old\nline 50%\nends",
		"kept\n\x1b[2J\x1b[Htoo":                            "kept\ntoo",
		"\x1b[36m@@ -1 +1 @@\x1b[m\n\x1b[32m+a\x1b[m\n":     "@@ -1 +1 @@\n+a\n",
		"@@ -1 +1 @@\n+1%\r\x1b[Kb\n":                       "@@ -1 +1 @@\n+1%\r\x1b[Kb\n",
	} {
		if got := decode.Shown(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestRepair(t *testing.T) {
	for text, want := range map[string]int{
		"a\ncaf\xe9 \ufffd\nb":              1,
		"@@ -1 +1 @@\n-\xc7\xd1\n+\xff\xff": 4,
		"\xc7\xd1\n\xb1\xdb\nok":            0,
		"a\nb\n\xff\x00":                    0,
	} {
		if got, replaced := decode.Repair(text); replaced != want || (got == text) != (want == 0) {
			t.Errorf("%q: got %q with %d replaced, want %d", text, got, replaced, want)
		}
	}
}
