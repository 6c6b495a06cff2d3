package secret

import (
	"slices"
	"strings"
)

// This file finds a value that stands apart from its name: in a field of its own, on the next line, or in a sentence.

// maxLabelDistance is how many bytes a label may stand before its value. That leaves room for a diff's removed line.
const maxLabelDistance = 240

// A label is the last name that was itself given as a value, as in Kubernetes' "name: DB_PASSWORD". It says what the
// next field called "value" holds.
type label struct{ name }

// apply returns a name as the label explains it. It must be given every name of a text in order, each with the offset
// at which its operator ends.
func (l *label) apply(n name, text string, offset int) name {
	switch strings.ToLower(n.text) {
	case "name", "key":
		for isOneOf(byteAt(text, offset), " \t\"'\\") {
			offset++
		}
		l.name = name{start: offset}
		if end := runEnd(text, offset, "_-."); byteAt(text, end) != ' ' { // Otherwise it begins a sentence.
			l.kind, l.certain = classify(text[offset:end])
		}
	case "value":
		if offset-l.start <= maxLabelDistance {
			n.kind = l.kind
			n.certain = l.certain
		}
	}
	return n
}

// lineEndings are the ways in which a line can give the following lines to a name.
var lineEndings = []string{":=", "=", "= (", "= \\", ":", ": |", ": |-", ": >", ": >-"}

// findWrapped finds each literal that stands alone on the lines after its name, where a formatter or a YAML block puts
// it. There may be several, as when a diff has the old value and the new one.
func findWrapped(text string) (spans []span) {
	var open assignment
	end := 0
	for line := range strings.Lines(text) {
		start := end
		end += len(line)
		line = strings.TrimRight(line, " \t\r\n")
		if a := open; a.name.kind != "" && a.readLine(text, start, start+len(line)) {
			if a.holdsSecret(text) {
				spans = append(spans, span{start: a.start, end: a.end, kind: a.name.kind})
			}
			continue
		}
		open = assignment{}
		for _, ending := range lineEndings {
			if strings.HasSuffix(line, ending) {
				open = assignment{name: nameBefore(text, start+len(line)-len(ending)), operator: ending}
				break
			}
		}
	}
	return spans
}

// readLine sets the place of the value, and reports whether a line is indented and has a literal and nothing else.
func (a *assignment) readLine(text string, start, end int) bool {
	if isOneOf(byteAt(text, start), "+-") {
		start++
	}
	if start >= end || !isOneOf(text[start], " \t") {
		return false
	}
	a.start = end - len(strings.TrimLeft(text[start:end], " \t"))
	if strings.ContainsAny(a.operator, "|>") {
		a.quote = a.operator
		a.end = end
		value := text[a.start:end]
		return strings.HasPrefix(value, maskStart) || !strings.Contains(value, " ") && !strings.HasSuffix(value, ":")
	}
	a.readValue(text, false)
	return a.quote != "" && a.end > a.start && consistsOf(text[a.end+len(a.quote):end], " ,;+)}")
}

var sentence = format{
	"password", []string{"password is", "비밀번호", "비번", "패스워드"},
	`(?:(?i:password is):? +|(?:비밀번호|비번|패스워드)(?:는|은|가)? *:? *)` +
		`(?:\\?["'\x60])?([\w!@#$%^&*+=-]{8,})`,
}

// findInSentences finds a password that a sentence gives. It must look random, and must not be the name of an
// algorithm, because "the password is base64" is an everyday part of a request.
func findInSentences(text string) []span {
	return slices.DeleteFunc(findFormats(text, sentence), func(s span) bool {
		value := text[s.start:s.end]
		isAlgorithm := slices.ContainsFunc([]string{"aes", "argon", "base64", "crypt", "kdf", "sha"},
			func(part string) bool { return strings.Contains(strings.ToLower(value), part) })
		return isAlgorithm || !hasDigit(value) || !looksRandom(value)
	})
}
