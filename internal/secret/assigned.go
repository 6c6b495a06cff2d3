package secret

import (
	"encoding/json"
	"strings"
)

// An assignment gives a value to a name that suggests a secret.
type assignment struct {
	name name
	// operator is what stands between the two, with the spaces after it.
	operator string
	// quote is the value's opening quotation mark, with its escapes, or the sign of a YAML block.
	// It is empty for a bare value.
	quote      string
	start, end int
}

// findAssigned finds each literal value that is given to a name such as "password", in a shell, a configuration file
// or code. A value that is computed or looked up is kept, because that is what a reviewer needs to see.
func findAssigned(text string) (spans []span) {
	isJSON := isOneOf(byteAt(strings.TrimSpace(text), 0), `{["`) && json.Valid([]byte(text))
	var last label
	for i := 0; i < len(text); i++ {
		operator := operatorAt(text, i)
		if operator == "" {
			continue
		}
		a := assignment{name: last.apply(nameBefore(text, i), text, i+len(operator))}
		if a.name.kind == "" {
			i += len(operator) - 1
			continue
		}
		a.start = i + len(operator)
		for isOneOf(byteAt(text, a.start), " \t") {
			a.start++
		}
		a.operator = text[i:a.start]
		a.readValue(text, isJSON)
		i = a.start - 1
		switch {
		case a.isNumericPassword(text):
			quote := strings.TrimRight(text[a.name.start+len(a.name.text):a.start-len(a.operator)], " \t]")
			spans = append(spans, span{start: a.start, end: a.end, kind: a.name.kind, quote: quote})
			i = a.end - 1
		case a.holdsSecret(text):
			spans = append(spans, span{start: a.start, end: a.end, kind: a.name.kind})
			i = a.end - 1
		case a.end-a.start > 256: // A long value is not read again, which keeps the time linear.
			i = a.end - 1
		}
	}
	return spans
}

// operatorAt returns the operator at an offset, if it gives a value to a name or compares the two.
func operatorAt(text string, offset int) string {
	if !isOneOf(text[offset], "=:!?,") {
		return ""
	}
	if text[offset] == ',' { // As in setenv("DB_PASSWORD", "…").
		if isOneOf(byteAt(text, offset-1), `"'`) {
			return ","
		}
		return ""
	}
	for _, operator := range []string{"===", "!==", "==", "!=", ":=", "?=", "=>", ":-", "=", ":"} {
		if strings.HasPrefix(text[offset:], operator) {
			return operator
		}
	}
	return ""
}

