package secret

import (
	"strings"
	"testing"
)

// The keys here are made up, and model-written.
func TestEveryPrefixIsMasked(t *testing.T) {
	for _, v := range vendors {
		for prefix := range strings.FieldsSeq(v.prefixes) {
			key := prefix + strings.Repeat("Q7zx", 20)[:v.minBody]
			if got, _ := Mask("Use " + key + "."); got != "Use [masked "+v.kind+"]." {
				t.Errorf("%s became %q", key, got)
			}
			if got, kinds := Mask("Keys begin with " + prefix + "abc"); len(kinds) > 0 {
				t.Errorf("a mention of %s became %q", prefix, got)
			}
		}
	}
}
