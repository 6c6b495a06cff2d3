package think

import (
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/think"
)

// A round is a few questions that are open together. Its questions may come from several phases, so a phase is
// activated at its first question, and stays open until no question is left in any phase.

// roundSize is the most questions in a round. A coding agent's own question tool takes four.
const roundSize = 4

// nextInRounds returns the next event of the phases, or nil once they are all completed or skipped.
func nextInRounds(s *think.State) events.Payload {
	if _, decided := s.Reasons[events.PhaseAttend]; !decided {
		return enterPhase(s)
	}
	if planned := planRound(s); len(planned) > 0 {
		phase := planned[0].ID.Phase()
		if !s.Ran(phase) {
			_, reason := wouldRun(s, phase)
			return &events.PhaseActivated{PhaseChange: change(phase, reason, askable(s, phase)...)}
		}
		question := ask(s, planned[0])
		question.More = len(planned) > 1
		return question
	}
	for _, phase := range events.Phases() {
		if isOpen(s, phase) {
			return &events.PhaseCompleted{PhaseChange: change(phase, whyPhaseEnded(s, phase))}
		}
		if _, decided := s.Reasons[phase]; !decided {
			return enterPhase(s)
		}
	}
	return nil
}

func isOpen(s *think.State, phase events.Phase) bool {
	return slices.ContainsFunc(s.OpenVisits, func(v think.Visit) bool { return v.Phase == phase })
}

// planRound returns the signals that the round has yet to ask about, in phase order.
func planRound(s *think.State) []*think.Signal {
	room := roundSize
	for _, q := range s.Questions {
		if q.Answer == nil {
			room--
		}
	}
	worthAsking := withinBudget(s)
	ready := slices.DeleteFunc(slices.Clone(worthAsking), func(signal *think.Signal) bool { return signal.Waits })
	if len(ready) == 0 && room == roundSize {
		// No answer is left to wait for. These signals may still depend on each other, so they are asked one by one.
		return worthAsking[:min(len(worthAsking), 1)]
	}
	return ready[:min(len(ready), room)]
}

// withinBudget returns every signal that could still be asked about, in phase order. If the run's budget does not
// cover them all, those with high stakes are kept first.
func withinBudget(s *think.State) []*think.Signal {
	var all []*think.Signal
	for _, phase := range events.Phases()[1:] {
		all = append(all, candidates(s, phase)...)
	}
	left := max(0, s.Settings.MaxQuestions-len(questions(s, "")))
	for i := len(all) - 1; i >= 0 && len(all) > left; i-- {
		if !highStakes(all[i]) {
			all = slices.Delete(all, i, i+1)
		}
	}
	return all[:min(len(all), left)]
}

// candidates returns the signals that a phase would still ask about, within its own budget.
func candidates(s *think.State, phase events.Phase) []*think.Signal {
	runs, _ := wouldRun(s, phase)
	_, decided := s.Reasons[phase]
	asked := questions(s, phase)
	mayAsk := isOpen(s, phase) || runs && !decided
	if !mayAsk || slices.ContainsFunc(asked, skipped) {
		return nil
	}
	open := unasked(askable(s, phase))
	left := questionsLeftIn(s, phase)
	var chosen []*think.Signal
	for i, signal := range open {
		isFirst := len(asked)+len(chosen) == 0
		if len(chosen) >= left || !isFirst && onlyLowStakes(open[i:]) {
			break
		}
		chosen = append(chosen, signal)
	}
	return chosen
}

// questionsLeftIn returns how many more questions a phase's own budget allows.
func questionsLeftIn(s *think.State, phase events.Phase) int {
	budget := s.Settings.PhaseQuestions[phase]
	asked := len(questions(s, phase))
	if !budgetCountsRounds(s) {
		return budget - asked
	}
	if !asksInRounds(s) {
		// A user who takes the questions one by one may get as many as full rounds would hold.
		return budget*roundSize - asked
	}
	// A round uses up one of the budget if it has any question of the phase. Its last question has no More.
	inThisRound := 0
	for _, q := range questions(s, "") {
		if q.Phase == phase {
			inThisRound++
		}
		if !q.More && inThisRound > 0 {
			budget--
			inThisRound = 0
		}
	}
	return budget*roundSize - inThisRound
}

func skipped(q *run.Question) bool { return q.Chose(events.OptionSkip) }

// whyPhaseEnded gives the reason for completing a phase that has no question left.
func whyPhaseEnded(s *think.State, phase events.Phase) events.PhaseReason {
	signals := askable(s, phase)
	asked := questions(s, phase)
	open := unasked(slices.Clone(signals))
	cameBack := func(signal *think.Signal) bool { return signal.Asked.AnsweredAt < lastScan(s) }
	switch {
	case slices.ContainsFunc(asked, skipped):
		return events.ReasonSkipped
	case phase == events.PhaseVerify && s.Settings.Result == nil:
		return events.ReasonNoResult
	case len(signals) == 0 && len(asked) == 0 && len(present(s, phase)) > 0:
		return events.ReasonImmune
	case len(signals) == 0 && len(asked) == 0:
		return events.ReasonNoSignal
	case len(open) == 0 && slices.ContainsFunc(signals, cameBack):
		return events.ReasonCycle
	case len(open) == 0:
		return events.ReasonResolved
	case len(asked) > 0 && onlyLowStakes(open):
		return events.ReasonSufficiency
	}
	return events.ReasonBudget
}

// roundNeedsRescan reports whether the answers since the last scan may have changed what the request lacks.
// An option that the scan itself proposed, and did not mark, cannot have.
func roundNeedsRescan(s *think.State, hasNewCommand guardCheck) bool {
	answered := false
	for _, q := range s.Questions {
		if q.Answer == nil {
			return false // The round is still being asked.
		}
		if q.AnsweredAt < lastScan(s) || skipped(q) {
			continue
		}
		if q.Answer.Text != "" || choseRisky(s, q) {
			return true
		}
		answered = answered || !q.Kind.Guards()
	}
	waits := func(signal *think.Signal) bool { return signal.Waits }
	return answered && (slices.ContainsFunc(withinBudget(s), waits) || hasNewCommand(s))
}

// choseRisky reports whether the user picked an option that the scan marked as risky.
func choseRisky(s *think.State, q *run.Question) bool {
	label := q.Option(q.Answer.Option).Label
	for _, signal := range s.Where(func(signal *think.Signal) bool { return signal.Asked == q }) {
		if slices.ContainsFunc(signal.Options, func(c events.Choice) bool { return c.Risky && c.Label == label }) {
			return true
		}
	}
	return false
}

// hasUnseenLiteral reports whether code finds a destructive command that no scan has recorded, such as one in the
// label of a chosen option. A Gate enters the log with a scan, so it takes one.
func hasUnseenLiteral(s *think.State) bool {
	return slices.ContainsFunc(literals(s, guardFindings(s)), func(literal events.Signal) bool {
		return !slices.ContainsFunc(s.Signals, func(known *think.Signal) bool {
			return known.Literal && identity(known.Signal) == identity(literal)
		})
	})
}
