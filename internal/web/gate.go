package web

import (
	"regexp"
	"strings"

	"github.com/ponder/ponder/projections/text"
)

// A gateView is a Gate's text in parts. It has every word of the text, since that is what the user approves.
type gateView struct {
	Heading string
	Command string // It is set only at a hook's Gate.
	Lines   []gateLine
}

type gateLine struct {
	Text string
	Item bool
}

var (
	// hookCommand matches the command in a hook's Gate. Its lines after the first are indented.
	hookCommand = regexp.MustCompile(`^\$ .*(?:\n  .*)*\n`)
	// signalCode matches a signal's code and its name, at the start of an item.
	signalCode = regexp.MustCompile(`^(S\d[a-z]) ([^:“]+): `)
)

// viewGate splits a Gate's text, and puts each signal's name before its code.
func viewGate(question string) gateView {
	heading, rest, _ := strings.Cut(text.Plain(question), "\n")
	command := hookCommand.FindString(rest)
	view := gateView{Heading: heading, Command: strings.TrimSuffix(command, "\n")}
	for line := range strings.Lines(rest[len(command):]) {
		words, item := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "- ")
		view.Lines = append(view.Lines, gateLine{signalCode.ReplaceAllString(words, "$2 ($1): "), item})
	}
	return view
}
