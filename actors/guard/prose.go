package guard

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ponder/ponder/internal/lazy"
)

// CheckProse is Check for text in which a command may start anywhere, such as a request, a log or a Makefile.
// A command runs to the end of its line, its sentence or its quotation, or to a word such as "and" or "then".
func CheckProse(text string, o Options) []Finding {
	c := newChecker(slices.Concat(builtIn(), o.Extra), o)
	c.inProse = true
	if strings.ContainsAny(text, "\x1b\u009b\\^") {
		text = colourCodes().ReplaceAllString(text, "")
	}
	text = withPlainSpaces(text)
	starts := c.programs()
	// rest is the text with the commands blanked out, so that their arguments are not read again as SQL.
	rest := []byte(text)
	for at := 0; at < len(text) && c.work <= maxWork; {
		name := text[at : len(text)-len(strings.TrimLeftFunc(text[at:], inName))]
		// A Makefile puts "-" before a command that may fail.
		if strings.HasPrefix(name, "-") && (at == 0 || oneOf(text[at-1], "\t\n@")) {
			at++
			continue
		}
		length := max(len(name), 1)
		if name != "" && starts(programName(strings.TrimRight(name, "."))) {
			command := commandAt(text[at:])
			c.work += 2 * len(command)
			if c.phrase(command) {
				length = max(length, len(command))
				copy(rest[at:], strings.Repeat("\n", length))
			}
		}
		at += length
	}
	c.sqlInProse(string(rest))
	c.afford(0, text)
	return c.findings
}

func inName(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '.' || r == '-')
}

// withPlainSpaces replaces what a shell or a reader treats as a space: a line continuation, or any Unicode space.
func withPlainSpaces(text string) string {
	text = strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text)
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, text)
}

// colourCodes matches a terminal's control sequence, also as a log spells it out.
var colourCodes = lazy.Regexp(`(?:(?:\x1b|\\x1b|\\033|\\u001b|\\e|\^\[)\[|\x{9b})[0-9;:?]*[A-Za-z]|\x1b\(B`)

const (
	// bystanders are programs that no rule names, but that decide what the words after them mean.
	bystanders = "grep|egrep|fgrep|rg|ag|ack|sed|awk|echo|printf|cd|xargs|select-string|findstr|get-childitem"
	// certainCommands are beginnings that are surely a command and not English.
	certainCommands = "git commit *|git log *|git grep *|git rm *|git tag *|gh pr *|gh issue *|aws s3 *|echo *|cd *|" +
		"find * -*|grep \"*|grep '*|rg \"*|rg '*|printf *|select-string *|findstr *"
	// connectives are the words at which a sentence goes on after a command.
	connectives = "and|then|or|but|so|to|the|this|that|it|in|on|for|from|with|before|after|first|now|again|" +
		"because|if|when|which|is|was|will|would|does|please|too|instead|as|at|here|there"
	// maxPhraseBytes is the length of the longest command that is read in prose.
	maxPhraseBytes = 2000
)

// programs returns a test for the names at which a command may start.
func (c *checker) programs() func(string) bool {
	lists := []string{bystanders}
	for _, e := range c.index {
		lists = append(lists, e.programs)
	}
	names := map[string]bool{}
	var globs []string
	for name := range strings.SplitSeq(strings.Join(lists, "|"), "|") {
		names[name] = name != "sql"
		if strings.Contains(name, "*") {
			globs = append(globs, name)
		}
	}
	return func(name string) bool {
		return names[name] || slices.ContainsFunc(globs, func(want string) bool { return glob(want, name) })
	}
}

// phrase judges some words that may be a command. It reports whether they surely are one.
// If they may be English, as in "make sure", then another command may start among them.
func (c *checker) phrase(command string) bool {
	first, arguments, _ := strings.Cut(command, " ")
	if strings.EqualFold(first, "shred") && !strings.ContainsAny(command, "-./") {
		return false // This is an English verb too, and its rule needs no flag.
	}
	before := c.reports
	c.script(command, newScope())
	hasFlag := len(arguments) > 1 && arguments[0] == '-' && arguments[1] != ' '
	return c.reports > before || hasFlag || matchesAny(certainCommands, strings.ToLower(command))
}

