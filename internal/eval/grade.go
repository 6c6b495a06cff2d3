package main

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

var number = regexp.MustCompile(`\B-\d[\d,]*(\.\d+)?|\d[\d,]*(\.\d+)?`)

// lastNumber is the last number in a text, to two places, or "".
func lastNumber(text string) string {
	all := number.FindAllString(text, -1)
	if len(all) == 0 {
		return ""
	}
	f, _ := strconv.ParseFloat(strings.ReplaceAll(all[len(all)-1], ",", ""), 64)
	return strconv.FormatFloat(math.Round(f*100)/100, 'f', -1, 64)
}

// right compares the last number of an answer or, where a word is wanted, its last three words.
func right(answer, want string) bool {
	if number := lastNumber(want); number != "" {
		return lastNumber(answer) == number
	}
	words := strings.Fields(answer)
	return strings.Contains(strings.Join(words[max(0, len(words)-3):], " "), want)
}