// readValue moves start past any opening quotation mark, and sets end. The value is empty if it cannot be read.
func (a *assignment) readValue(text string, isJSON bool) {
	opening := a.start
	for _, marker := range []string{"[]byte(", "b", "r"} {
		if strings.HasPrefix(text[opening:], marker) && isOneOf(byteAt(text, opening+len(marker)), `"'\`) {
			opening += len(marker)
		}
	}
	for _, quote := range []string{`"`, `'`, "`", `\"`, `\\\"`} {
		if strings.HasPrefix(text[opening:], quote) {
			a.quote = quote
			a.start = opening + len(quote)
			a.end = quotedEnd(text, a.start, quote, isJSON)
			return
		}
	}
	a.end = a.bareEnd(text)
}

// quotedEnd returns the offset of the closing quotation mark, or start if the line has none.
func quotedEnd(text string, start int, quote string, isJSON bool) int {
	for end := start; end < len(text); end++ {
		switch c := text[end]; {
		case strings.HasPrefix(text[end:], quote):
			return end
		case c == '\n', c == '"' && (isJSON || len(quote) > 1):
			return start
		case c == '\\':
			if isOneOf(byteAt(text, end+1), "n\n") {
				return start
			}
			end++
		}
	}
	return start
}

// bareEnd returns the end of a value that has no quotation marks. It stops before anything that a shell would run.
func (a assignment) bareEnd(text string) int {
	end := a.start
	for end < len(text) && !isOneOf(text[end], " \t\r\n\"'`\\;|<>()[") {
		next := byteAt(text, end+1)
		if isOneOf(text[end], "&,") && byteAt(text, runEnd(text, end+1, "_-")) == '=' {
			break // Another parameter follows.
		}
		if text[end] == '&' && (next == '&' || !isOneOf(byteAt(text, runEnd(text, end+1, "!#$%*+-.=?@^_~")), "\r\n")) {
			break // A command may follow.
		}
		end++
	}
	return a.start + len(strings.TrimRight(text[a.start:end], ",.:}]"))
}

// isNumericPassword reports whether a name in quotation marks is given a password of four or more digits, with none.
func (a assignment) isNumericPassword(text string) bool {
	value := text[a.start:a.end]
	isGiven := a.name.quoted && a.quote == "" && a.operator[0] != ','
	return isGiven && a.name.kind == "password" && a.name.certain && len(value) >= 4 && consistsOf(value, "0123456789")
}

func (a assignment) holdsSecret(text string) bool {
	value := text[a.start:a.end]
	if isPlaceholder(value) || isReference(value, a.name) {
		return false
	}
	if a.operator[0] == ',' {
		isArgument := strings.HasSuffix(strings.TrimRight(text[:a.name.start], `"'\`), "(")
		if !isArgument || a.quote == "" || !a.name.isVariable() {
			return false
		}
	}
	if a.quote == "" && !a.isBareLiteral(text) || a.quote != "" && !a.isQuotedLiteral(value) {
		return false
	}
	switch {
	case a.name.certain:
		return a.name.kind == "password" || len(value) >= 6
	case runEnd(value, 0, "_-+/=.~!@#$%^&*") < len(value):
		return false
	case a.name.kind != "key":
		isSetting := a.name.isVariable() && a.operator == "="
		return len(value) >= 8 && (looksRandom(value) || isSetting && hasDigit(value))
	}
	// The key of a map or a cache is often a hash, an id or a path.
	isID := consistsOf(value, "0123456789abcdefABCDEF-") || strings.Contains(value, ".")
	return len(value) >= 16 && hasDigit(value) && looksRandom(value) && (!isID || a.name.isVariable())
}

// isQuotedLiteral reports whether the text between two quotation marks is one literal value. In `"password=" + p + "&"`
// it is code, because the first mark closes a string.
func (a assignment) isQuotedLiteral(value string) bool {
	first, last := value[0], value[len(value)-1]
	if isOneOf(first, " ,;:)]}") || first == last && isOneOf(first, "+.") {
		return false
	}
	if !strings.Contains(value, " ") {
		return true
	}
	// A passphrase has only words. A message or a label usually begins with a capital, or names what it is about.
	isWords := runEnd(value, 0, " !") == len(value) && !strings.Contains(strings.ToLower(value), a.name.kind)
	return a.name.kind == "password" && isWords && (!isUpper(first) || hasDigit(value) || a.name.isVariable())
}

// isBareLiteral reports whether a value with no quotation marks is a literal, and not code or the rest of a sentence.
func (a assignment) isBareLiteral(text string) bool {
	value := text[a.start:a.end]
	operator := strings.TrimSpace(a.operator)
	next := byteAt(text, a.end)
	before := byteAt(text, a.name.start-1)
	switch {
	case a.name.quoted: // It is a constant or a variable in JSON or code.
		return false
	case operator == ":-":
		return before == '{'
	case !isListed(operator, " = : := ?= "), a.operator == ":":
		return false
	case isOneOf(next, "([<") || isOneOf(value[0], "*&!{") && !looksRandom(value) || strings.Contains(value, "{"):
		return false
	case isListed(strings.ToLower(value), keywords):
		return false
	}
	// A shell, an option, a query and a connection string have no variables without a $.
	isTight := a.operator == "=" && byteAt(text, a.name.start+len(a.name.text)) == '='
	isOption := strings.HasSuffix(text[:a.name.start], "--")
	if isTight && (isOption || isOneOf(before, "?&;") || a.name.isVariable() && !isOneOf(next, ",)")) {
		return true
	}
	isAlone := startsLine(text, a.name.start) && endsLine(text, a.end) && (operator == ":" || isTight)
	if runEnd(value, 0, "_.") < len(value) || isDigit(value[0]) { // It is no variable, but may be an expression.
		isCode := strings.Contains(value, "::") || strings.Contains(value, "?.") || strings.HasPrefix(value, "0x")
		isCode = isCode || !hasDigit(value) && (!isAlone || value[0] == '@')
		return !isCode && len(value) >= 6 && (a.name.kind == "password" || hasLetter(value))
	}
	// A value with dots is a field, unless it is as long as a signed token.
	isField := strings.Contains(value, ".") && len(value) < 50
	if looksRandom(value) && hasDigit(value) && len(value) >= 12 && !isField {
		return true
	}
	if strings.Contains(value, ".") || isOneOf(next, ",;)}") || operator == ":=" {
		return false
	}
	if hasDigit(value) {
		return len(value) >= 6 && !strings.Contains(strings.ToLower(value), "token")
	}
	// A plain word is a literal only where a line of YAML or of a properties file has nothing else.
	isNamed := strings.Contains(value, "_") || isMixedCase(value)
	return isAlone && !isNamed
}

// startsLine reports whether only indentation, signs, numbers and the first parts of a dotted name precede an offset.
func startsLine(text string, offset int) bool {
	line := text[max(0, offset-maxNameBytes):offset]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	if escape := strings.LastIndex(line, `\n`); escape >= 0 {
		line = line[escape+len(`\n`):]
	}
	line = strings.TrimLeft(line, " \t+-:|0123456789")
	return runEnd(line, 0, "._-") == len(line)
}

func endsLine(text string, offset int) bool {
	return isOneOf(byteAt(text, offset), "\r\n\"\\") || strings.HasPrefix(text[offset:], " #")
}

// keywords are types and constants of common languages.
const keywords = " true false yes no on off null nil none undefined str string int bool boolean number bytes any " +
	"text required optional await new int32 int64 uint32 uint64 "

// isPlaceholder reports whether a value only stands for a secret: a variable, a template, or an earlier mask.
func isPlaceholder(value string) bool {
	if consistsOf(value, "*xX.…") || strings.Contains(value, strings.TrimSpace(maskStart)) {
		return true
	}
	for _, part := range []string{"${", "$(", "{{", "#{", "`"} {
		if strings.Contains(value, part) {
			return true
		}
	}
	switch first, last := value[0], value[len(value)-1]; first {
	case '$':
		isRandom := looksRandom(value) && isMixedCase(value)
		return runEnd(value, 1, "_:.") == len(value) && !isRandom
	case '%':
		return len(value) <= len("%[1]s") || last == '%' || strings.HasPrefix(value, "%(")
	case '<', '{', '[':
		return isOneOf(last, ">}]")
	}
	return false
}

// isReference reports whether a value says where a secret is, or what it is called: a path, a URL, or a name.
func isReference(value string, n name) bool {
	if strings.Contains(value, "://") {
		return true
	}
	for _, start := range []string{"/", "./", "../", "~/"} {
		if strings.HasPrefix(value, start) && !looksRandom(value) {
			return true
		}
	}
	if hasDigit(value) || !hasLetter(value) {
		return false
	}
	isVariable := strings.Contains(value, "_") && value == strings.ToUpper(value)
	isHeader := strings.HasPrefix(strings.ToLower(value), "x-")
	repeatsName := strings.Contains(strings.Join(splitWords(n.text), ""), strings.Join(splitWords(value), ""))
	return isVariable || isHeader || repeatsName && runEnd(value, 0, "_-. ") == len(value) && len(value) >= len("key")
}
