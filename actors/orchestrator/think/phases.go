package think

import (
	"cmp"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/think"
)

// present returns the signals of a phase that count, immune ones included.
func present(s *think.State, phase events.Phase) []*think.Signal {
	if phase == events.PhaseAttend {
		return risks(s)
	}
	return s.Where(func(signal *think.Signal) bool {
		return signal.ID.Phase() == phase && (phase != events.PhaseVerify || s.Settings.Result != nil) && signal.Live && signal.Confidence >= s.Settings.MinConfidence
	})
}

// askable returns those that are not immune, in asking order.
func askable(s *think.State, phase events.Phase) []*think.Signal {
	signals := slices.DeleteFunc(present(s, phase), func(signal *think.Signal) bool { return signal.ImmuneAt != 0 })
	order, stakes := events.SignalID("").Values(), events.Stakes("").Values()
	slices.SortStableFunc(signals, func(a, b *think.Signal) int {
		higherStakes := 0
		if phase == events.PhaseScope || phase == events.PhaseValidate {
			higherStakes = slices.Index(stakes, string(b.Stakes)) - slices.Index(stakes, string(a.Stakes))
		}
		return cmp.Or(higherStakes, slices.Index(order, string(a.ID))-slices.Index(order, string(b.ID)))
	})
	return signals
}

func unasked(signals []*think.Signal) []*think.Signal {
	return slices.DeleteFunc(signals, func(signal *think.Signal) bool { return signal.Asked != nil })
}

func highStakes(signal *think.Signal) bool { return signal.Stakes == events.StakesHigh }

// wouldRun says whether a phase would be activated on the signals as they stand, and why or why not.
func wouldRun(s *think.State, phase events.Phase) (bool, events.PhaseReason) {
	signals := askable(s, phase)
	forced := slices.Contains(s.Settings.Phases, phase) || phase == events.PhaseVerify && s.Basis() != nil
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
	case len(signals) == 0:
		return false, events.ReasonNoSignal
	case phase == events.PhaseDefine && len(ids(signals)) < 2:
		return false, events.ReasonOneDimension
	}
	return true, events.ReasonSignalled
}

// enterPhase activates or skips the first phase that has been neither.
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

// goBack returns from validate to scope, or from verify to validate, for a signal first seen since. It does each once.
func goBack(s *think.State) events.Payload {
	if len(s.OpenVisits) == 0 {
		return nil
	}
	visit := s.Current()
	back := map[events.Phase]events.Phase{events.PhaseValidate: events.PhaseScope, events.PhaseVerify: events.PhaseValidate}[visit.Phase]
	if back == "" || !selected(s, back) || slices.ContainsFunc(s.Visits, func(v think.Visit) bool { return v.Phase == back && v.Reason == events.ReasonReopened }) {
		return nil
	}
	if fresh := since(visit.Since, askable(s, back)); len(fresh) > 0 {
		return &events.PhaseActivated{PhaseChange: change(back, events.ReasonReopened, fresh...)}
	}
	return nil
}

func since(sequence int, signals []*think.Signal) []*think.Signal {
	return slices.DeleteFunc(signals, func(signal *think.Signal) bool { return signal.CountedAt < sequence })
}

// continuePhase asks the next question of the phase under way, or ends it.
func continuePhase(s *think.State) events.Payload {
	if len(s.OpenVisits) == 0 {
		return nil
	}
	visit := s.Current()
	signals := askable(s, visit.Phase)
	if visit.Reason == events.ReasonReopened { // what the first visit left behind stays deferred
		signals = since(s.OpenVisits[len(s.OpenVisits)-2].Since, signals)
	}
	asked := questions(s, visit.Phase)
	askedThisVisit := len(asked) > 0 && asked[len(asked)-1].AskedAt > visit.Since
	open := unasked(slices.Clone(signals))
	end := func(reason events.PhaseReason) events.Payload {
		return &events.PhaseCompleted{PhaseChange: change(visit.Phase, reason)}
	}
	switch left := s.Settings.MaxQuestions - len(questions(s, "")); {
	case askedThisVisit && asked[len(asked)-1].Chose(events.OptionSkip):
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
	case askedThisVisit && !slices.ContainsFunc(open, func(signal *think.Signal) bool { return signal.Stakes != events.StakesLow }):
		return end(events.ReasonSufficiency)
	case len(asked) >= s.Settings.PhaseQuestions[visit.Phase] || left <= 0:
		return end(events.ReasonBudget)
	case left > reserved(s, visit.Phase):
		return ask(s, open[0])
	}
	if i := slices.IndexFunc(open, highStakes); i >= 0 {
		return ask(s, open[i])
	}
	return end(events.ReasonBudget)
}

// questions returns those that count against a phase's budget, or against the run's if phase is empty.
func questions(s *think.State, phase events.Phase) []*run.Question {
	return slices.DeleteFunc(slices.Clone(s.Questions), func(q *run.Question) bool { return q.Kind.Guards() || phase != "" && q.Phase != phase })
}

// reserved is how many questions the phases after this one need for their high-stakes signals.
func reserved(s *think.State, phase events.Phase) (n int) {
	for _, later := range events.Phases()[slices.Index(events.Phases(), phase)+1:] {
		if runs, _ := wouldRun(s, later); runs {
			high := slices.DeleteFunc(unasked(askable(s, later)), func(signal *think.Signal) bool { return !highStakes(signal) })
			n += min(len(high), s.Settings.PhaseQuestions[later]-len(questions(s, later)))
		}
	}
	return n
}
