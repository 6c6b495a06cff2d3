// Package secret masks keys, tokens and passwords, so that they reach neither the log nor a model.
//
// A secret is recognised by its prefix, by the name that it is given to, by its place, or because it is one of Ponder's
// own. It is never recognised only because it looks random, so hashes and ids are kept.
package secret

import (
	"reflect"
	"slices"
	"strings"
)

// maskStart begins every replacement.
const maskStart = "[masked "

// HasMask reports whether something in a text has been masked.
func HasMask(text string) bool { return strings.Contains(text, maskStart) }

// A span is the place of one secret in a text. It never includes a line break.
type span struct {
	start, end int
	kind       string
	// quote goes on both sides of the mask. A number in JSON needs that, or the text would no longer parse.
	quote string
}

// Mask replaces each secret in a text with its kind in brackets, and returns the kinds that it found.
//
// Only the value is replaced. Lines, diff signs, names and quotation marks are kept, so a hard-coded password still
// shows as one, and JSON stays JSON. Masking the result again changes nothing. The time is linear in the text's length.
func Mask(text string) (masked string, found []string) {
	// A replacement changes what stands beside its neighbours, so they are looked at again. Ordinary text needs one
	// round, or two if it has a secret. The limit keeps the time linear.
	const maxRounds = 8
	masked = text
	for range maxRounds {
		spans := find(masked)
		if len(spans) == 0 {
			break
		}
		masked = replace(masked, spans)
		for _, s := range spans {
			found = Merge(found, []string{s.kind})
		}
	}
	if len(found) > 0 {
		masked = markOldSecrets(text, masked)
	}
	return masked, found
}

// find returns the secrets in a text, in order. Secrets that overlap become one.
func find(text string) []span {
	plain, codes := withoutColours(text)
	// Where two of these find a secret at the same place, the earlier one names its kind.
	spans := slices.Concat(
		findPrivateKeys(plain),
		findPrefixed(plain),
		findFormats(plain, formats...),
		findOwnKeys(plain),
		findURLPasswords(plain),
		findAssigned(plain),
		findWrapped(plain),
		findInSentences(plain),
	)
	slices.SortStableFunc(spans, func(a, b span) int { return a.start - b.start })
	var joined []span
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.start < joined[last].end {
			joined[last].end = max(joined[last].end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	for i, s := range joined {
		joined[i].start = codes.original(s.start)
		joined[i].end = codes.original(s.end-1) + 1
	}
	return joined
}

func replace(text string, spans []span) string {
	var out strings.Builder
	done := 0
	for _, s := range spans {
		out.WriteString(text[done:s.start])
		out.WriteString(s.quote + maskStart + s.kind + "]" + s.quote)
		done = s.end
	}
	out.WriteString(text[done:])
	return out.String()
}

// markOldSecrets keeps a change of secret visible in a diff. If masking has made a removed line equal to an added one,
// the removed line gets "[masked old password]". The added line is left alone, so it still equals the masked line of
// the file. A hash of the value would show the change too, but it would let a reader test guesses.
func markOldSecrets(text, masked string) string {
	before := strings.Split(text, "\n")
	after := strings.Split(masked, "\n")
	added := map[string]bool{}
	addedMasked := map[string]bool{}
	for i, line := range before {
		if strings.HasPrefix(line, "+") && strings.HasPrefix(after[i], "+") && line != after[i] {
			added[line[1:]] = true
			addedMasked[after[i][1:]] = true
		}
	}
	for i, line := range before {
		if strings.HasPrefix(line, "-") && line != after[i] && addedMasked[after[i][1:]] && !added[line[1:]] {
			after[i] = strings.Replace(after[i], maskStart, maskStart+"old ", 1)
		}
	}
	return strings.Join(after, "\n")
}

// MaskAll masks every text that can be reached from a pointer through exported fields and slices.
// A field that is added later is therefore covered too.
func MaskAll(pointer any) (found []string) {
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.String:
			if masked, kinds := Mask(v.String()); len(kinds) > 0 && v.CanSet() {
				v.SetString(masked)
				found = Merge(found, kinds)
			}
		case reflect.Pointer:
			walk(v.Elem())
		case reflect.Interface: // What an interface holds cannot be changed in place, so it is replaced with a copy.
			if !v.IsNil() && v.CanSet() {
				held := reflect.New(v.Elem().Type()).Elem()
				held.Set(v.Elem())
				walk(held)
				v.Set(held)
			}
		case reflect.Struct:
			for i := range v.NumField() {
				walk(v.Field(i))
			}
		case reflect.Slice:
			for i := range v.Len() {
				walk(v.Index(i))
			}
		}
	}
	walk(reflect.ValueOf(pointer))
	return found
}

// Merge returns the kinds that are in either list, each once.
func Merge(some, more []string) []string {
	for _, name := range more {
		if !slices.Contains(some, name) {
			some = append(some, name)
		}
	}
	return some
}
