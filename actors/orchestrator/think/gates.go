package think

import (
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/think"
)

// risks returns phase 0's signals that count. Unlike other signals they stay when a later scan leaves them out.
func risks(s *think.State) []*think.Signal {
	return s.Where(func(signal *think.Signal) bool {
		aboutToAct := s.Intent && s.Basis() == nil
		return signal.ID.Phase() == events.PhaseAttend && signal.CountedAt != 0 && (aboutToAct || signal.Literal || signal.ID == events.PromptInjection)
	})
}

func isGate(signal *think.Signal) bool {
	return signal.ID == events.Irreversible || signal.ID == events.SecurityBoundary || signal.ID == events.PromptInjection || highStakes(signal)
}

func gates(s *think.State) []*think.Signal {
	return slices.DeleteFunc(risks(s), func(signal *think.Signal) bool { return !isGate(signal) })
}

func unapproved(s *think.State) []*think.Signal {
	return slices.DeleteFunc(gates(s), func(gate *think.Signal) bool { return gate.Approval != nil })
}

func guardQuestions(s *think.State) []*run.Question {
	return slices.DeleteFunc(slices.Clone(s.Questions), func(q *run.Question) bool { return !q.Kind.Guards() })
}

// halted fails closed: any answer to a Gate but approve halts the run, and so do Gates that never stop coming.
func halted(s *think.State) bool {
	asked := guardQuestions(s)
	return slices.ContainsFunc(asked, func(q *run.Question) bool { return !q.Chose(events.OptionApprove) }) ||
		len(asked) >= s.Settings.GateQuestions && len(unapproved(s)) > 0
}

func halt(s *think.State) events.Payload {
	if len(s.OpenVisits) > 0 {
		return &events.PhaseCompleted{PhaseChange: change(s.Current().Phase, events.ReasonHalted)}
	}
	return complete(s)
}

// attend runs phase 0, and reopens it for a Gate that a later scan finds.
func attend(s *think.State) events.Payload {
	open := unapproved(s)
	if len(s.OpenVisits) == 0 || s.Current().Phase != events.PhaseAttend {
		if _, decided := s.Reasons[events.PhaseAttend]; decided && len(open) > 0 && selected(s, events.PhaseAttend) {
			return &events.PhaseActivated{PhaseChange: change(events.PhaseAttend, events.ReasonReopened, open...)}
		}
		return nil
	}
	if reused := reuse(s, open); reused != nil {
		return reused
	}
	switch {
	case len(open) > 0:
		return askPermission(s, events.AskGate, open)
	case sharpened(s) && len(s.Reasons) == len(events.Phases()) && len(s.OpenVisits) == 1:
		return askPermission(s, events.AskConfirm, gates(s))
	case len(risks(s)) == 0:
		return &events.PhaseCompleted{PhaseChange: change(events.PhaseAttend, events.ReasonNoSignal)}
	}
	return &events.PhaseCompleted{PhaseChange: change(events.PhaseAttend, events.ReasonPermitted)}
}

// confirm reopens phase 0 at the end, if what was approved is no longer what would be done.
func confirm(s *think.State) events.Payload {
	if !sharpened(s) {
		return nil
	}
	return &events.PhaseActivated{PhaseChange: change(events.PhaseAttend, events.ReasonSharpened, gates(s)...)}
}

// sharpened reports whether the user has decided something about the action since some Gate was approved.
func sharpened(s *think.State) bool {
	return slices.ContainsFunc(gates(s), func(gate *think.Signal) bool {
		return gate.Approval != nil && slices.ContainsFunc(terms(s), func(q *run.Question) bool { return q.AnsweredAt > gate.Approval.At })
	})
}

// terms returns the answers that shape the action. Those of verify come after it.
func terms(s *think.State) []*run.Question {
	return slices.DeleteFunc(questions(s, ""), func(q *run.Question) bool { return q.Chose(events.OptionSkip) || q.Phase == events.PhaseVerify })
}

// reuse passes the Gates that the user's last word on the identical request approved.
// Only those of the first scan qualify: a later one may come of a different answer.
func reuse(s *think.State, open []*think.Signal) events.Payload {
	earlier := slices.DeleteFunc(identical(s), func(run *think.State) bool { return run.Inherited || len(guardQuestions(run)) == 0 })
	if len(earlier) == 0 || len(s.Scans) > 1 || s.Basis() != nil {
		return nil
	}
	latest := earlier[len(earlier)-1]
	asked := guardQuestions(latest)
	last := asked[len(asked)-1]
	if !last.Chose(events.OptionApprove) || s.Settings.StrictGates && !last.Answer.Channel.Direct() {
		return nil
	}
	reused := &events.ApprovalReused{Question: last.ID, Channel: last.Answer.Channel}
	for _, gate := range open {
		approved := slices.ContainsFunc(gates(latest), func(old *think.Signal) bool {
			return old.Approval != nil && identity(old.Signal) == identity(gate.Signal) && (old.Approval.Channel.Direct() || !s.Settings.StrictGates)
		})
		if approved && gate.ID != events.PromptInjection {
			reused.About = append(reused.About, gate.Thought)
		}
	}
	if len(reused.About) == 0 {
		return nil
	}
	return reused
}
