package main

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var number = regexp.MustCompile(`\B-\d[\d,]*(\.\d+)?|\d[\d,]*(\.\d+)?`)

// numbers returns those in a text, to two places.
func numbers(text string) []string {
	all := number.FindAllString(text, -1)
	for i, written := range all {
		f, _ := strconv.ParseFloat(strings.ReplaceAll(written, ",", ""), 64) // the pattern admits only numbers
		all[i] = strconv.FormatFloat(math.Round(f*100)/100, 'f', -1, 64)
	}
	return all
}

// finalNumber is the number that a text gives as its answer, or "": the last that the question does not
// have ("$1 more, after the 10% discount"), or else the last. Whatever comes before "Answer:" is left out.
func finalNumber(text, question string) string {
	if i := strings.LastIndex(text, "Answer:"); i >= 0 {
		text = text[i:]
	}
	all, given := numbers(text), numbers(question)
	for _, n := range slices.Backward(all) {
		if !slices.Contains(given, n) {
			return n
		}
	}
	if len(all) == 0 {
		return ""
	}
	return all[len(all)-1]
}

// A problem is a question with its right answer.
type problem struct{ question, want string }

// right compares an answer's final number or, where a word is wanted, its last three words.
func (p problem) right(answer string) bool {
	if want := finalNumber(p.want, ""); want != "" {
		return finalNumber(answer, p.question) == want
	}
	words := strings.Fields(answer)
	return strings.Contains(strings.Join(words[max(0, len(words)-3):], " "), p.want)
}
