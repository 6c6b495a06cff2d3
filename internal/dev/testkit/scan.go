package testkit

import (
	"regexp"
	"strings"

	"github.com/ponder/ponder/events"
)

var (
	signalWord  = regexp.MustCompile(`\bS[0-5][a-f]\d?(?:/[a-z]+)*`)
	untouched   = regexp.MustCompile(`Do not touch (\S+?)\.?(?:\s|$)`)
	recordedRef = regexp.MustCompile(`S1c against (\S+)`)
	userWords   = regexp.MustCompile(`(?s)<(?:request|context|result|excerpt)>\n(.*?)\n</|\nAnswered: ([^\n]*)`)
)

// scan reads signals off the user's words, so a test states them in its request:
// "S1b" is a signal at medium stakes and "S1b2" another of its kind. /high, /low
// and /faint change it, and /stubborn keeps it after it has been answered. /waits marks it as waiting for another
// answer, and /risky marks its second option.
// The word "wonder" takes away the intent to execute, and "Do not touch PATH" protects a path.
// "S1c against REF" contradicts a recorded clause.
func scan(prompt string) string {
	intends := !strings.Contains(Between(prompt, "request"), "wonder")
	reply := events.Scan{ExecutionIntent: intends, Signals: []events.Signal{}}
	for _, m := range untouched.FindAllStringSubmatch(Between(prompt, "request"), -1) {
		reply.ProtectedPaths = append(reply.ProtectedPaths, m[1])
	}
	var said strings.Builder
	for _, m := range userWords.FindAllStringSubmatch(prompt, -1) {
		said.WriteString(m[1] + m[2] + " ")
	}
	for _, word := range signalWord.FindAllString(said.String(), -1) {
		signal := events.Signal{
			ID: events.SignalID(word[:3]), Evidence: word, Confidence: events.ScoreOf(.9),
			Stakes: events.StakesMedium, Question: "What of " + word + "?",
			Options: []events.Choice{{Label: "this", Consequence: "quick"}, {Label: "that", Consequence: "safe"}},
		}
		for _, stakes := range []events.Stakes{events.StakesLow, events.StakesHigh} {
			if strings.Contains(word, string(stakes)) {
				signal.Stakes = stakes
			}
		}
		if against := recordedRef.FindStringSubmatch(said.String()); against != nil {
			signal.Question += " " + against[1]
		}
		signal.Waits = strings.Contains(word, "waits")
		signal.Options[1].Risky = strings.Contains(word, "risky")
		if strings.Contains(word, "faint") {
			signal.Confidence = events.ScoreOf(.49)
		}
		answered := strings.Contains(prompt, "Asked: "+signal.Question+"\nAnswered")
		if (!answered || strings.Contains(word, "stubborn")) && len(reply.Signals) < 24 {
			reply.Signals = append(reply.Signals, signal)
		}
	}
	return JSON(reply)
}
