// Package hook answers a coding agent's hooks. It stops a command that cannot be undone, notices a stall, sends the
// agent back to verify, and restores the contract after the context was compacted.
package hook

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections/text"
)

// A Hook answers one event of one host.
type Hook struct {
	Host Host
	// SettingsFile is the user's own hooks.json.
	SettingsFile string
	// Spool holds a few small files for each conversation.
	Spool store.Spool
	// Ponder is the command line with which the user reaches the same store.
	Ponder string
	// AgentsPonder is the same for the agent's shell.
	AgentsPonder string
	// Decisions is the folder of records that the user has named, or "".
	Decisions   string
	Language    events.Language
	KeepSecrets bool
	// WithStore opens the store, calls a function and closes it again. Most events never need it.
	WithStore func(context.Context, func(*service.Service) error) error
	// Warn reports a problem that does not change the answer.
	Warn func(error)
}

// These timeouts are below the one that hosts are given, since a host that times out lets the command run.
// At the end of a turn the hook may have a large work tree to look at.
const (
	toolTimeout = 4 * time.Second
	turnTimeout = 10 * time.Second
)

// Answer returns the answer to an event, or nil if there is nothing to say.
func (h Hook) Answer(ctx context.Context, input io.Reader) (*Answer, error) {
	e, err := readEvent(input)
	if err != nil || e.moment == otherMoment {
		return nil, err
	}
	timeout := toolTimeout
	if e.moment == stopping || e.moment == starting {
		timeout = turnTimeout
		h.Spool.Tidy()
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	settings := loadSettings(h.SettingsFile, e.folder)
	for _, problem := range settings.problems {
		h.Warn(problem)
	}
	switch {
	case e.moment == beforeTool && len(e.files) > 0:
		return h.beforeEdit(ctx, e, settings), nil
	case e.moment == beforeTool:
		h.noteReviewer(e)
		return h.beforeCommand(ctx, e, settings), nil
	case e.conversation == "":
		return nil, nil
	case e.plan != "" && !e.failure && !settings.isOff(planHook):
		return h.adoptPlan(ctx, e), nil
	case e.moment == afterTool && len(e.files) > 0 && h.Host.hearsLate:
		return h.giveClauses(ctx, e, settings, h.lasting(e)), nil
	case e.moment == afterTool:
		h.afterGate(ctx, e, settings)
		h.noteSession(ctx, e)
		return h.countFailures(ctx, e, settings), nil
	case e.moment == stopping && !settings.isOff(verifyHook):
		return h.remindToVerify(ctx, e, settings), nil
	case e.moment == starting:
		return h.begin(ctx, e, settings), nil
	}
	return nil, nil
}

// begin answers the start of a conversation. Hosts hide a hook's warnings, so this is where the user hears of a fault
// in the settings.
func (h Hook) begin(ctx context.Context, e event, settings settings) *Answer {
	if e.source == "fork" {
		h.inherit(ctx, e)
	}
	if len(h.lasting(e)) > 0 {
		h.editNotes(ctx, e, func(n *notes) {
			n.Began = cmp.Or(n.Began, time.Now())
			n.Told = nil // The agent may have lost them.
		})
	}
	var words, fault string
	if slices.Contains([]string{"compact", "resume", "fork"}, e.source) && !settings.isOff(resumeHook) {
		words = h.restoreContext(ctx, e)
	}
	if len(settings.problems) > 0 {
		fault = "Ponder's hooks: " + text.Clip(errors.Join(settings.problems...).Error(), 600)
		words = strings.TrimSpace("Tell the user this. " + fault + "\n" + words)
	}
	if words == "" {
		return nil
	}
	answer := tell(e, words)
	if h.Host.showsMessages {
		answer.Message = fault
	}
	return answer
}

// fromStore returns what a function gets from the store. It gives up when ctx ends, even if the store is stuck in a
// call that cannot be cancelled. ok is false if there is no value, and the reason has then been reported.
func fromStore[T any](ctx context.Context, h Hook, get func(*service.Service) (T, error)) (value T, ok bool) {
	got := make(chan T, 1)
	closed := make(chan error, 1)
	go func() {
		defer func() {
			if recover() != nil { // If this process crashed, the host would run the command.
				closed <- errors.New("the store hit a bug in Ponder")
			}
		}()
		closed <- h.WithStore(ctx, func(s *service.Service) error {
			value, err := get(s)
			if err == nil {
				got <- value
			}
			return err
		})
	}()
	var err error
	select {
	case err = <-closed:
	case <-ctx.Done():
		err = errors.New("the store did not answer in time; `ponder doctor` may say why")
	}
	if len(got) > 0 {
		return <-got, true
	}
	h.Warn(err)
	return value, false
}
