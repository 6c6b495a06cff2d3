package think

import (
	"slices"

	"github.com/ponder/ponder/actors/guard"
	"github.com/ponder/ponder/actors/internal/evidence"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
)

// maxListed is how many uses of each kind of command are listed. It keeps the question about a long script short.
// It applies to each kind separately, so that many uses of one kind cannot hide another kind.
const maxListed = 8

// commandsIn returns a Gate for each listed command that the guard's rules catch in a text.
func commandsIn(source string, v text.Voice) (signals []events.Signal) {
	var kinds []guard.Finding // the first finding of each rule
	commands := map[string][]string{}
	for _, finding := range guard.CheckProse(source, guard.Options{}) {
		if commands[finding.Rule] == nil {
			kinds = append(kinds, finding)
		}
		commands[finding.Rule] = append(commands[finding.Rule], finding.Command)
	}
	for _, kind := range kinds {
		found := commands[kind.Rule]
		listed := min(len(found), maxListed)
		warning := v.Say("%[1]s", "%[2]s", kind.Reason, kind.ReasonKo)
		signals = append(signals, commandGates(found[:listed], len(found)-listed, warning, v)...)
	}
	return signals
}

// commandGates returns a Gate for each of some commands of one kind. The last says how many more there are.
func commandGates(commands []string, more int, warning string, v text.Voice) (signals []events.Signal) {
	for i, command := range commands {
		if more > 0 && i == len(commands)-1 {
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
	return signals
}

// guardFindings returns a Gate for each destructive command in the request, its context and the answers.
// From version 2 of the rules, the context counts only if the state has an intent to execute.
//
// This is the one place where the guard is asked. The scan's event keeps its findings as facts, and an audit takes
// them from there. So the guard may change in any release.
func guardFindings(s *think.State) []events.Signal {
	sources := userTexts(s)
	if contextNeedsIntent(s) && !s.Intent {
		sources = slices.Delete(sources, 1, 1+len(s.Started.Context)) // The context follows the request.
	}
	var signals []events.Signal
	for _, source := range sources {
		signals = append(signals, commandsIn(source, text.Voice(s.Started.Language))...)
	}
	return signals
}

// literals returns the Gates that code raises, without a model. These are the guard's findings, and each Gate that
// the last run of the identical request left unapproved. So a caller cannot avoid a Gate by repeating the request
// until a scan misses it.
func literals(s *think.State, findings []events.Signal) []events.Signal {
	if s.Basis() != nil {
		return nil // The request has been carried out already.
	}
	var signals []events.Signal
	raise := func(signal events.Signal) {
		same := func(raised events.Signal) bool { return identity(raised) == identity(signal) }
		if !slices.ContainsFunc(signals, same) {
			signals = append(signals, signal)
		}
	}
	for _, finding := range findings {
		raise(finding)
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
	return string(signal.ID) + " " + evidence.Normalise(signal.Evidence)
}
