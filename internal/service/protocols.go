package service

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/workspace"
)

// A protocol is what the service needs to know about one kind of run.
type protocol struct {
	// purpose says what the protocol does, and when says when an agent should start it. Both must be short,
	// since an agent reads them in every conversation.
	purpose, when string
	// read checks a request, and puts its input and its settings on the run's first event.
	read func(Start, *cleaner, *events.RunStarted)
	// prepare, if set, adds to that event what must be read from the log or the workspace. It may choose the session.
	prepare func(*Service, context.Context, *Start, workspace.Workspace, *events.RunStarted) error
	// result picks the protocol's own result out of the run's last event.
	result func(*events.RunCompleted) any
	// verdict lists the fields of that result which a program acts on. A brief status leaves the rest to the report.
	verdict []string
}

// protocols is where a protocol joins the service.
var protocols = map[events.Protocol]protocol{
	events.Think: {
		purpose: "vets a vague or risky request",
		when:    "Before acting on a vague or risky request",
		read:    readThink,
		prepare: (*Service).prepareThink,
		result:  func(c *events.RunCompleted) any { return c.Think },
		verdict: []string{"proceed", "verification.fits"},
	},
	events.Socratic: {
		purpose: "refines an answer by questioning it",
		when:    "For a hard question that deserves more than a first answer",
		read:    readSocratic,
		result:  func(c *events.RunCompleted) any { return c.Socratic },
		verdict: []string{"termination_reason", "refinement_rounds", "final_answer.probability"},
	},
	events.Unstuck: {
		purpose: "has five personas reframe a stuck problem",
		when:    "When the same kind of fix has failed twice",
		read:    readUnstuck,
		prepare: (*Service).prepareUnstuck,
		result:  func(c *events.RunCompleted) any { return c.Unstuck },
		verdict: []string{"stuck"},
	},
	events.Guard: {
		result:  func(c *events.RunCompleted) any { return c.Guard },
		verdict: []string{"outcome"},
	},
	events.Verify: {
		purpose: "checks a change against what was agreed",
		when:    "When a change is made",
		read:    readVerify,
		prepare: (*Service).prepareVerify,
		result:  func(c *events.RunCompleted) any { return c.Verify },
		verdict: []string{"fits", "outcome", "stale"},
	},
	events.Amend: {
		purpose: "asks the user to change or withdraw a clause",
		when:    "When an agreed clause cannot be met, or the user changes their mind",
		read:    readAmend,
		prepare: (*Service).prepareAmend,
		result:  func(c *events.RunCompleted) any { return c.Amend },
		verdict: []string{"amended"},
	},
	events.Adopt: {
		read:    readPlan,
		prepare: (*Service).preparePlan,
		result:  func(c *events.RunCompleted) any { return c.Adopt },
		verdict: []string{"adopted"},
	},
}

// Verdict returns the few fields of the result that a program acts on, or nil if the run has no result.
func (s Status) Verdict() json.RawMessage {
	whole, _ := json.Marshal(s.Result) // A result always encodes.
	var verdict []byte
	for _, path := range protocols[s.Protocol].verdict {
		if value := gjson.GetBytes(whole, path); value.Exists() {
			verdict, _ = sjson.SetRawBytes(verdict, path, []byte(value.Raw)) // The paths above are well formed.
		}
	}
	return verdict
}

// A Startable is a protocol that a user can start.
type Startable events.Protocol

// Values lists those protocols.
func (Startable) Values() []string {
	return slices.DeleteFunc(events.Think.Values(), func(name string) bool { return Startable(name).Purpose() == "" })
}

// Purpose says in a few words what the protocol does, as in "vets a vague or risky request".
func (s Startable) Purpose() string { return protocols[events.Protocol(s)].purpose }

// When says when an agent should start the protocol.
func (s Startable) When() string { return protocols[events.Protocol(s)].when }

func noSuchProtocol(name events.Protocol) error {
	all := Startable(name).Values()
	last := len(all) - 1
	return invalid("%.40q is no protocol: use %s or %s", name, strings.Join(all[:last], ", "), all[last])
}
