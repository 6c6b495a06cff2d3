package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/verify"
)

// A Successor is the latest completed verification against the same contract as an earlier one.
type Successor struct {
	Session string
	Run     int
}

// A contractID names a contract: by its run in the log, or else by its record.
type contractID struct {
	session, record string
	run             int
}

// idOfContract returns the contract of one of a session's verifications.
func idOfContract(session string, v *verify.State) contractID {
	if v.Settings.Run == 0 {
		return contractID{session: session, record: v.Settings.Record}
	}
	return contractID{session: cmp.Or(v.Settings.Session, session), run: v.Settings.Run}
}

// Successors returns the successor of each completed verification in a session that has one, by the number of its run.
// It looks at the whole log as it is now, even if the state is that of an earlier moment.
func (s *Service) Successors(ctx context.Context, state *projections.Session) map[int]Successor {
	completed := slices.DeleteFunc(state.Verifications(), func(v *verify.State) bool { return v.Result == nil })
	var related []string
	for _, v := range completed {
		home := idOfContract(state.ID, v).session
		related = append(related, state.ID, home, sideSession(home, rootOf(v.Started)))
	}
	slices.Sort(related)
	type located struct {
		session string
		*verify.State
	}
	latest := map[contractID]located{}
	for _, session := range slices.Compact(related) {
		other, err := s.At(ctx, session, 0)
		if err != nil { // Most contracts have no side session.
			continue
		}
		for _, v := range other.Verifications() {
			id := idOfContract(session, v)
			before, found := latest[id]
			isLater := !found || before.session == session || v.Completion.Time.After(before.Completion.Time)
			if v.Result != nil && isLater {
				latest[id] = located{session, v}
			}
		}
	}
	successors := map[int]Successor{}
	for _, v := range completed {
		last, found := latest[idOfContract(state.ID, v)]
		if found && last.Completion.ID != v.Completion.ID {
			successors[v.Started.Run] = Successor{last.session, last.Started.Run}
		}
	}
	return successors
}
