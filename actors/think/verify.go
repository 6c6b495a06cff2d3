package think

import (
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/think"
)

// ContractRun returns the run whose request a later result is verified against, or nil if there is none.
// It is the last run that saw an intent to execute or had a Gate, or else simply the last run.
// Only completed runs count, and neither dry runs nor runs that verify a result.
func ContractRun(runs []*think.State) *think.State {
	runs = completedVettings(runs)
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

// completedVettings returns the completed runs, without dry runs and runs that verify an earlier run's result.
func completedVettings(runs []*think.State) []*think.State {
	return slices.DeleteFunc(slices.Clone(runs), func(r *think.State) bool {
		return r.Result == nil || r.Settings.DryRun || r.Basis() != nil
	})
}

// decided returns the runs whose decisions a result is verified against: the basis, and every other earlier run that
// made a decision, unless the user named the basis. It returns nil if this run verifies no earlier run.
func decided(s *think.State) []*think.State {
	basis := s.Basis()
	if basis == nil {
		return nil
	}
	runs := slices.DeleteFunc(completedVettings(s.Earlier), func(r *think.State) bool {
		return r != basis && (s.Settings.NamedRun || len(r.Result.Think.Decisions) == 0)
	})
	for _, r := range s.Earlier {
		if remembersVerifications(s) && r.Result != nil && r.Basis() == basis && len(questions(r, "")) > 0 {
			runs = append(runs, r)
		}
	}
	return runs
}

// contract returns the GoalContract of the request that is being verified. If that request was vetted several times,
// the contract comes from the last run in which the user decided something. The run must have a basis.
func contract(s *think.State) *events.GoalContract {
	basis := s.Basis()
	for _, r := range slices.Backward(decided(s)) {
		if r.Basis() == nil && r.Started.Input == basis.Started.Input && len(actionAnswers(r)) > 0 {
			return r.Result.Think.GoalContract
		}
	}
	return basis.Result.Think.GoalContract
}
