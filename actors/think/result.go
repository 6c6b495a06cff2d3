package think

import (
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/internal/evidence"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
)

// complete returns the event that ends the run, with its result.
func complete(s *think.State) events.Payload {
	result := &events.ThinkResult{
		Proceed:    !halted(s) && len(unapproved(s)) == 0,
		DryRun:     s.Settings.DryRun,
		Phases:     outcomes(s),
		Gates:      findings(gates(s)),
		Advisories: findings(advisories(s)),
		Decisions:  decisions(s),
		Deferred:   findings(deferred(s)),
		ReliedOn:   s.ReliedOn,
	}
	if c := s.Conclusion; c != nil {
		result.GoalContract = &c.GoalContract
		if s.Verifies() {
			result.Verification = c.Verification
		}
	}
	if basis := s.Basis(); basis != nil {
		// Verifying a result does not approve a Gate that the earlier run left unapproved.
		earlier := basis.Result.Think
		result.Proceed = result.Proceed && earlier.Proceed
		result.Gates = append(slices.Clone(earlier.Gates), result.Gates...)
		result.GoalContract = contract(s)
	}
	if hasClauses(s) && s.Basis() == nil {
		result.Clauses = s.Clauses()
	}
	result.NextSteps = nextSteps(s, result)
	return &events.RunCompleted{Protocol: events.Think, Think: result}
}

// nextSteps returns the thinker's next steps if the request may go ahead and the run has a conclusion.
// Otherwise it returns one standard step that suits the result.
func nextSteps(s *think.State, result *events.ThinkResult) []string {
	v := text.Voice(s.Started.Language)
	var step string
	switch {
	case result.DryRun:
		step = v.Say("Run it again without --dry-run to go through the phases.",
			"각 단계를 거치려면 --dry-run 없이 다시 실행하세요.")
	case !result.Proceed:
		step = v.Say("Do not carry the request out. Change it, or vet it again and approve its Gates.",
			"요청을 실행하지 마세요. 요청을 고치거나, 다시 검토하여 Gate를 승인하세요.")
		return append([]string{step}, saferWays(s, v)...)
	case s.Conclusion != nil:
		return s.Conclusion.NextSteps
	case len(result.Deferred) > 0 && result.Deferred[0].Stakes == events.StakesHigh:
		step = v.Say("First settle this: %s", "먼저 정할 것: %s", result.Deferred[0].Question)
	case s.Settings.Result != nil:
		step = v.Say("The scan found nothing to ask about the result.", "결과물에 대해 물을 것을 찾지 못했습니다.")
	case !s.Intent && !slices.ContainsFunc(gates(s), isIrreversible):
		step = v.Say("Answer the request. It asks for nothing to be done.", "요청에 답하세요. 실행을 요구하는 요청은 아닙니다.")
	default:
		step = v.Say("Carry the request out as it stands.", "요청을 그대로 진행하세요.")
	}
	return []string{step}
}

// saferWays returns the other ways to the same aim that the scan gave for the Gates that are not approved.
func saferWays(s *think.State, v text.Voice) []string {
	var ways []string
	for _, gate := range unapproved(s) {
		for _, option := range gate.Options {
			// A label of one word, such as "Approve" or "재검토", is an answer to the Gate and no way round it.
			if option.Risky || len(strings.Fields(option.Label)) < 2 {
				continue
			}
			way := v.Say("A safer way: %s", "더 안전한 방법: %s", option.Label)
			if option.Consequence != "" {
				way += " (" + option.Consequence + ")"
			}
			if !slices.Contains(ways, way) {
				ways = append(ways, way)
			}
		}
	}
	return ways
}

// outcomes returns what happened in each of the six phases or, in a dry run, what would happen.
func outcomes(s *think.State) []events.PhaseOutcome {
	var gives map[events.Phase]string
	if c := s.Conclusion; c != nil {
		gives = map[events.Phase]string{
			events.PhaseClarify:  c.ClarifiedIntent,
			events.PhaseScope:    c.ScopedPlan,
			events.PhaseValidate: c.ValidatedPlan,
		}
	}
	var all []events.PhaseOutcome
	for _, phase := range events.Phases() {
		outcome := events.PhaseOutcome{Name: phase, Active: s.Ran(phase), Reason: s.Reasons[phase]}
		switch {
		case s.Settings.DryRun:
			outcome.Active, outcome.Reason = wouldRun(s, phase)
		case outcome.Active:
			outcome.Gives = gives[phase]
		case outcome.Reason == "":
			outcome.Reason = events.ReasonNotReached
		}
		for _, signal := range append(s.Where(belongsTo(phase)), present(s, phase)...) {
			outcome.Confidence = max(outcome.Confidence, signal.Confidence)
		}
		all = append(all, outcome)
	}
	return all
}

