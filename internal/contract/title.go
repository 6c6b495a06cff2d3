package contract

import (
	"strings"
	"unicode"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
)

const maxTitleLength = 72

// firstSentence needs some length before the full stop, so that "Hi." or "1." is not taken for the title.
// In Korean the last word may be one letter, and the next sentence may start with a name in lower case.
var firstSentence = lazy.Regexp(
	`^((?:[^.?!]|[.?!]\S){6,}?\p{Hangul}[.?!])\s|^(.{12,}?[^.\s]{2}[.?!])(?:\s+[^\p{Ll}]|$)`)

// titleOf returns the first sentence of a request, cut between words if it is long.
func titleOf(request string) string {
	paragraph, _, _ := strings.Cut(strings.TrimLeft(text.Plain(request), "#>- \t\n"), "\n\n")
	title := text.Clip(paragraph, 4*maxTitleLength)
	if match := firstSentence().FindStringSubmatch(title); match != nil {
		title = match[1] + match[2]
	}
	runes := []rune(strings.TrimRight(title, ".: "))
	if len(runes) == 0 {
		return text.Clip(request, maxTitleLength)
	}
	// A first word such as "go.mod" or "iOS" keeps its case.
	word, _, _ := strings.Cut(title, " ")
	if !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) }) {
		runes[0] = unicode.ToUpper(runes[0])
	}
	if len(runes) <= maxTitleLength {
		return string(runes)
	}
	title = string(runes[:maxTitleLength])
	if space := strings.LastIndex(title, " "); space > len(title)/2 {
		title = title[:space]
	}
	return strings.TrimRight(title, ",;: ") + "…"
}

// complaint matches a first sentence that says what is wrong, and not what to do about it.
var complaint = lazy.Regexp(`(?i)^(we|i|our|my|the|this|that|it|there|users?|people|customers?|some|when|since)\b|` +
	`(니다|어요|네요|[한된난는있없]다)$`)

// titleOfDecision returns a title that says what is to be done. The scan gives one. Without it, the title is the
// request's first sentence, unless that is a complaint and the goal or a later sentence says more.
func titleOfDecision(s *think.State) string {
	if strings.TrimSpace(s.Title) != "" {
		return titleOf(s.Title)
	}
	first := titleOf(s.Started.Input)
	request := text.Line(s.Started.Input)
	match := firstSentence().FindStringSubmatch(request)
	if match == nil || !complaint().MatchString(first) {
		return first
	}
	if s.Conclusion != nil && s.Conclusion.GoalContract.Outcome != events.Undefined {
		return titleOf(s.Conclusion.GoalContract.Outcome)
	}
	rest := strings.TrimSpace(request[len(match[1]+match[2]):])
	if rest == "" {
		return first
	}
	return text.Clip(titleOf(rest)+" ("+strings.TrimSuffix(first, "…")+")", maxTitleLength)
}
