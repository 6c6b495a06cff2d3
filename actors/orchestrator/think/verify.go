package think

import (
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/think"
)

// Vetted returns the run whose request a later result is taken to come of: the
// last that meant to do something or had a Gate, or else the last of all. It is nil if there is none.
func Vetted(runs []*think.State) *think.State {
	runs = vetted(runs)
	for _, r := range slices.Backward(runs) {
		if r.Intent || len(r.Result.Think.Gates) > 0 {
			return r
		}
	}
	if len(runs) == 0 {
		return nil
	}
	return runs[len(runs)-1]
}

func vetted(runs []*think.State) []*think.State {
	return slices.DeleteFunc(slices.Clone(runs), func(r *think.State) bool { return r.Result == nil || r.Settings.DryRun || r.Basis() != nil })
}

// decided returns the runs whose decisions a result is verified against: all of the session's that made some.
func decided(s *think.State) []*think.State {
	basis := s.Basis()
	if basis == nil {
		return nil
	}
	return slices.DeleteFunc(vetted(s.Earlier), func(r *think.State) bool { return r != basis && len(r.Result.Think.Decisions) == 0 })
}

// contract is that of the verified request, from the last of its runs in which the user decided something.
func contract(s *think.State) *events.GoalContract {
	basis := s.Basis()
	for _, r := range slices.Backward(decided(s)) {
		if r.Started.Input == basis.Started.Input && len(terms(r)) > 0 {
			return r.Result.Think.GoalContract
		}
	}
	return basis.Result.Think.GoalContract
}
