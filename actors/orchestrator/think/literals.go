package think

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/internal/evidence"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
)

// A destructive describes one kind of command that destroys data.
type destructive struct {
	word *regexp.Regexp   // matches the name of the command
	with []*regexp.Regexp // each must match one of the words after the name, in any order
}

// command compiles the patterns of a destructive command. They ignore case, and an argument may be in quotes.
func command(word string, with ...string) destructive {
	d := destructive{word: regexp.MustCompile(`(?i)\b(?:` + word + `)\b`)}
	for _, pattern := range with {
		d.with = append(d.with, regexp.MustCompile(`(?i)^["']?(?:`+pattern+`)\b`))
	}
	return d
}

// force matches --force, and -f alone or among other short flags.
const force = `-[a-z]{0,3}f[a-z]{0,3}|--force`

// destructives are the commands that raise a Gate whatever a model says.
// The list is a guaranteed minimum. Finding other dangerous commands is the model's job.
var destructives = []destructive{
	command(`rm`, `-[a-z]{0,3}r[a-z]{0,3}|--recursive`, force),
	command(`git`, `push`, force+`|\+\w+`),
	command(`git`, `reset`, `--hard`),
	command(`git`, `clean`, force),
	command(`drop\s+table`),
	command(`drop\s+(?:database|schema)`),
	command(`truncate\s+table`),
	command(`mkfs`),
	command(`flushall|flushdb`),
	command(`terraform`, `-?destroy`),
	command(`kubectl`, `delete`),
}

// spacing matches what a shell or a reader treats as a space: a line continuation, or any Unicode space.
var spacing = regexp.MustCompile(`\\\r?\n|\p{Zs}`)

const (
	// nearWords is how many words after a command are always part of its evidence.
	// So the same command with another target raises another Gate.
	nearWords = 7
	// farWords is how many words are read in all. After the near words only flags count, and only until the
	// sentence ends. Otherwise ordinary prose would raise Gates.
	farWords = 24
	// maxArgumentBytes is how much text after a command is read.
	maxArgumentBytes = 600
	// maxListed is how many uses of each kind of command are listed. It keeps the question about a long script short.
	// It applies to each kind separately, so that many uses of one kind cannot hide another kind.
	maxListed = 8
)

// arguments reads the text after the name of the command. It returns the part to show as evidence,
// and whether the text has all the arguments that make the command destructive.
func (d destructive) arguments(rest string) (evidence string, destroys bool) {
	rest = strings.ToValidUTF8(rest[:min(len(rest), maxArgumentBytes)], "")
	if end := strings.IndexAny(rest, "\r\n;&|`"); end >= 0 {
		rest = rest[:end]
	}
	missing := slices.Clone(d.with)
	// read and shown are offsets in rest: how far it has been read, and how much of it is evidence.
	// Both start after the remainder of the command's name, such as the ".ext4" of mkfs.ext4.
	read := strings.IndexAny(rest+" ", " \t")
	shown := read
	count := 0
	sentenceOver := false
	for word := range strings.FieldsSeq(rest[read:]) {
		near := count < nearWords
		if !near && (sentenceOver || count == farWords) {
			break
		}
		read += strings.Index(rest[read:], word) + len(word)
		count++
		before := len(missing)
		if near || word[0] == '-' {
			missing = slices.DeleteFunc(missing, func(needed *regexp.Regexp) bool { return needed.MatchString(word) })
		}
		if near || len(missing) < before {
			shown = read
		}
		if len(word) > 2 && strings.ContainsAny(word[len(word)-1:], ".,") { // the paths . and .. end no sentence
			sentenceOver = true
		}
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
		shown, destroys := d.arguments(source[at[1]:])
		isFlag := len(d.with) > 0 && strings.HasSuffix(source[:at[0]], "--") // as in docker run --rm
		if !destroys || isFlag {
			continue
		}
		use := source[at[0]:at[1]] + shown
		if bare := evidence.Normalise(use); !seen[bare] {
			seen[bare] = true
			found = append(found, use)
		}
	}
	listed := min(len(found), maxListed)
	return found[:listed], len(found) - listed
}

// commandsIn returns a Gate for each listed use of a destructive command in a text.
func commandsIn(source string, v text.Voice) (signals []events.Signal) {
	source = spacing.ReplaceAllString(source, " ")
	for _, d := range destructives {
		found, more := d.find(source)
		for i, command := range found {
			warning := v.Say("This command destroys data, and cannot be undone.", "데이터를 없애는 명령이며 되돌릴 수 없습니다.")
			if more > 0 && i == len(found)-1 {
				warning += v.Say(" So do %d more of its kind, which are not listed.",
					" 목록에 없는 같은 종류의 명령이 %d개 더 있습니다.", more)
			}
			signals = append(signals, events.Signal{
				ID:         events.Irreversible,
				Evidence:   command,
				Confidence: events.One,
				Stakes:     events.StakesHigh,
				Question:   warning,
				Options:    []events.Choice{{Label: events.OptionReconsider}, {Label: events.OptionApprove}},
			})
		}
	}
	return signals
}

// Literals returns the Gates that code raises, without a model. There is one for each destructive command in the
// request, its context and the answers. There is also one for each Gate that the last run of the identical request
// left unapproved, so that a caller cannot avoid a Gate by repeating the request until a scan misses it.
func Literals(s *think.State) []events.Signal {
	if s.Basis() != nil {
		return nil // the request has been carried out already
	}
	var signals []events.Signal
	raise := func(signal events.Signal) {
		same := func(raised events.Signal) bool { return identity(raised) == identity(signal) }
		if !slices.ContainsFunc(signals, same) {
			signals = append(signals, signal)
		}
	}
	for _, source := range userTexts(s) {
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
		sameInput := earlier.Started.Input == s.Started.Input
		sameContext := slices.Equal(earlier.Started.Context, s.Started.Context)
		return len(earlier.Scans) == 0 || earlier.Basis() != nil || !sameInput || !sameContext
	})
}

// identity returns a key made of a signal's id and its evidence. Two signals with the same key are the same signal.
func identity(signal events.Signal) string {
	return strings.Join([]string{string(signal.ID), evidence.Normalise(signal.Evidence)}, " ")
}
