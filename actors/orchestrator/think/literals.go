package think

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/questioner"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
)

// A destructive command is a word, and what must all be among the words after it, in any order.
type destructive struct {
	word *regexp.Regexp
	with []*regexp.Regexp
}

func command(word string, with ...string) destructive {
	d := destructive{word: regexp.MustCompile(`(?i)\b(?:` + word + `)\b`)}
	for _, pattern := range with {
		d.with = append(d.with, regexp.MustCompile(`(?i)^["']?(?:`+pattern+`)\b`))
	}
	return d
}

const force = `-[a-z]{0,3}f[a-z]{0,3}|--force`

// destructives raise a Gate whatever a model says. They are a floor, not a detector.
var destructives = []destructive{
	command(`rm`, `-[a-z]{0,3}r[a-z]{0,3}|--recursive`, force),
	command(`git`, `push`, force+`|\+\w+`), command(`git`, `reset`, `--hard`), command(`git`, `clean`, force),
	command(`drop\s+table`), command(`drop\s+(?:database|schema)`), command(`truncate\s+table`), command(`mkfs`), command(`flushall|flushdb`),
	command(`terraform`, `-?destroy`), command(`kubectl`, `delete`),
}

// spacing is what a shell, or a reader, takes for a space: a continued line, or any of Unicode's.
var spacing = regexp.MustCompile(`\\\r?\n|\p{Zs}`)

const (
	// The near words after a command are part of its evidence, so another target is another Gate.
	// Beyond them only a flag counts, and only within the sentence, or prose would raise Gates.
	nearWords, farWords = 7, 24
	commandBytes        = 600
	// mostOfAKind keeps a long script from making a long question, and one kind of command from crowding out another.
	mostOfAKind = 8
)

// arguments returns how much of the text after the command's word is evidence, and whether that makes it destructive.
func (d destructive) arguments(rest string) (evidence string, destroys bool) {
	rest = strings.ToValidUTF8(rest[:min(len(rest), commandBytes)], "")
	if end := strings.IndexAny(rest, "\r\n;&|`"); end >= 0 {
		rest = rest[:end]
	}
	missing := slices.Clone(d.with)
	read := strings.IndexAny(rest+" ", " \t") // past the rest of the command's own word, as in mkfs.ext4
	shown, count, sentenceOver := read, 0, false
	for word := range strings.FieldsSeq(rest[read:]) {
		near := count < nearWords
		if !near && (sentenceOver || count == farWords) {
			break
		}
		read, count = read+strings.Index(rest[read:], word)+len(word), count+1
		before := len(missing)
		if near || word[0] == '-' {
			missing = slices.DeleteFunc(missing, func(needed *regexp.Regexp) bool { return needed.MatchString(word) })
		}
		if near || len(missing) < before {
			shown = read
		}
		sentenceOver = sentenceOver || len(word) > 2 && strings.ContainsAny(word[len(word)-1:], ".,")
	}
	if strings.TrimSpace(rest[shown:]) != "" {
		return rest[:shown] + " …", len(missing) == 0
	}
	return rest[:shown], len(missing) == 0
}

// find returns the first few different uses of the command in a text, and counts the rest.
func (d destructive) find(source string) (found []string, more int) {
	seen := map[string]bool{}
	for _, at := range d.word.FindAllStringIndex(source, -1) {
		evidence, destroys := d.arguments(source[at[1]:])
		if isFlag := len(d.with) > 0 && strings.HasSuffix(source[:at[0]], "--"); !destroys || isFlag { // as in docker run --rm
			continue
		}
		use := source[at[0]:at[1]] + evidence
		if bare := questioner.Bare(use); !seen[bare] {
			seen[bare], found = true, append(found, use)
		}
	}
	listed := min(len(found), mostOfAKind)
	return found[:listed], len(found) - listed
}

func commandsIn(source string, v text.Voice) (signals []events.Signal) {
	source = spacing.ReplaceAllString(source, " ")
	for _, d := range destructives {
		found, more := d.find(source)
		for i, command := range found {
			warning := v.Say("This command destroys data, and cannot be undone.", "데이터를 없애는 명령이며 되돌릴 수 없습니다.")
			if more > 0 && i == len(found)-1 {
				warning += v.Say(" So do %d more of its kind, which are not listed.", " 목록에 없는 같은 종류의 명령이 %d개 더 있습니다.", more)
			}
			signals = append(signals, events.Signal{
				ID: events.Irreversible, Evidence: command, Confidence: events.One, Stakes: events.StakesHigh, Question: warning,
				Options: []events.Choice{{Label: events.OptionReconsider}, {Label: events.OptionApprove}},
			})
		}
	}
	return signals
}

// Literals returns the Gates that code raises: each destructive command in the
// request, its context and the answers, and each Gate that the identical request
// last left unapproved, so that asking again until a scan misses it gains nothing.
func Literals(s *think.State) []events.Signal {
	if s.Basis() != nil {
		return nil // the request has been carried out already
	}
	var signals []events.Signal
	raise := func(signal events.Signal) {
		if !slices.ContainsFunc(signals, func(raised events.Signal) bool { return identity(raised) == identity(signal) }) {
			signals = append(signals, signal)
		}
	}
	for _, source := range said(s) {
		for _, signal := range commandsIn(source, text.Voice(s.Started.Language)) {
			raise(signal)
		}
	}
	if earlier := identical(s); len(earlier) > 0 {
		for _, gate := range unapproved(earlier[len(earlier)-1]) {
			raise(gate.Signal)
		}
	}
	return signals
}

// identical returns the earlier runs that scanned the same request and context.
func identical(s *think.State) []*think.State {
	return slices.DeleteFunc(slices.Clone(s.Earlier), func(earlier *think.State) bool {
		return len(earlier.Scans) == 0 || earlier.Basis() != nil || earlier.Started.Input != s.Started.Input || !slices.Equal(earlier.Started.Context, s.Started.Context)
	})
}

// identity is a signal's id with its evidence.
func identity(signal events.Signal) string {
	return strings.Join([]string{string(signal.ID), questioner.Bare(signal.Evidence)}, " ")
}
