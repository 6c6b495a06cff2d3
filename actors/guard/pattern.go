package guard

import (
	"errors"
	"slices"
	"strings"
)

// A pattern is one of a rule's commands, taken apart. Each term still has its alternatives in one string.
type pattern struct {
	rule      *Rule
	words     []string // must be the first operands, in this order
	flags     []string // must be somewhere
	forbidden []string // must be nowhere
}

// gap is the term that passes over any number of operands.
const gap = "..."

// compile takes a pattern apart. Its error is the end of a sentence about the pattern.
func compile(text string, rule *Rule) (pattern, error) {
	p := pattern{rule: rule}
	terms := strings.Fields(text)
	switch {
	case len(terms) == 0:
		return p, errors.New("is empty")
	case strings.ContainsAny(terms[0], `/\!`) || terms[0][0] == '-' || terms[0] == gap:
		return p, errors.New("must begin with the name of a program, with no folder")
	case strings.ContainsAny(text, "\"'\t\r\n"):
		return p, errors.New("must have only spaces between its terms, and no quotes")
	}
	for i, term := range terms {
		bare, negated := strings.CutPrefix(term, "!")
		switch {
		case slices.Contains(strings.Split(bare, "|"), ""):
			return p, errors.New(`has an empty term; write no space next to "|" or after "!"`)
		case i == 0:
		case negated:
			p.forbidden = append(p.forbidden, bare)
		case term[0] == '-' || isSwitch(term):
			p.flags = append(p.flags, term)
		default:
			p.words = append(p.words, strings.ToLower(term))
		}
	}
	return p, nil
}

// match reports whether arguments fit the pattern. It returns the operands that follow the pattern's words.
func (p pattern) match(args []string) (operands []string, matches bool) {
	for _, term := range p.flags {
		if !has(args, term) {
			return nil, false
		}
	}
	// next[i] says that the arguments so far can have matched exactly i words.
	next := make([]bool, len(p.words)+1)
	next[0] = true
	afterFlag := false
	flagsOver := false
	for _, arg := range args {
		switch {
		case !flagsOver && isFlag(arg):
			flagsOver = arg == "--"
			afterFlag = !flagsOver && !strings.Contains(arg, "=")
			continue
		case next[len(p.words)]:
			operands = append(operands, arg)
		default:
			p.advance(next, strings.ToLower(arg), afterFlag)
		}
		afterFlag = false
	}
	if !next[len(p.words)] || has(args, "--help") {
		return nil, false
	}
	return operands, !slices.ContainsFunc(p.forbidden, func(term string) bool { return has(args, term) })
}

// advance updates the possible counts of matched words after one more operand.
// An operand that follows a flag may be that flag's value, so it may also be passed over.
func (p pattern) advance(next []bool, operand string, afterFlag bool) {
	for i := len(p.words) - 1; i >= 0; i-- {
		if !next[i] {
			continue
		}
		word := i
		if p.words[i] == gap && i+1 < len(p.words) {
			word++
		}
		if p.words[word] == gap || matchesAny(p.words[word], operand) {
			next[word+1] = true
		}
		next[i] = afterFlag || p.words[i] == gap
	}
}

// isSwitch reports whether a term begins with a flag of Windows's cmd, which is a slash and one letter.
func isSwitch(term string) bool {
	first, _, _ := strings.Cut(term, "|")
	return len(first) == 2 && first[0] == '/' && only(first[1:], alphabet)
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// has reports whether some argument matches one of a term's alternatives. After "--" nothing is a flag.
func has(args []string, term string) bool {
	for want := range strings.SplitSeq(term, "|") {
		for _, arg := range args {
			if isFlag(want) && matchesFlag(want, arg) {
				return true
			}
			if isFlag(want) && arg == "--" {
				break
			}
			if !isFlag(want) && glob(strings.ToLower(want), strings.ToLower(arg)) {
				return true
			}
		}
	}
	return false
}

// matchesFlag reports whether an argument sets a flag. A flag of one letter keeps its case, and may be among others.
func matchesFlag(want, arg string) bool {
	if !isFlag(arg) {
		return false
	}
	if len(want) == 2 && want != "--" {
		letters := arg[1:]
		isPowerShellWord := len(letters) > 4 && letters[0] <= 'Z' && letters[1:] == strings.ToLower(letters[1:])
		return only(letters, alphabet+"0123456789") && !isPowerShellWord && strings.Contains(letters, want[1:])
	}
	want = strings.ToLower(want)
	arg = strings.ToLower(arg)
	if end := strings.IndexAny(arg, "=:"); end > 0 && !strings.Contains(want, "=") {
		return glob(want, arg[:end]) && !matchesAny("false|$false|none", arg[end+1:])
	}
	return glob(want, arg)
}

const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// only reports whether a text is made of the given characters.
func only(text, characters string) bool { return strings.Trim(text, characters) == "" }

// matchesAny reports whether a text matches one of the globs that "|" separates.
func matchesAny(globs, text string) bool {
	if !strings.Contains(globs, "*") && !strings.Contains(globs, text) {
		return false // Most calls end here, which keeps a harmless command cheap.
	}
	for want := range strings.SplitSeq(globs, "|") {
		if glob(want, text) {
			return true
		}
	}
	return false
}

// glob reports whether a text matches a pattern in which "*" stands for any text, slashes included.
func glob(want, text string) bool {
	head, want, starred := strings.Cut(want, "*")
	if !starred {
		return head == text
	}
	text, found := strings.CutPrefix(text, head)
	for found {
		head, want, starred = strings.Cut(want, "*")
		if !starred {
			return strings.HasSuffix(text, head)
		}
		_, text, found = strings.Cut(text, head)
	}
	return false
}
