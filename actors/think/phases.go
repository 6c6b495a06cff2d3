package think

import (
	"cmp"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/think"
)

// present returns the signals that count in a phase, including the immune ones.
// Outside phase 0, a signal counts if the latest scan gave it with enough confidence.
func present(s *think.State, phase events.Phase) []*think.Signal {
	if phase == events.PhaseAttend {
		return risks(s)
	}
	if phase == events.PhaseVerify && s.Settings.Result == nil {
		return nil
	}
	return s.Where(func(signal *think.Signal) bool {
		return counts(s, signal) && phaseOf(s, signal) == phase
	})
}

func belongsTo(phase events.Phase) func(*think.Signal) bool {
	return func(signal *think.Signal) bool { return signal.ID.Phase() == phase }
}

func counts(s *think.State, signal *think.Signal) bool {
	return signal.Live && signal.Confidence >= s.Settings.MinConfidence
}

// phaseOf returns the phase that asks about a signal, which is nearly always its own. Define needs two undefined
// dimensions, so scope takes over a lone one if it is the outcome or has high stakes.
func phaseOf(s *think.State, signal *think.Signal) events.Phase {
	const outcome = "S2a"
	own := signal.ID.Phase()
	if own != events.PhaseDefine || !asksLoneDimension(s) || s.Ran(own) || slices.Contains(s.Settings.Phases, own) {
		return own
	}
	dimensions := ids(s.Where(func(other *think.Signal) bool {
		return other.ID.Phase() == own && counts(s, other) && other.ImmuneAt == 0
	}))
	if len(dimensions) == 1 && (signal.ID == outcome || highStakes(signal)) {
		return events.PhaseScope
	}
	return own
}

// askable returns the signals of a phase that count and are not immune, in the order in which to ask about them.
// That is the fixed order of their ids, except that scope and validate put higher stakes first.
func askable(s *think.State, phase events.Phase) []*think.Signal {
	signals := slices.DeleteFunc(present(s, phase), func(signal *think.Signal) bool { return signal.ImmuneAt != 0 })
	order := events.SignalID("").Values()
	stakes := events.Stakes("").Values()
	slices.SortStableFunc(signals, func(a, b *think.Signal) int {
		higherStakes := 0
		if phase == events.PhaseScope || phase == events.PhaseValidate {
			higherStakes = slices.Index(stakes, string(b.Stakes)) - slices.Index(stakes, string(a.Stakes))
		}
		return cmp.Or(higherStakes, slices.Index(order, string(a.ID))-slices.Index(order, string(b.ID)))
	})
	return signals
}

// unasked returns the signals that no question has been about. It overwrites the slice that it is given.
func unasked(signals []*think.Signal) []*think.Signal {
	return slices.DeleteFunc(signals, func(signal *think.Signal) bool { return signal.Asked != nil })
}

func highStakes(signal *think.Signal) bool { return signal.Stakes == events.StakesHigh }

func onlyLowStakes(signals []*think.Signal) bool {
	return !slices.ContainsFunc(signals, func(signal *think.Signal) bool { return signal.Stakes != events.StakesLow })
}

// wouldRun says whether a phase would be activated on the signals as they stand, and why or why not.
func wouldRun(s *think.State, phase events.Phase) (bool, events.PhaseReason) {
	signals := askable(s, phase)
	forced := slices.Contains(s.Settings.Phases, phase) || (phase == events.PhaseVerify && s.Basis() != nil)
	switch {
	case !selected(s, phase):
		return false, events.ReasonNotSelected
	case forced:
		return true, events.ReasonForced
	case phase == events.PhaseVerify && s.Settings.Result == nil:
		return false, events.ReasonNoResult
	case phase == events.PhaseAttend && len(signals) == 0 && !s.Intent:
		return false, events.ReasonNoIntent
	case len(signals) == 0 && len(present(s, phase)) > 0:
		return false, events.ReasonImmune
	case len(signals) == 0 && slices.ContainsFunc(present(s, events.PhaseScope), belongsTo(phase)):
		return false, events.ReasonOneDimension
	case len(signals) == 0:
		return false, events.ReasonNoSignal
	case phase == events.PhaseDefine && len(ids(signals)) < 2:
		return false, events.ReasonOneDimension
	}
	return true, events.ReasonSignalled
}

// enterPhase activates or skips the next phase. It returns nil once every phase has been activated or skipped.
func enterPhase(s *think.State) events.Payload {
	for _, phase := range events.Phases() {
		if _, decided := s.Reasons[phase]; decided {
			continue
		}
		runs, reason := wouldRun(s, phase)
		if runs {
			return &events.PhaseActivated{PhaseChange: change(phase, reason, askable(s, phase)...)}
		}
		return &events.PhaseSkipped{PhaseChange: change(phase, reason)}
	}
	return nil
}

