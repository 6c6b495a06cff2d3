package rules

import (
	"errors"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// Deliver is a reply from the work queue. A worker may be anyone's program, so
// its reply is checked again, and Pool and Role come from the subject that it used.
type Deliver struct {
	Pool string
	Role events.Role
	Done events.WorkDone
}

// These limits keep a worker from filling the log with text that no schema bounds.
const (
	maxReasonBytes = 4 << 10
	maxModelBytes  = 200
)

var failureKinds = []events.FailureKind{
	events.FailureProvider, events.FailureTimeout, events.FailureTruncated, events.FailureRefused,
	events.FailureInvalidReply, events.FailureBudget, events.FailureAbandoned,
}

func (c Deliver) decide(s *projections.Session) (Decision, error) {
	c.Done.Model = cut(c.Done.Model, maxModelBytes)
	c.Done.CharactersOut = 0
	c.Done.CharactersIn = 0
	c.Done.Calls = max(c.Done.Calls, 0)
	c.Done.DurationMS = max(c.Done.DurationMS, 0)
	if r, step := findStep(s, c.Done.Step); step != nil && c.Done.Failure == nil {
		if err := checkLookups(r, step, c.Done.Looked); err != nil {
			c.Done.Failure = invalidReply(err)
		}
	}
	if c.Done.Failure != nil {
		failure := events.Failure{Kind: c.Done.Failure.Kind, Reason: cut(c.Done.Failure.Reason, maxReasonBytes)}
		if !slices.Contains(failureKinds, failure.Kind) {
			failure.Kind = events.FailureProvider
		}
		c.Done.Failure = &failure
	}
	return delivered{Deliver: c}.decide(s)
}

// checkLookups refuses excerpts that a worker was not allowed to fetch.
func checkLookups(r *projections.Run, step *run.Step, looked events.Looked) error {
	if len(looked.Excerpts) > lookupsLeft(r, step) {
		return errors.New("it has more excerpts than the step had look-ups")
	}
	return nil
}

func cut(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}

func invalidReply(cause error) *events.Failure {
	reason := "the worker's reply failed its checks: " + cause.Error()
	return &events.Failure{Kind: events.FailureInvalidReply, Reason: reason}
}

// delivered is a [Deliver] that has passed the limits on what may enter the log. An audit gives this command, so a
// reply that was stored under wider limits still passes.
type delivered struct {
	Deliver
	// stored is the reply in the log, if this is an audit.
	stored events.Reply
}

func (c delivered) decide(s *projections.Session) (Decision, error) {
	r, step := findStep(s, c.Done.Step)
	if step == nil || step.ClosedAt != 0 || step.Role != c.Role || step.Attempt != c.Done.Attempt || r.Ended() {
		return Decision{}, nil // The reply is late, or was never asked for.
	}
	if c.Done.Failure != nil && c.Pool != r.Assignment.Pool {
		return Decision{}, nil // A pool that has lost the run may still help it, but may not fail it.
	}
	usage := c.Done.Usage
	usage.InputTokens = max(usage.InputTokens, 0)
	usage.OutputTokens = max(usage.OutputTokens, 0)
	if c.Done.Failure != nil {
		return closeStep(s, step, &events.StepFailed{Failure: *c.Done.Failure}, usage), nil
	}
	reply, err := read(r, step, events.ReplyText(c.Done.Reply), c.Done.Looked, c.stored)
	if err != nil {
		reply = &events.StepFailed{Failure: *invalidReply(err)}
	}
	return closeStep(s, step, reply, usage), nil
}