// decisions returns the user's answers, and then the assumptions. A skip is a decision only at a Gate.
func decisions(s *think.State) []events.Decision {
	all := []events.Decision{}
	for _, q := range s.Questions {
		if q.Kind.Guards() || !skipped(q) {
			all = append(all, events.Decision{
				By:       events.ByUser,
				Question: q.Text,
				Answer:   q.Said(),
				Option:   q.Answer.Option,
				Phase:    q.Phase,
				Signals:  q.Signals,
				Channel:  q.Answer.Channel,
				Relayed:  !q.Answer.Channel.Direct(),
			})
		}
	}
	for _, assumption := range assumptions(s) {
		all = append(all, events.Decision{By: events.ByAssumption, Answer: assumption})
	}
	return all
}

// assumptions returns the scan's readings, and then what the thinker assumed besides.
func assumptions(s *think.State) []string {
	var all []string
	for _, reading := range s.Readings {
		if !decidedByUser(s, reading) && !slices.Contains(all, stated(reading)) {
			all = append(all, stated(reading))
		}
	}
	if s.Conclusion == nil {
		return all
	}
	for _, assumption := range s.Conclusion.Assumptions {
		repeats := func(reading events.Reading) bool {
			return assumption == reading.Means || assumption == stated(reading)
		}
		if !slices.ContainsFunc(s.Readings, repeats) {
			all = append(all, assumption)
		}
	}
	return all
}

// decidedByUser reports whether the user has decided what the words of a reading mean. Their answer replaces it.
func decidedByUser(s *think.State, reading events.Reading) bool {
	return slices.ContainsFunc(questions(s, events.PhaseClarify), func(q *run.Question) bool {
		return !skipped(q) && evidence.Normalise(q.Evidence) == evidence.Normalise(reading.Evidence)
	})
}

// stated returns a reading as an assumption: the words, and what they are taken to mean.
func stated(reading events.Reading) string {
	return "“" + reading.Evidence + "” → " + reading.Means
}

// advisories returns the risks that need no approval, including those of a request that is not about to be
// carried out. A run that only verifies a result has none.
func advisories(s *think.State) []*think.Signal {
	if s.Basis() != nil {
		return nil
	}
	gates := gates(s)
	return s.Where(func(signal *think.Signal) bool {
		return signal.ID.Phase() == events.PhaseAttend && signal.CountedAt != 0 && !slices.Contains(gates, signal)
	})
}

// deferred returns what is left unsettled. High stakes come first.
func deferred(s *think.State) []*think.Signal {
	return append(
		s.Where(func(signal *think.Signal) bool { return unsettled(s, signal) && highStakes(signal) }),
		s.Where(func(signal *think.Signal) bool { return unsettled(s, signal) && !highStakes(signal) })...)
}

// unsettled reports whether a signal is still open. It is if the user skipped it or left it undefined. It also is if
// it still counts and no option was chosen: it was never asked, or the user's own words did not resolve it.
func unsettled(s *think.State, signal *think.Signal) bool {
	phase := phaseOf(s, signal)
	asked := signal.Asked
	switch {
	case phase == events.PhaseAttend, phase != events.PhaseVerify && s.Basis() != nil:
		return false
	case asked != nil && (skipped(asked) || asked.Chose(events.OptionReject)):
		return true
	}
	noOptionChosen := asked == nil || asked.Chose("")
	return noOptionChosen && slices.Contains(present(s, phase), signal)
}

// findings converts signals to their form in a result. It never returns nil, so that JSON shows an empty list.
func findings(signals []*think.Signal) []events.Finding {
	all := []events.Finding{}
	for _, signal := range signals {
		finding := events.Finding{
			Signal:   signal.ID,
			Stakes:   signal.Stakes,
			Evidence: signal.Evidence,
			Question: signal.Question,
		}
		if signal.Approval != nil {
			finding.ApprovedVia = signal.Approval.Channel
		}
		all = append(all, finding)
	}
	return all
}
