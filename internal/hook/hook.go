// Package hook answers a coding agent's hooks. It stops a command that cannot be undone, notices a stall, sends the
// agent back to verify, and restores the contract after the context was compacted.
package hook

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
)

// A Hook answers one event of one host.
type Hook struct {
	Host Host
	// SettingsFile is the user's own hooks.json.
	SettingsFile string
	// NotesFolder holds a small file for each conversation.
	NotesFolder string
	// Ponder is the command line with which the user reaches the same store.
	Ponder      string
	Language    events.Language
	KeepSecrets bool
	// WithStore opens the store, calls a function and closes it again. Most events never need it.
	WithStore func(context.Context, func(*service.Service) error) error
	// Warn reports a problem that does not change the answer.
	Warn func(error)
}

// storeTimeout is well below the timeout that hosts are given. A host that times out lets the command run.
const storeTimeout = 4 * time.Second

// Answer returns the answer to an event, or nil if there is nothing to say.
func (h Hook) Answer(ctx context.Context, input io.Reader) (*Answer, error) {
	e, err := readEvent(input)
	if err != nil || e.moment == otherMoment {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	settings := h.loadSettings(e.folder)
	switch {
	case e.moment == beforeTool:
		return h.beforeCommand(ctx, e, settings), nil
	case e.conversation == "":
		return nil, nil
	case e.moment == afterTool:
		h.afterGate(ctx, e, settings)
		h.noteSession(ctx, e)
		return h.countFailures(ctx, e, settings), nil
	case e.moment == stopping && !settings.isOff(verifyHook):
		return h.remindToVerify(ctx, e), nil
	case e.moment == starting && !settings.isOff(resumeHook):
		return h.restoreContext(ctx, e), nil
	}
	return nil, nil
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
