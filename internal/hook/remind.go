package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

const (
	// maxInATurn is how often the agent is sent back before the user speaks again.
	maxInATurn = 3
	// maxReminded is how many states of the work are remembered.
	maxReminded = 50
)

// remindToVerify sends the agent back if it stops with work that has no current verdict. It does so once for each
// state of the work, and not at all unless it can note that it has.
func (h Hook) remindToVerify(ctx context.Context, e event, settings settings) *Answer {
	if e.agent != "" || e.othersWork {
		return nil
	}
	all, known := h.openWork(ctx, e)
	if !known {
		sessions := h.readNotes(e).Sessions
		all = []work{{session: sessions[len(sessions)-1], problem: errors.New("its store cannot be read")}}
	}
	if !slices.ContainsFunc(all, work.mayHaveContract) && !settings.isOff(clausesHook) {
		all = h.workUnderRecords(ctx, e)
	}
	for _, w := range all {
		state, reason := w.unverified()
		if state == "" || !h.readNotes(e).allowReminder(e, w, state) {
			continue
		}
		// Reading the store may have used up all the time that ctx had.
		noting, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		noted := h.editNotes(noting, e, func(n *notes) { n.addReminder(e, w, state) })
		cancel()
		if !noted {
			return nil
		}
		return &Answer{
			Decision: "block",
			Reason: "Ponder: " + reason + " " + w.verifyCall(h.AgentsPonder) +
				" If the work is not finished yet, say so and stop.",
		}
	}
	return nil
}

// allowReminder reports whether a state of the work may have a reminder. An agent that has just been sent back gets
// another only if it has verified since, and has then edited again. So this never loops.
func (n notes) allowReminder(e event, w work, state string) bool {
	mayRepeat := n.InThisTurn < maxInATurn && w.verdicts() > n.Verdicts
	return !slices.Contains(n.Reminded, state) && (!e.sentBack || mayRepeat)
}

func (n *notes) addReminder(e event, w work, state string) {
	if !e.sentBack {
		n.InThisTurn = 0
	}
	n.InThisTurn++
	n.Verdicts = w.verdicts()
	n.Reminded = appendUpTo(n.Reminded, state, maxReminded)
}

func (w work) mayHaveContract() bool {
	return w.standing != nil || w.problem != nil || w.needsClauses || len(w.questions) > 0
}

func (w work) verdicts() int {
	if w.standing == nil {
		return 0
	}
	return len(w.standing.Source.Verifications)
}

// unverified names the state of the work, and says why it needs verifying. The state is "" if it does not.
// An error is never read as "nothing has changed".
func (w work) unverified() (state, reason string) {
	problem := w.problem
	if w.standing != nil && w.standing.Commit != "" {
		problem = w.standing.Problem
	}
	hasChanges := w.standing != nil && w.standing.Change != nil && !w.standing.Change.IsEmpty()
	switch {
	case len(w.questions) > 0: // The agent is right to stop, and wait for the user.
	case w.needsClauses:
		return digest(w.session), "your work has not been checked against the plan that the user approved."
	case problem != nil:
		return digest(w.session + problem.Error()), "it cannot tell whether your work has been verified: " +
			text.Clip(problem.Error(), 300) + "."
	case hasChanges && !w.standing.HasVerdict():
		reason = "files have changed, and this state of them has not been checked against what the user agreed."
		if others := w.standing.Others; len(others) > 0 {
			reason += fmt.Sprintf(" They touch the recorded clause %s: “%s”.", text.Line(others[0].ID),
				text.Clip(others[0].Text, 200))
		}
		clauses := verify.Digest(slices.Concat(w.standing.Clauses, w.standing.Others))
		return digest(w.session + w.standing.Change.Digest + clauses), reason
	}
	return "", ""
}
