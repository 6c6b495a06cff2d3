package think

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/internal/evidence"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// This file is how version 1 of the rules finds destructive commands. Its runs depend on it, so it must not change.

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

// listedWordsIn returns a Gate for each listed use of a destructive command in a text.
func listedWordsIn(source string, v text.Voice) (signals []events.Signal) {
	source = spacing.ReplaceAllString(source, " ")
	warning := v.Say("This command destroys data, and cannot be undone.", "데이터를 없애는 명령이며 되돌릴 수 없습니다.")
	for _, d := range destructives {
		found, more := d.find(source)
		signals = append(signals, commandGates(found, more, warning, v)...)
	}
	return signals
}
