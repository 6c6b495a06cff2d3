package secret

import "strings"

// A name is what a value is given to: a variable, a field, a header or an option.
type name struct {
	text  string
	start int
	// quoted is true for a name in quotation marks, as in JSON.
	quoted bool
	// kind is the kind of secret that the name suggests. It is empty for most names.
	kind string
	// certain is false for a name that is often used for other things, such as "key" or "token".
	// The value of such a name must also look random.
	certain bool
}

const (
	// maxNameBytes limits how far back a name is looked for, which keeps the time linear.
	maxNameBytes = 80

	// typeWords may stand between a name and its value.
	typeWords = " str string String SecretStr "
	// trailingWords may follow the word that tells what a name holds.
	trailingWords = " prod production dev staging live test base value hex "
	// keyWords and tokenWords make it certain that the key or token after them is a secret.
	keyWords   = " api access secret private auth encryption signing master licence license app client subscription "
	tokenWords = " api access auth refresh bearer bot session secret private oauth github gitlab slack npm vault "
	// publicWords say that the key or token after them is no secret.
	publicWords = " public pub publishable cache primary foreign sort partition idempotency page next continuation gpg "
)

// nameBefore returns the name that ends before an offset, such as that of an equals sign.
func nameBefore(text string, offset int) name {
	n := wordBefore(text, offset)
	if isListed(n.text, typeWords) && byteAt(text, offset) == '=' {
		before := text[max(0, n.start-4):n.start]
		n = wordBefore(text, n.start-len(before)+len(strings.TrimRight(before, " :&")))
	}
	if byteAt(text, n.start-1) != '/' { // Otherwise it is a part of a path.
		n.kind, n.certain = classify(n.text)
	}
	return n
}

func wordBefore(text string, offset int) name {
	limit := max(0, offset-maxNameBytes)
	spaced := strings.TrimRight(text[limit:offset], " \t")
	end := limit + len(strings.TrimRight(spaced, `"'\]`))
	start := end
	for start > limit && isNameByte(text[start-1]) && !followsEscape(text, start) {
		start--
	}
	// One dash may be a diff's sign. It is left out, so that a line is masked the same with or without one.
	for start < end && text[start] == '-' {
		start++
	}
	return name{text: text[start:end], start: start, quoted: end < limit+len(spaced)}
}

func isNameByte(c byte) bool { return isAlphanumeric(c) || isOneOf(c, "_-") }

// isVariable reports whether a name is written like an environment variable.
func (n name) isVariable() bool { return n.text == strings.ToUpper(n.text) }

// classify tells from the last words of a name what kind of secret it holds. So "db_password" holds a password, and
// "password_file" and "max_tokens" hold none.
func classify(text string) (kind string, certain bool) {
	words := splitWords(text)
	for len(words) > 1 && isListed(words[len(words)-1], trailingWords) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return "", false
	}
	last := words[len(words)-1]
	previous := ""
	if len(words) > 1 {
		previous = words[len(words)-2]
	}
	isVariable := previous != "" && text == strings.ToUpper(text)
	for _, ending := range []string{"password", "passwd", "passphrase", "secret", "token", "key"} {
		if first, found := strings.CutSuffix(last, ending); found && first != "" { // For example, "PGPASSWORD".
			previous = first
			last = ending
		}
	}
	switch {
	case isListed(last, " password passwd passphrase "):
		return "password", true
	case isListed(last, " pass pwd pw "):
		return "password", isVariable || isListed(previous, " db user admin root smtp ") || text == "Pwd"
	case last == "secret":
		return "secret", true
	case isListed(previous, publicWords):
		return "", false
	case last == "token":
		return "token", isListed(previous, tokenWords)
	case last == "key":
		return "key", isListed(previous, keyWords)
	case isListed(last, " auth authorization credential credentials pat "):
		return "token", false
	}
	return "", false
}

// splitWords splits a name at its punctuation, digits and capitals, and returns its words in lower case.
func splitWords(text string) (words []string) {
	for start := 0; start < len(text); {
		end := start
		for isUpper(byteAt(text, end)) {
			end++
		}
		if end-start > 1 && isLower(byteAt(text, end)) { // In "APIKey", the last capital begins the next word.
			end--
		} else {
			for isLower(byteAt(text, end)) {
				end++
			}
		}
		if end > start {
			words = append(words, strings.ToLower(text[start:end]))
		}
		start = max(end, start+1)
	}
	return words
}
