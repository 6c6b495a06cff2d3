package secret

import (
	"iter"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/internal/lazy"
)

const (
	// fullKeyLine is the least length of a line of a key, other than its last.
	fullKeyLine = 40
	// maxKeyGap is how many lines of a key may pass with none of its body: headers, or other lines of a log.
	maxKeyGap = 6
	// keyPunctuation may follow a line of a key.
	keyPunctuation = " \t\r\"'`\\,;+-)"
)

// keyStart matches what comes before the body of a key in the PEM, PGP, SSH2 or PuTTY format.
var keyStart = lazy.Regexp(`BEGIN [A-Z0-9 ]*(?:PRIVATE|SECRET) KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+`)

// findPrivateKeys finds the body of each private key, line by line. Whatever stands before a line is kept, such as a
// diff's sign or a log's prefix. So is other text, because source code may only name the first line of a key.
func findPrivateKeys(text string) (spans []span) {
	if !actors.HoldsKey(text) {
		return nil
	}
	linesLeft := 0
	followsBody := false
	for offset, line := range lines(text) {
		for line != "" {
			if linesLeft == 0 {
				start := keyStart().FindStringIndex(line)
				if start == nil {
					break
				}
				offset += start[1]
				line = line[start[1]:]
				linesLeft = maxKeyGap
				followsBody = false
			}
			body, rest, ends := strings.Cut(line, "---END ")
			found := keyRuns(body, offset, followsBody && !ends)
			spans = append(spans, found...)
			// In code, quotation marks and a plus sign may stand between two lines of a key.
			followsBody = len(found) > 0 || followsBody && consistsOf(body, keyPunctuation)
			linesLeft--
			if len(found) > 0 || keyStart().MatchString(body) {
				linesLeft = maxKeyGap
			}
			if ends {
				linesLeft = 0
			}
			offset += len(line) - len(rest)
			line = rest
		}
	}
	return spans
}

// keyRuns finds the base64 in one line of a key. The line starts at offset in the whole text.
func keyRuns(line string, offset int, followsBody bool) (spans []span) {
	lastEnd := len(strings.TrimRight(line, keyPunctuation))
	for start := 0; start < len(line); start++ {
		if line[start] == '\\' {
			start += escapeLength(line[start:]) - 1
			continue
		}
		if start == 0 && line[0] == '+' { // In a diff, this marks a line that is added.
			continue
		}
		end := runEnd(line, start, "+/=")
		run := line[start:end]
		isLast := (followsBody || len(spans) > 0) && end >= lastEnd && mayEndKey(run)
		if len(run) >= fullKeyLine && hasLetter(run) || isLast {
			spans = append(spans, span{start: offset + start, end: offset + end, kind: "private key"})
		}
		start = max(start, end-1)
	}
	return spans
}

// mayEndKey reports whether a short run may be a key's last line. Digits, padding or capitals tell it from a word.
func mayEndKey(run string) bool {
	if len(run) < 2 {
		return false
	}
	isNoWord := hasDigit(run) || strings.HasSuffix(run, "=") || run[1:] != strings.ToLower(run[1:])
	return isNoWord && (len(run)%4 == 0 || len(run) >= 16 || strings.Contains(run, "="))
}

// lines yields each line of a text with its offset. The escape \n ends a line too, as it does in JSON and in code.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		offset := 0
		for line := range strings.SplitSeq(text, "\n") {
			for part := range strings.SplitSeq(line, `\n`) {
				if !yield(offset, strings.TrimSuffix(part, `\r`)) {
					return
				}
				offset += len(part) + len(`\n`)
			}
			offset-- // The last part ended with a real line break, which is one byte.
		}
	}
}

// keyBody matches a line's worth of a private key.
var keyBody = lazy.Regexp(`[A-Za-z0-9+/]{40,}=*|AGE-SECRET-KEY-1\w+`)

// MaskKeys masks the private keys in a whole file, and keeps its lines where they are. A diff of the result can show
// the middle of a key, which has nothing left by which to tell it.
func MaskKeys(text string) string {
	if !actors.HoldsKey(text) {
		return text
	}
	return keyBody().ReplaceAllStringFunc(text, func(run string) string {
		if !strings.ContainsAny(run, "0123456789") { // It is a long name.
			return run
		}
		sign := run[:len(run)-len(strings.TrimPrefix(run, "+"))] // In a diff, this marks a line that is added.
		return sign + "[masked private key]"
	})
}