// commandAt returns the command with which a text begins, without the prose that follows it.
func commandAt(text string) string {
	text = text[:min(len(text), maxPhraseBytes)]
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		text = text[:end]
	}
	end := 0
	for at := 0; at < len(text); {
		if text[at] == ' ' || text[at] == '\t' {
			at++
			continue
		}
		word, last := wordAt(text[at:])
		if bare := strings.TrimRight(word, ",.!?"); bare != word {
			switch {
			case bare == "" && word[0] == '.' || strings.HasSuffix(bare, "/"): // The first dots are a path.
				bare = strings.TrimRight(word, ",!?")
				last = last || bare != word
			case word == "!":
				bare = word
			default:
				last = true
			}
			word = bare
		}
		if word == "" || matchesAny(connectives, strings.ToLower(word)) {
			break
		}
		at += len(word)
		end = at
		if last {
			break
		}
	}
	return text[:end]
}

// wordAt returns the shell word with which a text begins. It also reports whether the command must end there,
// because a quotation around the command closes, or a Korean word or particle follows.
func wordAt(text string) (word string, last bool) {
	open := 0 // the parentheses that the word has opened
	inPath := false
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		switch {
		case (r == ' ' || r == '\t') && open == 0:
			return text[:at], false
		case r == '"' || r == '\'':
			length := strings.IndexRune(text[at+1:], r)
			if length < 0 || at > 0 && !oneOf(text[at-1], `=/\(`) {
				return text[:at], true
			}
			size += length + 1
		case r == '(':
			open++
		case r == ')' && open > 0:
			open--
		case r == '`' || r == ')' || strings.ContainsRune("”’。—…", r), unicode.Is(unicode.Hangul, r) && !inPath:
			return text[:at], true
		}
		inPath = r == '/' || r == '\\' || inPath && r >= utf8.RuneSelf
		at += size
	}
	return text, true
}

// sqlStarts matches the first words of a statement that may destroy data, and the name after them.
var sqlStarts = lazy.Regexp(`^(?:(?i:drop\s+(?:table|database|schema|keyspace)|truncate\s+table|delete\s+from|` +
	`alter\s+table)|TRUNCATE|UPDATE)\b\s*(\w*)`)

// partsOfATable follow "table" in English about a page, as in "truncate table cells".
const partsOfATable = "row|rows|cell|cells|column|columns|header|headers|heading|headings|text|border|borders|" +
	"support|of|view|views|layout|validation|changes"

// sqlInProse judges the statements of SQL that stand in a text by themselves.
func (c *checker) sqlInProse(text string) {
	for at := range len(text) {
		if !oneOf(text[at], "dDtTaAU") || at > 0 && oneOf(text[at-1], alphabet+"_") {
			continue
		}
		statement := text[at:min(len(text), at+maxPhraseBytes)]
		if !matchesAny("drop|trun|dele|alte|upda", strings.ToLower(statement[:min(4, len(statement))])) {
			continue
		}
		match := sqlStarts().FindStringSubmatch(statement)
		if match == nil || !c.afford(len(statement)/8, statement) {
			continue
		}
		statement, _, closed := strings.Cut(statement, ";")
		shown := match[0] + commandAt("x" + statement[len(match[0]):])[1:]
		closed = closed && strings.TrimSpace(statement) == shown
		inCapitals := only(statement[:4], alphabet[26:])
		before := strings.ToLower(text[max(0, at-12):at])
		isEnglish := strings.Contains(before, "drag") || matchesAny(partsOfATable, strings.ToLower(match[1])) ||
			strings.EqualFold(statement[:4], "dele")
		// The condition or the rest of a statement may be on a later line.
		if paragraph, _, _ := strings.Cut(statement, "\n\n"); strings.Contains(strings.ToLower(paragraph), "where") &&
			matchesAny("dele|upda", strings.ToLower(statement[:4])) {
			shown = paragraph
		}
		if match[1] == "" {
			shown += " …"
		}
		if inCapitals || closed || !isEnglish {
			c.sql(shown, newScope())
		}
	}
}

// oneOf reports whether a character is among those of a set.
func oneOf(character byte, set string) bool {
	return strings.IndexByte(set, character) >= 0
}
