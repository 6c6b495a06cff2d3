package rules

import (
	"fmt"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/internal/registry"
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
	return c.decideUnder(s, registry.Of(c.Protocol).Version())
}

// decideUnder starts the run under a given version of its protocol's rules.
func (c Start) decideUnder(s *projections.Session, version int) (Decision, error) {
	for _, r := range s.Runs {
		retried := c.RequestID != "" && c.RequestID == r.Started.RequestID
		switch {
		case (retried || !r.Ended()) && events.Equal(requestOf(c.RunStarted), requestOf(*r.Started)):
			return Decision{}, nil
		case retried:
			return Decision{}, actors.Refuse(actors.ErrInvalid,
				"request_id %.60q was used for another request", c.RequestID)
		case !r.Ended():
			return Decision{}, actors.Refuse(ErrRunOpen,
				"session %s has a %s run open; finish it first, or end it with `ponder cancel %[1]s`",
				s.ID, r.Started.Protocol)
		}
	}
	if err := roomFor(s, 1); err != nil {
		return Decision{}, err
	}
	c.Run = len(s.Runs) + 1
	c.Rules = version
	if err := registry.Of(c.Protocol).Prepare(s, &c.RunStarted); err != nil {
		return Decision{}, err
	}
	return Decision{Source: events.User, Data: &c.RunStarted}, nil
}

// check refuses a run that could never be read or served. Nothing can be taken out of the log again.
func (c Start) check() error {
	protocol := registry.Of(c.Protocol)
	if protocol == nil || !protocol.HasSettings(&c.RunStarted) {
		return actors.Refuse(actors.ErrInvalid, "a run needs a protocol (%s), and that protocol's settings",
			strings.Join(c.Protocol.Values(), ", "))
	}
	if c.Pool != "" && !events.ValidName(c.Pool) {
		return actors.Refuse(actors.ErrInvalid, "%.70q is no name for a pool", c.Pool)
	}
	return nil
}

// requestOf returns the part of a run's first event that says what the user asked for.
// Two starts are the same request if these parts are equal.
func requestOf(started events.RunStarted) *events.RunStarted {
	registry.Of(started.Protocol).AsRequested(&started)
	if started.Think != nil {
		settings := *started.Think
		settings.Records = nil // Files may be written between a request and its retry.
		settings.Dirty = nil
		settings.Commands = nil
		started.Think = &settings
	}
	if started.Verify != nil {
		settings := *started.Verify
		settings.Reused = nil // By the time of a retry, the first try has reviews to reuse.
		started.Verify = &settings
	}
	started.Run = 0
	started.Rules = 0
	started.Language = ""
	started.Repository = nil
	started.Assignment = events.Assignment{}
	started.NewThoughts = events.NewThoughts{}
	return &started
}

// Resume hands the run to a pool or to the host, and reopens what made it fail.
type Resume struct {
	events.Assignment
	// From is the pool that the caller found the run with. If another process
	// has taken the run since, it is left there: one history, and no second call.
	From string
	// Again writes the event even if the assignment stays the same, which tells a pool of a run that was imported.
	Again bool
}

func (c Resume) decide(s *projections.Session) (Decision, error) {
	r, err := lastRun(s)
	if err != nil {
		return Decision{}, err
	}
	resumed := &events.RunResumed{Assignment: c.Assignment}
	switch r.Status() {
	case run.Cancelled:
		return Decision{}, actors.Refuse(actors.ErrConflict,
			"the run in session %s was cancelled, which is final; start another", s.ID)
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
		if r.Assignment == c.Assignment && !c.Again || r.Assignment.Pool != c.From {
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
		return Decision{}, actors.Refuse(actors.ErrConflict,
			"the run in session %s has completed; there is nothing to cancel", s.ID)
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
