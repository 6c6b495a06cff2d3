package main

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var number = regexp.MustCompile(`\B-\d[\d,]*(\.\d+)?|\d[\d,]*(\.\d+)?`)

// numbers returns the numbers in a text, each rounded to two decimal places.
func numbers(text string) []string {
	all := number.FindAllString(text, -1)
	for i, written := range all {
		f, _ := strconv.ParseFloat(strings.ReplaceAll(written, ",", ""), 64) // the pattern admits only numbers
		all[i] = strconv.FormatFloat(math.Round(f*100)/100, 'f', -1, 64)
	}
	return all
}

// A problem is a question with its right answer.
type problem struct{ question, want string }

// final reduces an answer to what is compared, in the same way for the loop, the plain call and the vote. That is
// the first number after "Answer:" or, where a word is wanted, the words after it. Without that mark it is the last
// number that the question does not have ("$1 more, after the 10% discount"), or the last three words.
func (p problem) final(answer string) string {
	const mark = "Answer:"
	at := strings.LastIndex(answer, mark)
	if at >= 0 {
		answer = answer[at+len(mark):]
	}
	all := numbers(answer)
	given := numbers(p.question)
	if len(numbers(p.want)) == 0 || len(all) == 0 {
		words := strings.Fields(answer)
		return strings.Join(words[max(0, len(words)-3):], " ")
	}
	if at >= 0 {
		return all[0]
	}
	for _, n := range slices.Backward(all) {
		if !slices.Contains(given, n) {
			return n
		}
	}
	return all[len(all)-1]
}

func (p problem) right(answer string) bool {
	if want := numbers(p.want); len(want) > 0 {
		return p.final(answer) == want[len(want)-1]
	}
	return strings.Contains(p.final(answer), p.want)
}

// answerFormat follows every question, so that the answer can be found in the reply.
const answerFormat = "\n\nEnd core_insight with \"Answer:\" and then the final answer alone."

var (
	option       = regexp.MustCompile(`^\(([A-Z])\)$`)
	chosenOption = regexp.MustCompile(`^[\s*]*(?i:option )?\(?([A-Z])[).:]`)
	decoration   = regexp.MustCompile("[\\s()\\[\\]*\"“”`$]")
	apostrophes  = strings.NewReplacer("’", "'", "ʼ", "'", "‘", "'")
)

// sameAnswer reports whether what follows the last "Answer:" is a BBEH target. Letter case, spaces, brackets,
// quotes and a full stop do not count, and an option's letter may be followed by that option's text.
func sameAnswer(answer, target string) bool {
	parts := regexp.MustCompile(`(?i)answer\**:`).Split(answer, -1)
	answer = parts[len(parts)-1]
	if chosen := chosenOption.FindStringSubmatch(answer); chosen != nil && option.MatchString(target) {
		answer = chosen[1]
	}
	bare := func(s string) string {
		return strings.Trim(apostrophes.Replace(decoration.ReplaceAllString(s, "")), ".'")
	}
	return strings.EqualFold(bare(answer), bare(target))
}
