package rules

import (
	"cmp"
	"fmt"

	"github.com/ponder/ponder/actors"
	thinkrules "github.com/ponder/ponder/actors/orchestrator/think"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// ErrRunOpen is the kind of conflict that [Start] meets in a session whose run has not ended.
var ErrRunOpen = fmt.Errorf("%w: a run is open", actors.ErrConflict)

// Start opens a run. Its number and rules version are filled in here. Asking
// again for a run that is open, or with the same request id, does nothing.
type Start struct{ events.RunStarted }

func (c Start) decide(s *projections.Session) (Decision, error) {
	if err := c.check(); err != nil {
		return Decision{}, err
	}
	for _, r := range s.Runs {
		switch retried := c.RequestID != "" && c.RequestID == r.Started.RequestID; {
		case c.repeats(r.Started) && (retried || !r.Ended()):
			return Decision{}, nil
		case retried:
			return Decision{}, actors.Refuse(actors.ErrInvalid, "request_id %.60q was used for another request", c.RequestID)
		case !r.Ended():
			return Decision{}, actors.Refuse(ErrRunOpen, "session %s has a %s run open; finish it first, or end it with `ponder cancel %[1]s`", s.ID, r.Started.Protocol)
		}
	}
	if err := roomFor(s, 1); err != nil {
		return Decision{}, err
	}
	c.Run, c.Rules = len(s.Runs)+1, Version
	if c.Think != nil && c.Input == "" {
		if err := c.verifyLater(s); err != nil {
			return Decision{}, err
		}
	}
	return Decision{Source: events.User, Data: &c.RunStarted}, nil
}

// check keeps out of the log, from which nothing can be taken again, a run that could never be read or served.
func (c Start) check() error {
	settings := map[events.Protocol]bool{events.Think: c.Think != nil, events.Socratic: c.Socratic != nil, events.Unstuck: c.Unstuck != nil}
	if !settings[c.Protocol] {
		return actors.Refuse(actors.ErrInvalid, "a run needs a protocol (think, socratic or unstuck), and that protocol's settings")
	}
	if c.Pool != "" && !events.ValidName(c.Pool) {
		return actors.Refuse(actors.ErrInvalid, "%.70q is no name for a pool", c.Pool)
	}
	return nil
}

// repeats reports whether the command asks for just what an earlier one did.
func (c Start) repeats(earlier *events.RunStarted) bool {
	asked := func(r events.RunStarted) *events.RunStarted {
		r.Run, r.Rules, r.Language, r.Assignment, r.Drawn = 0, 0, "", events.Assignment{}, events.Drawn{}
		if r.Think != nil && r.Think.Verifies != 0 {
			settings := *r.Think
			settings.Verifies, r.Input, r.Think = 0, "", &settings
		}
		return &r
	}
	return events.Equal(asked(c.RunStarted), asked(*earlier))
}

// verifyLater points a think run that has a result and no request at the last run that vetted one.
func (c *Start) verifyLater(s *projections.Session) error {
	earlier := thinkrules.Vetted(s.Thinks())
	if earlier == nil {
		return actors.Refuse(actors.ErrConflict, "session %s has no completed think run to verify a result against; give the request too", s.ID)
	}
	settings := *c.Think
	settings.Verifies = earlier.Started.Run
	c.Think, c.Input, c.Language = &settings, earlier.Started.Input, cmp.Or(c.Language, earlier.Started.Language)
	return nil
}

// Resume hands the run to a pool or to the host, and reopens what made it fail.
type Resume struct {
	events.Assignment
	// From is the pool that the caller found the run with. If another process
	// has taken the run since, it is left there: one history, and no second call.
	From string
}

func (c Resume) decide(s *projections.Session) (Decision, error) {
	r, err := lastRun(s)
	if err != nil {
		return Decision{}, err
	}
	resumed := &events.RunResumed{Assignment: c.Assignment}
	switch r.Status() {
	case run.Cancelled:
		return Decision{}, actors.Refuse(actors.ErrConflict, "the run in session %s was cancelled, which is final; start another", s.ID)
	case run.Completed:
		return Decision{}, nil
	case run.Failed:
		if failure := overBudget(r.State, c.Assignment); failure != nil {
			return Decision{}, actors.Refuse(actors.ErrInvalid, "%s", failure.Reason)
		}
		for _, step := range r.Latest {
			if step.Failure != nil {
				resumed.Reopened = append(resumed.Reopened, step.ID)
			}
		}
	default:
		if r.Assignment == c.Assignment || r.Assignment.Pool != c.From {
			return Decision{}, nil
		}
	}
	return Decision{Source: events.User, Data: resumed}, nil
}

// Cancel ends the run for good.
type Cancel struct{}

func (Cancel) decide(s *projections.Session) (Decision, error) {
	r, err := lastRun(s)
	switch {
	case err != nil || r.Cancelled:
		return Decision{}, err
	case r.Result != nil:
		return Decision{}, actors.Refuse(actors.ErrConflict, "the run in session %s has completed; there is nothing to cancel", s.ID)
	}
	return Decision{Source: events.User, Data: &events.RunCancelled{}}, nil
}

func lastRun(s *projections.Session) (*projections.Run, error) {
	if r := s.Last(); r != nil {
		return r, nil
	}
	return nil, actors.Refuse(actors.ErrConflict, "session %s has no run", s.ID)
}

// Settle asks for nothing. Carrying it out appends only what was due already.
type Settle struct{}

func (Settle) decide(*projections.Session) (Decision, error) { return Decision{}, nil }