// goBack reopens scope during validate, or validate during verify, if the earlier phase has gained a signal since
// the current phase began. Each of the two is reopened at most once. It returns nil if there is nothing to reopen.
func goBack(s *think.State) events.Payload {
	if len(s.OpenVisits) == 0 {
		return nil
	}
	visit := s.Current()
	var previous events.Phase
	switch visit.Phase {
	case events.PhaseValidate:
		previous = events.PhaseScope
	case events.PhaseVerify:
		previous = events.PhaseValidate
	default:
		return nil
	}
	alreadyReopened := slices.ContainsFunc(s.Visits, func(v think.Visit) bool {
		return v.Phase == previous && v.Reason == events.ReasonReopened
	})
	if alreadyReopened || !selected(s, previous) {
		return nil
	}
	if fresh := since(visit.Since, askable(s, previous)); len(fresh) > 0 {
		return &events.PhaseActivated{PhaseChange: change(previous, events.ReasonReopened, fresh...)}
	}
	return nil
}

// since returns the signals that began to count at or after an event. It overwrites the slice that it is given.
func since(sequence int, signals []*think.Signal) []*think.Signal {
	return slices.DeleteFunc(signals, func(signal *think.Signal) bool { return signal.CountedAt < sequence })
}

// continuePhase asks the next question of the phase in progress, or completes the phase.
// It returns nil if no phase is in progress.
func continuePhase(s *think.State) events.Payload {
	if len(s.OpenVisits) == 0 {
		return nil
	}
	visit := s.Current()
	signals := askable(s, visit.Phase)
	if visit.Reason == events.ReasonReopened {
		// Ask only about the new signals. Those that the first visit did not settle stay deferred.
		interrupted := s.OpenVisits[len(s.OpenVisits)-2]
		signals = since(interrupted.Since, signals)
	}
	asked := questions(s, visit.Phase)
	askedThisVisit := len(asked) > 0 && asked[len(asked)-1].AskedAt > visit.Since
	open := unasked(slices.Clone(signals))
	questionsLeft := s.Settings.MaxQuestions - len(questions(s, ""))
	end := func(reason events.PhaseReason) events.Payload {
		return &events.PhaseCompleted{PhaseChange: change(visit.Phase, reason)}
	}
	switch {
	case askedThisVisit && skipped(asked[len(asked)-1]):
		return end(events.ReasonSkipped)
	case visit.Phase == events.PhaseVerify && s.Settings.Result == nil:
		return end(events.ReasonNoResult)
	case len(signals) == 0 && len(asked) == 0 && len(present(s, visit.Phase)) > 0:
		return end(events.ReasonImmune)
	case len(signals) == 0 && len(asked) == 0:
		return end(events.ReasonNoSignal)
	case len(signals) == 0:
		return end(events.ReasonResolved)
	case len(open) == 0:
		return end(events.ReasonCycle)
	case askedThisVisit && onlyLowStakes(open):
		return end(events.ReasonSufficiency)
	case questionsLeftIn(s, visit.Phase) <= 0 || questionsLeft <= 0:
		return end(events.ReasonBudget)
	case questionsLeft > reserved(s, visit.Phase):
		return ask(s, open[0])
	}
	// Later phases need all the questions that are left, so only a high-stakes signal may use one.
	if i := slices.IndexFunc(open, highStakes); i >= 0 {
		return ask(s, open[i])
	}
	return end(events.ReasonBudget)
}

// questions returns the questions that count against a phase's budget, or against the run's if phase is empty.
// Questions that ask for permission count against neither.
func questions(s *think.State, phase events.Phase) []*run.Question {
	return slices.DeleteFunc(slices.Clone(s.Questions), func(q *run.Question) bool {
		return q.Kind.Guards() || (phase != "" && q.Phase != phase)
	})
}

// reserved is how many questions the phases after this one need for their high-stakes signals.
func reserved(s *think.State, phase events.Phase) (n int) {
	for _, later := range events.Phases()[slices.Index(events.Phases(), phase)+1:] {
		if runs, _ := wouldRun(s, later); runs {
			high := slices.DeleteFunc(unasked(askable(s, later)), func(signal *think.Signal) bool {
				return !highStakes(signal)
			})
			n += min(len(high), questionsLeftIn(s, later))
		}
	}
	return n
}
