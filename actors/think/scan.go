package think

import (
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/think"
)

// userTexts returns the request, its context and the user's answers. It leaves out the result to verify.
func userTexts(s *think.State) []string {
	sources := []string{s.Started.Input}
	for _, document := range s.Started.Context {
		sources = append(sources, document.Text)
	}
	for _, q := range s.Questions {
		if q.Answer != nil {
			sources = append(sources, q.Said())
		}
	}
	return sources
}

// quotable returns the texts in which a signal's evidence must be found.
func quotable(s *think.State) []string {
	sources := userTexts(s)
	if s.Settings.Result != nil {
		sources = append(sources, s.Settings.Result.Text)
	}
	for _, excerpt := range s.Excerpts {
		sources = append(sources, excerpt.Text)
	}
	for _, clause := range s.Settings.Records {
		sources = append(sources, clause.Text)
	}
	if basis := s.Basis(); basis != nil {
		for _, document := range basis.Started.Context {
			sources = append(sources, document.Text)
		}
	}
	for _, earlier := range decided(s) {
		for _, decision := range earlier.Result.Think.Decisions {
			sources = append(sources, decision.Answer)
		}
		if c := earlier.Result.Think.GoalContract; c != nil {
			sources = append(sources, c.Outcome, c.Metric, c.Boundary, c.Priority)
		}
	}
	return sources
}

// thoughtsOf returns the id of a thought for each signal of a scan.
// A signal that the run has seen before keeps its id. For a new signal, it calls fresh.
func thoughtsOf(s *think.State, scanned *events.RequestScanned, fresh func() string) []string {
	known := map[string]string{}
	for _, signal := range s.Signals {
		known[identity(signal.Signal)] = signal.Thought
	}
	var thoughts []string
	for _, signal := range scanned.All() {
		if known[identity(signal)] == "" {
			known[identity(signal)] = fresh()
		}
		thoughts = append(thoughts, known[identity(signal)])
	}
	return thoughts
}
