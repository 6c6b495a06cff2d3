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
	if phase == events.Attend {
		return risks(s)
	}
	return s.Where(func(signal *think.Signal) bool {
		return signal.ID.Phase() == phase && (phase != events.Verify || s.Settings.Result != nil) && signal.Live && signal.Confidence >= s.Settings.MinConfidence
	})
}

// askable returns those that are not immune, in asking order.
func askable(s *think.State, phase events.Phase) []*think.Signal {
	signals := slices.DeleteFunc(present(s, phase), func(signal *think.Signal) bool { return signal.ImmuneAt != 0 })
	order, stakes := events.SignalID("").Values(), events.Stakes("").Values()
	slices.SortStableFunc(signals, func(a, b *think.Signal) int {
		higherStakes := 0
		if phase == events.Scope || phase == events.Validate {
			higherStakes = slices.Index(stakes, string(b.Stakes)) - slices.Index(stakes, string(a.Stakes))
		}
		return cmp.Or(higherStakes, slices.Index(order, string(a.ID))-slices.Index(order, string(b.ID)))
	})
	return signals
}

func unasked(signals []*think.Signal) []*think.Signal {
	return slices.DeleteFunc(signals, func(signal *think.Signal) bool { return signal.Asked != nil })
}

func highStakes(signal *think.Signal) bool { return signal.Stakes == events.High }

// wouldRun says whether a phase would be activated on the signals as they stand, and why or why not.
func wouldRun(s *think.State, phase events.Phase) (bool, events.PhaseReason) {
	signals := askable(s, phase)
	forced := slices.Contains(s.Settings.Phases, phase) || phase == events.Verify && s.Basis() != nil
	switch {
	case !selected(s, phase):
		return false, events.NotSelected
	case forced:
		return true, events.Forced
	case phase == events.Verify && s.Settings.Result == nil:
		return false, events.NoResult
	case phase == events.Attend && len(signals) == 0 && !s.Intent:
		return false, events.NoIntent
	case len(signals) == 0 && len(present(s, phase)) > 0:
		return false, events.Immune
	case len(signals) == 0:
		return false, events.NoSignal
	case phase == events.Define && len(ids(signals)) < 2:
		return false, events.OneDimension
	}
	return true, events.Signalled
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
	if len(s.Open) == 0 {
		return nil
	}
	visit := s.Open[len(s.Open)-1]
	back := map[events.Phase]events.Phase{events.Validate: events.Scope, events.Verify: events.Validate}[visit.Phase]
	if back == "" || !selected(s, back) || slices.ContainsFunc(s.Visits, func(v think.Visit) bool { return v.Phase == back && v.Reason == events.Reopened }) {
		return nil
	}
	if fresh := since(visit.Since, askable(s, back)); len(fresh) > 0 {
		return &events.PhaseActivated{PhaseChange: change(back, events.Reopened, fresh...)}
	}
	return nil
}

func since(sequence int, signals []*think.Signal) []*think.Signal {
	return slices.DeleteFunc(signals, func(signal *think.Signal) bool { return signal.CountedAt < sequence })
}

// continuePhase asks the next question of the phase under way, or ends it.
func continuePhase(s *think.State) events.Payload {
	if len(s.Open) == 0 {
		return nil
	}
	visit := s.Open[len(s.Open)-1]
	signals := askable(s, visit.Phase)
	if visit.Reason == events.Reopened { // what the first visit left behind stays deferred
		signals = since(s.Open[len(s.Open)-2].Since, signals)
	}
	asked := questions(s, visit.Phase)
	askedThisVisit := len(asked) > 0 && asked[len(asked)-1].AskedAt > visit.Since
	open := unasked(slices.Clone(signals))
	end := func(reason events.PhaseReason) events.Payload {
		return &events.PhaseCompleted{PhaseChange: change(visit.Phase, reason)}
	}
	switch left := s.Settings.MaxQuestions - len(questions(s, "")); {
	case askedThisVisit && asked[len(asked)-1].Chose(events.OptionSkip):
		return end(events.Skipped)
	case visit.Phase == events.Verify && s.Settings.Result == nil:
		return end(events.NoResult)
	case len(signals) == 0 && len(asked) == 0 && len(present(s, visit.Phase)) > 0:
		return end(events.Immune)
	case len(signals) == 0 && len(asked) == 0:
		return end(events.NoSignal)
	case len(signals) == 0:
		return end(events.Resolved)
	case len(open) == 0:
		return end(events.Cycle)
	case askedThisVisit && !slices.ContainsFunc(open, func(signal *think.Signal) bool { return signal.Stakes != events.Low }):
		return end(events.Sufficiency)
	case len(asked) >= s.Settings.PhaseQuestions[visit.Phase] || left <= 0:
		return end(events.Budget)
	case left > reserved(s, visit.Phase):
		return ask(s, open[0])
	}
	if i := slices.IndexFunc(open, highStakes); i >= 0 {
		return ask(s, open[i])
	}
	return end(events.Budget)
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
