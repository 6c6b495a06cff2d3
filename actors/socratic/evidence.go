package socratic

import (
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/socratic"
)

// usesEvidence is the one difference between the versions of the rules. From version 2 on, the host may be asked to
// run a check, and the result has a probability.
func usesEvidence(s *socratic.State) bool { return s.Started.Rules >= 2 }

// maxChecks is how many checks a run asks its host for.
const maxChecks = 3

// checkIsDue reports whether the host should be asked to run the latest critique's check. Ponder runs nothing itself,
// so a run that has no host asks for none. Nor is a host asked again once it has declined.
func checkIsDue(s *socratic.State) bool {
	last := s.Last()
	if !usesEvidence(s) || !s.Hosted() || last.Scored.Check == "" || last.Contradicted() {
		return false
	}
	checks := s.StepsOf(events.TaskCheck)
	for _, step := range checks {
		if step.RequestedAt > last.ScoredAt || step.Failure != nil {
			return false
		}
	}
	for _, round := range s.Rounds {
		if round.Checked != nil && !round.Checked.Ran {
			return false
		}
	}
	return len(checks) < maxChecks
}

func requestCheck(s *socratic.State) events.Payload {
	last := s.Last()
	return s.Request(events.Questioner, events.TaskCheck,
		events.Input{Event: last.AnsweredAt, Part: events.PartAnswer},
		events.Input{Event: last.ScoredAt, Part: events.PartCheck})
}

// evidenceSoFar returns the inputs that show a model every excerpt, and every check that was run.
func evidenceSoFar(s *socratic.State) []events.Input {
	var inputs []events.Input
	for _, round := range s.Rounds {
		if len(round.Excerpts) > 0 {
			inputs = append(inputs, events.Input{Event: round.AnsweredAt, Part: events.PartExcerpts})
		}
		if round.Scored != nil && len(round.Scored.Excerpts) > 0 {
			inputs = append(inputs, events.Input{Event: round.ScoredAt, Part: events.PartExcerpts})
		}
		if round.Checked != nil && round.Checked.Ran {
			inputs = append(inputs,
				events.Input{Event: round.ScoredAt, Part: events.PartCheck},
				events.Input{Event: round.CheckedAt, Part: events.PartCheck})
		}
	}
	return inputs
}
