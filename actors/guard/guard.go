// Package guard finds the commands that cannot be undone, in a shell command or in prose.
//
// It only reads text: it runs nothing and opens no file. So it guards against accidents, and is not a sandbox.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package guard

import (
	"slices"
	"strings"
)

// Options are the circumstances of a check. The zero value applies the built-in rules.
type Options struct {
	// Folder is the absolute path of the folder in which the command runs, or "" if that is not known.
	// It counts as a project even if it is inside a temporary folder.
	Folder string
	// Extra are applied after the built-in rules. Validate them first: a malformed pattern matches nothing.
	Extra []Rule
	// Allowed are the ids of the rules that the user has relaxed.
	Allowed []string
}

// A Finding is one command that a rule caught.
type Finding struct {
	// Rule is the id of the rule.
	Rule string
	// Command is the part of the text that was caught. A long one is shortened, and ends with "…".
	Command string
	// Reason says what would be lost.
	Reason string
	// ReasonKo is Reason in Korean, or Reason itself if the rule has no Korean.
	ReasonKo string
}

const (
	// maxScriptBytes is the length of the longest script that is read.
	maxScriptBytes = 256 << 10
	// maxWork bounds the work of one check, in units of about what it costs to parse a byte.
	// A nested command is read once at each level.
	maxWork = 4 << 20
	// maxDepth is how many wrappers and nested scripts may surround a command.
	maxDepth = 24
	// maxShownBytes is how much of a command a Finding quotes.
	maxShownBytes = 600
)

// Check returns what a shell command would destroy, or nil if no rule catches it.
// Text that does not parse is split roughly and judged piece by piece.
// Text that is too long or too deeply nested to read is itself a finding, of the rule "unreadable".
func Check(command string, o Options) []Finding {
	c := newChecker(slices.Concat(builtIn(), o.Extra), o)
	c.script(command, newScope())
	return c.findings
}

// A checker collects the findings of one check.
type checker struct {
	index    []entry
	allowed  []string
	folder   string               // in the form that slashed gives
	patterns map[string][]pattern // the patterns of each program that has been seen
	work     int                  // so far, in the units of maxWork
	depth    int
	inProse  bool
	reports  int // counts repeated findings too
	findings []Finding
	seen     map[Finding]bool
}

// An entry is a pattern that has not been compiled.
type entry struct {
	programs string // its first term
	text     string
	rule     *Rule
}

func newChecker(rules []Rule, o Options) *checker {
	var index []entry
	for i := range rules {
		for _, text := range rules[i].Commands {
			programs, _, _ := strings.Cut(strings.TrimSpace(text), " ")
			index = append(index, entry{programs: strings.ToLower(programs), text: text, rule: &rules[i]})
		}
	}
	return &checker{
		index:    index,
		allowed:  o.Allowed,
		folder:   slashed(o.Folder),
		patterns: map[string][]pattern{},
		seen:     map[Finding]bool{},
	}
}

// A call is one program with its arguments, after quotes have been removed.
type call struct {
	program string // as programName gives it
	args    []string
	source  string // how it was written
	input   stream
}

// A stream is what is known of the text that flows through a pipe.
type stream struct {
	piped bool     // there is some input
	text  string   // the text itself, if the script spells it out
	paths []string // patterns for the paths that find lists
}

// judge reports every rule that catches a call.
func (c *checker) judge(cmd call, s *scope) {
	cmd.args = splitValues(cmd)
	for _, p := range c.patternsOf(cmd.program) {
		c.work += 4 * len(cmd.args)
		operands, matches := p.match(cmd.args)
		if matches && (!p.rule.Paths || c.losesFiles(cmd, operands, s)) {
			c.report(p.rule, cmd.source)
		}
	}
}

// patternsOf returns the patterns that begin with a program.
// Patterns are compiled only here, so a check pays only for the programs that it meets.
func (c *checker) patternsOf(program string) []pattern {
	found, known := c.patterns[program]
	if known {
		return found
	}
	c.work += len(c.index)
	for _, e := range c.index {
		if !matchesAny(e.programs, program) {
			continue
		}
		if p, err := compile(e.text, e.rule); err == nil {
			found = append(found, p)
		}
	}
	c.patterns[program] = found
	return found
}

func (c *checker) report(rule *Rule, source string) {
	c.reports++
	source = strings.TrimSpace(source)
	if len(source) > maxShownBytes {
		source = strings.ToValidUTF8(source[:maxShownBytes], "") + " …"
	}
	finding := Finding{Rule: rule.ID, Command: source, Reason: rule.Reason, ReasonKo: rule.ReasonKo}
	if finding.ReasonKo == "" {
		finding.ReasonKo = rule.Reason
	}
	if !c.seen[finding] && !slices.Contains(c.allowed, rule.ID) {
		c.seen[finding] = true
		c.findings = append(c.findings, finding)
	}
}

// afford counts the work of reading some bytes, and reports whether the check is still within its bounds.
// The first time that it is not, the source becomes a finding, because unread text may hold anything.
func (c *checker) afford(bytes int, source string) bool {
	c.work += bytes
	if bytes <= maxScriptBytes && c.work <= maxWork && c.depth <= maxDepth {
		return true
	}
	rule := unreadable()
	if !c.seen[Finding{Rule: rule.ID}] {
		c.seen[Finding{Rule: rule.ID}] = true
		c.report(rule, source)
	}
	return false
}

func unreadable() *Rule {
	return &Rule{
		ID:       "unreadable",
		Reason:   "This is too long or too deeply nested to be checked, so it could destroy anything.",
		ReasonKo: "너무 길거나 깊게 중첩되어 검사할 수 없으므로 무엇이든 없앨 수 있습니다.",
	}
}
