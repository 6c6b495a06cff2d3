// Package think holds the rules for vetting a request: which phase runs, what
// is asked, when a phase ends, and whether it is safe to proceed. A model finds
// the signals; everything that is done about them is decided here.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package think

import (
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/think"
)

// Defaults returns the settings of a run whose user chose none.
func Defaults() events.ThinkSettings {
	return events.ThinkSettings{
		MinConfidence: 50 * events.Hundredth,
		MaxQuestions:  8,
		GateQuestions: 6,
		ImmuneAfter:   3,
		PhaseQuestions: map[events.Phase]int{
			events.PhaseClarify:  2,
			events.PhaseDefine:   2,
			events.PhaseScope:    3,
			events.PhaseValidate: 2,
			events.PhaseVerify:   2,
		},
	}
}

// Full returns the settings of a run that goes through all six phases.
func Full() events.ThinkSettings {
	settings := Defaults()
	settings.Phases = events.Phases()
	settings.MaxQuestions = 12
	return settings
}

// A rule returns the event that it finds due, or nil.
type rule func(*think.State) events.Payload

// A guardCheck reports whether the guard finds a destructive command that no scan has recorded.
type guardCheck func(*think.State) bool

// next returns the event that is now due in a run that has no open step or question.
func next(s *think.State, hasNewCommand guardCheck) events.Payload {
	switch {
	case halted(s):
		return halt(s)
	case scanIsDue(s, hasNewCommand):
		return s.RequestOrFail(events.Questioner, events.TaskScan, scanInputs(s)...)
	case s.Settings.DryRun:
		if reused := reuse(s, unapproved(s)); reused != nil {
			return reused
		}
		return complete(s)
	}
	// The first rule that returns an event wins.
	rules := []rule{attend, goBack, continuePhase, enterPhase, confirm}
	if asksInRounds(s) {
		rules = []rule{attend, nextInRounds, confirm}
	}
	for _, rule := range rules {
		if due := rule(s); due != nil {
			return due
		}
	}
	if len(s.Visits) > 0 && s.Conclusion == nil {
		return s.RequestOrFail(events.Thinker, events.TaskConclude, append(scanInputs(s), visitInputs(s)...)...)
	}
	return complete(s)
}

// scanIsDue reports whether the request must be scanned. It must at the start. When questions come one by one, it also
// must after each answer that is not a skip.
func scanIsDue(s *think.State, hasNewCommand guardCheck) bool {
	switch {
	case len(s.Scans) == 0:
		return true
	case len(s.Questions) == 0:
		return false
	case asksInRounds(s):
		return roundNeedsRescan(s, hasNewCommand)
	}
	last := s.Questions[len(s.Questions)-1]
	return !skipped(last) && last.AnsweredAt > lastScan(s)
}

// lastScan returns the sequence of the latest scan. There must have been one.
func lastScan(s *think.State) int { return s.Scans[len(s.Scans)-1] }

// scanInputs returns the inputs that show a model what has been found and answered so far.
// They hold the excerpts of every scan, but the signals of the latest scan only.
func scanInputs(s *think.State) []events.Input {
	var inputs []events.Input
	if basis := s.Basis(); basis != nil && len(basis.Started.Context) > 0 {
		inputs = append(inputs, events.Input{Event: basis.StartedAt, Part: events.PartContext})
	}
	for _, earlier := range decided(s) {
		inputs = append(inputs, events.Input{Event: earlier.CompletedAt, Part: events.PartDecided})
	}
	if len(s.Settings.Records) > 0 {
		inputs = append(inputs, events.Input{Event: s.StartedAt, Part: events.PartRecords})
	}
	if s.Settings.Result != nil {
		inputs = append(inputs, events.Input{Event: s.StartedAt, Part: events.PartResult})
	}
	for _, scan := range s.Scans {
		inputs = append(inputs, events.Input{Event: scan, Part: events.PartExcerpts})
	}
	if len(s.Scans) > 0 {
		inputs = append(inputs, events.Input{Event: lastScan(s), Part: events.PartSignals})
	}
	for _, q := range s.Questions {
		inputs = append(inputs, events.Input{Event: q.AnsweredAt, Part: events.PartDecision})
	}
	return inputs
}

// visitInputs returns one input for each phase that has run. It points at the phase's first activation.
func visitInputs(s *think.State) []events.Input {
	var inputs []events.Input
	for i, visit := range s.Visits {
		if slices.IndexFunc(s.Visits, func(v think.Visit) bool { return v.Phase == visit.Phase }) == i {
			inputs = append(inputs, events.Input{Event: visit.Since, Part: events.PartPhase})
		}
	}
	return inputs
}

// selected reports whether the run's flags let a phase run.
func selected(s *think.State, phase events.Phase) bool {
	if s.Basis() != nil {
		// The run only verifies a result. Attend still runs, because the result may hold a prompt injection.
		return phase == events.PhaseVerify || phase == events.PhaseAttend
	}
	return len(s.Settings.Phases) == 0 || slices.Contains(s.Settings.Phases, phase)
}

func change(phase events.Phase, reason events.PhaseReason, signals ...*think.Signal) events.PhaseChange {
	return events.PhaseChange{Phase: phase, Reason: reason, Signals: ids(signals)}
}

// ids returns the signals' distinct ids.
func ids(signals []*think.Signal) []events.SignalID {
	var distinct []events.SignalID
	for _, signal := range signals {
		if !slices.Contains(distinct, signal.ID) {
			distinct = append(distinct, signal.ID)
		}
	}
	return distinct
}
