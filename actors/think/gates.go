package think

import (
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/think"
)

// risks returns the signals of phase 0 that count. Unlike other signals, they stay when a later scan leaves them out.
// If the request is not about to be carried out, only prompt injections and the signals that code raised count.
// So does a risk at high stakes, since a scan that warns of one may be wrong about the intent.
func risks(s *think.State) []*think.Signal {
	aboutToAct := s.Intent && s.Basis() == nil
	return s.Where(func(signal *think.Signal) bool {
		isRisk := signal.ID.Phase() == events.PhaseAttend && signal.CountedAt != 0
		alwaysCounts := signal.Literal || signal.ID == events.PromptInjection
		warned := heedsWarnings(s) && highStakes(signal) && s.Basis() == nil
		return isRisk && (aboutToAct || alwaysCounts || warned)
	})
}

// isGate reports whether a risk is a Gate, which the user must approve before the request may go ahead.
func isGate(signal *think.Signal) bool {
	switch signal.ID {
	case events.Irreversible, events.SecurityBoundary, events.PromptInjection:
		return true
	}
	return highStakes(signal)
}

func isIrreversible(signal *think.Signal) bool { return signal.ID == events.Irreversible }

func gates(s *think.State) []*think.Signal {
	return slices.DeleteFunc(risks(s), func(signal *think.Signal) bool { return !isGate(signal) })
}

func unapproved(s *think.State) []*think.Signal {
	return slices.DeleteFunc(gates(s), func(gate *think.Signal) bool { return gate.Approval != nil })
}

// permissionQuestions returns the questions that asked the user to approve Gates, or to confirm an approval.
func permissionQuestions(s *think.State) []*run.Question {
	return slices.DeleteFunc(slices.Clone(s.Questions), func(q *run.Question) bool { return !q.Kind.Guards() })
}

// halted reports whether the run must stop. It must if the user answered a Gate with anything but approve,
// or if a Gate is still unapproved when the budget of permission questions is used up.
func halted(s *think.State) bool {
	asked := permissionQuestions(s)
	refused := slices.ContainsFunc(asked, func(q *run.Question) bool { return !q.Chose(events.OptionApprove) })
	outOfQuestions := len(asked) >= s.Settings.GateQuestions
	return refused || (outOfQuestions && len(unapproved(s)) > 0)
}

// halt returns the next event of a halted run. It completes the open phases one by one, and then the run.
func halt(s *think.State) events.Payload {
	if len(s.OpenVisits) > 0 {
		return &events.PhaseCompleted{PhaseChange: change(s.Current().Phase, events.ReasonHalted)}
	}
	return complete(s)
}

// attend returns the next event of phase 0, and reopens that phase for a Gate that a later scan finds.
// It returns nil if phase 0 has nothing to do.
func attend(s *think.State) events.Payload {
	open := unapproved(s)
	if len(s.OpenVisits) == 0 || s.Current().Phase != events.PhaseAttend {
		_, decided := s.Reasons[events.PhaseAttend]
		if decided && len(open) > 0 && selected(s, events.PhaseAttend) {
			return &events.PhaseActivated{PhaseChange: change(events.PhaseAttend, events.ReasonReopened, open...)}
		}
		return nil
	}
	if reused := reuse(s, open); reused != nil {
		return reused
	}
	otherPhasesDone := len(s.Reasons) == len(events.Phases()) && len(s.OpenVisits) == 1
	switch {
	case len(open) > 0:
		return askPermission(s, events.AskGate, open)
	case otherPhasesDone && changedSinceApproval(s):
		return askPermission(s, events.AskConfirm, gates(s))
	case len(risks(s)) == 0:
		return &events.PhaseCompleted{PhaseChange: change(events.PhaseAttend, events.ReasonNoSignal)}
	}
	return &events.PhaseCompleted{PhaseChange: change(events.PhaseAttend, events.ReasonPermitted)}
}

// confirm reopens phase 0 after the other phases, if the user's answers changed an action that was already approved.
func confirm(s *think.State) events.Payload {
	if !changedSinceApproval(s) {
		return nil
	}
	return &events.PhaseActivated{PhaseChange: change(events.PhaseAttend, events.ReasonSharpened, gates(s)...)}
}

// changedSinceApproval reports whether the user has decided something about the action after approving a Gate.
func changedSinceApproval(s *think.State) bool {
	for _, gate := range gates(s) {
		if gate.Approval == nil {
			continue
		}
		for _, q := range actionAnswers(s) {
			if q.AnsweredAt > gate.Approval.At {
				return true
			}
		}
	}
	return false
}

// actionAnswers returns the questions whose answers decide what the action is.
// It leaves out skipped questions, and those of verify, which come after the action.
func actionAnswers(s *think.State) []*run.Question {
	return slices.DeleteFunc(questions(s, ""), func(q *run.Question) bool {
		return skipped(q) || q.Phase == events.PhaseVerify
	})
}

// reuse returns an event that approves the open Gates which the user approved for the identical request, earlier in
// the session. It returns nil if there are none, or if the user's last answer to those Gates was not approve.
// Only Gates of the first scan qualify, because a later Gate may result from a different answer.
// The approval of a prompt injection is never reused.
func reuse(s *think.State, open []*think.Signal) events.Payload {
	earlier := slices.DeleteFunc(identical(s), func(r *think.State) bool {
		return r.Inherited || len(permissionQuestions(r)) == 0
	})
	if len(earlier) == 0 || len(s.Scans) > 1 || s.Basis() != nil {
		return nil
	}
	latest := earlier[len(earlier)-1]
	asked := permissionQuestions(latest)
	last := asked[len(asked)-1]
	channelAllowed := func(channel events.Channel) bool { return channel.Direct() || !s.Settings.StrictGates }
	if !last.Chose(events.OptionApprove) || !channelAllowed(last.Answer.Channel) {
		return nil
	}
	reused := &events.ApprovalReused{Question: last.ID, Channel: last.Answer.Channel}
	for _, gate := range open {
		approved := slices.ContainsFunc(gates(latest), func(old *think.Signal) bool {
			same := identity(old.Signal) == identity(gate.Signal)
			return same && old.Approval != nil && channelAllowed(old.Approval.Channel)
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
