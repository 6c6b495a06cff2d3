// Package socratic holds the rules of the Socratic loop: answer, score, and
// refine until the answer is good, the rounds run out, or it stops improving.
package socratic

import (
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/socratic"
)

// Defaults returns the settings of a run whose user chose none.
func Defaults() events.SocraticSettings {
	return events.SocraticSettings{Threshold: 80 * events.Hundredth, MaxRounds: 10, MinGain: 5 * events.Hundredth}
}

// Mean is an answer's score.
func Mean(a events.Assessment) events.Score {
	return (a.Depth + a.Coherence + a.Completeness + a.Practicality + a.Humility) / 5
}

// Next returns the event that is now due in a run that has no open step.
func Next(s *socratic.State) events.Payload {
	switch last := s.Last(); {
	case last == nil:
		return s.RequestOrFail(events.Thinker, events.TaskAnalyse)
	case last.Scored == nil:
		return s.RequestOrFail(events.Questioner, events.TaskScore, withHistory(s)...)
	case len(s.Rounds) == s.StalledAfter:
		return stalled(s)
	}
	settings := s.Settings
	if s.Stall != nil { // the rounds after a stall are a loop of their own
		settings.MaxRounds = settings.RoundsAfterStall - 1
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

// stopReason is empty while the loop should go on. scores[0] is the first answer's.
func stopReason(scores []events.Score, settings events.SocraticSettings) events.StopReason {
	last := len(scores) - 1
	switch {
	case scores[last] >= settings.Threshold:
		return events.StopQualitySatisfied
	case last >= settings.MaxRounds:
		return events.StopMaxRounds
	case last >= 2 && scores[last]-scores[last-1] < settings.MinGain && scores[last-1]-scores[last-2] < settings.MinGain:
		return events.StopStagnation
	}
	return ""
}

// withHistory shows each earlier round as its summary and its follow-up, and
// then the latest answer. It shows no score: judges that see one inflate the next.
func withHistory(s *socratic.State) []events.Input {
	var inputs []events.Input
	for i, round := range s.Rounds[:len(s.Rounds)-1] {
		inputs = append(inputs,
			events.Input{Event: round.AnsweredAt, Part: events.PartSummary},
			events.Input{Event: s.Rounds[i+1].FollowUpAt, Part: events.PartAsked})
	}
	return append(inputs, events.Input{Event: s.Last().AnsweredAt, Part: events.PartAnswer})
}

func complete(s *socratic.State, reason events.StopReason) events.Payload {
	best := s.Best()
	return &events.RunCompleted{Protocol: events.Socratic, Socratic: &events.SocraticResult{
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
	}}
}
