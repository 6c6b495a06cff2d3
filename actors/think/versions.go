package think

import "github.com/ponder/ponder/projections/think"

// These functions are all the ways in which the versions of the rules differ.

// asksInRounds reports whether several questions are open together, with a rescan only where one may find something.
func asksInRounds(s *think.State) bool { return s.Started.Rules >= 2 && !s.Settings.OneByOne }

// offersEveryProposal reports whether a goal question lets the user pick the scan's other options too.
func offersEveryProposal(s *think.State) bool { return s.Started.Rules >= 2 }

// hasClauses reports whether the result lists the contract as clauses.
func hasClauses(s *think.State) bool { return s.Started.Rules >= 2 }

// remembersVerifications reports whether a verification sees the answers that were given in earlier ones.
func remembersVerifications(s *think.State) bool { return s.Started.Rules >= 2 }

// asksLoneDimension reports whether scope asks about the only undefined dimension of a goal, if that one matters.
func asksLoneDimension(s *think.State) bool { return s.Started.Rules >= 2 }

// contextNeedsIntent reports whether a command in the context is a Gate only if something is to be carried out.
func contextNeedsIntent(s *think.State) bool { return s.Started.Rules >= 2 }

// heedsWarnings reports whether a risk at high stakes counts even if the scan saw no intent to execute.
func heedsWarnings(s *think.State) bool { return s.Started.Rules >= 2 }

// budgetCountsRounds reports whether a phase's budget counts rounds. If not, it counts questions.
func budgetCountsRounds(s *think.State) bool { return s.Started.Rules >= 3 }

// scanAssumes reports whether a scan can state a reading, so that a request with no question has assumptions too.
// A run that only verifies a result does not read the request again.
func scanAssumes(s *think.State) bool { return s.Started.Rules >= 3 && s.Basis() == nil }

// scanProtects reports whether a scan can protect paths, so that a clear request has a boundary too.
func scanProtects(s *think.State) bool { return s.Started.Rules >= 3 }

// offersToReplace reports whether a request that contradicts a recorded clause can amend it.
func offersToReplace(s *think.State) bool { return s.Started.Rules >= 3 }
