// Package socratic holds the rules of the Socratic loop: answer, score, and
// refine until the answer is good, the rounds run out, or it stops improving.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package socratic

import (
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/socratic"
)

// Defaults returns the settings of a run whose user chose none.
func Defaults() events.SocraticSettings {
	return events.SocraticSettings{Threshold: 80 * events.Hundredth, MaxRounds: 10, MinGain: 5 * events.Hundredth}
}

// Mean returns an answer's score, which is the mean of its five dimensions.
func Mean(a events.Assessment) events.Score {
	return (a.Depth + a.Coherence + a.Completeness + a.Practicality + a.Humility) / 5
}

// next returns the event that is now due in a run that has no open step.
func next(s *socratic.State) events.Payload {
	switch last := s.Last(); {
	case last == nil:
		return s.RequestOrFail(events.Thinker, events.TaskAnalyse)
	case last.Scored == nil:
		return s.RequestOrFail(events.Questioner, events.TaskScore, withHistory(s)...)
	case checkIsDue(s):
		return requestCheck(s)
	case len(s.Rounds) == s.StalledAfter:
		return afterStall(s)
	}
	settings := s.Settings
	if s.Stall != nil { // the rounds after a stall are a loop of their own
		settings.MaxRounds = settings.RoundsAfterStall - 1
	}
	if s.Last().Contradicted() {
		settings.Threshold = events.One + 1 // No score satisfies for an answer that evidence contradicts.
	}
	switch reason := stopReason(s.Scores()[s.StalledAfter:], settings); {
	case reason == "":
		followUp := events.Input{Event: s.Last().ScoredAt, Part: events.PartFollowUp}
		return s.RequestOrFail(events.Thinker, events.TaskRefine, append(withHistory(s), followUp)...)
	case reason != events.StopQualitySatisfied && settings.RoundsAfterStall > 0 && s.Stall == nil:
		return &events.LoopStalled{Reason: reason}
	default:
		return complete(s, reason)
	}
}

// stopReason returns why the loop must stop, or "" if it should go on. scores[0] is the score of the first answer.
func stopReason(scores []events.Score, settings events.SocraticSettings) events.StopReason {
	last := len(scores) - 1
	gainedLittle := func(round int) bool { return scores[round]-scores[round-1] < settings.MinGain }
	switch {
	case scores[last] >= settings.Threshold:
		return events.StopQualitySatisfied
	case last >= settings.MaxRounds:
		return events.StopMaxRounds
	case last >= 2 && gainedLittle(last) && gainedLittle(last-1):
		return events.StopStagnation
	}
	return ""
}

// withHistory returns the inputs that show a model the summary and the follow-up of each earlier round, and then
// the latest answer. They hold no score, because a judge that sees a score tends to raise the next one.
func withHistory(s *socratic.State) []events.Input {
	var inputs []events.Input
	for i, round := range s.Rounds[:len(s.Rounds)-1] {
		inputs = append(inputs,
			events.Input{Event: round.AnsweredAt, Part: events.PartSummary},
			events.Input{Event: s.Rounds[i+1].FollowUpAt, Part: events.PartAsked})
	}
	inputs = append(inputs, evidenceSoFar(s)...)
	return append(inputs, events.Input{Event: s.Last().AnsweredAt, Part: events.PartAnswer})
}

// complete returns the event that ends the run. Its result is the best answer, which may not be the last.
func complete(s *socratic.State, reason events.StopReason) events.Payload {
	best := s.Best()
	result := &events.SocraticResult{
		OriginalQuestion:  s.Started.Input,
		RefinementRounds:  s.Last().Number,
		TerminationReason: reason,
		FinalAnswer: events.FinalAnswer{
			Round:              best.Number,
			CoreInsight:        best.Answer.CoreInsight,
			SupportingPoints:   best.Answer.SupportingPoints,
			Limitations:        best.Answer.Limitations,
			FurtherExploration: best.Answer.FurtherExploration,
			Confidence:         best.Scored.Score,
		},
		QAHistory: s.History(),
	}
	if usesEvidence(s) {
		result.FinalAnswer.Probability = best.Probability()
		result.FinalAnswer.Defect = best.Scored.Critique
		result.FinalAnswer.Contradicted = best.Contradicted()
	}
	return &events.RunCompleted{Protocol: events.Socratic, Socratic: result}
}
