package testkit

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
)

// T is what the kit needs of testing.T and of rapid.T.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A Table plays a session by the rules alone, with no log and no actor.
type Table struct {
	T T
	*projections.Session
}

// NewTable returns an empty session.
func NewTable(t T) *Table { return &Table{t, &projections.Session{ID: "test"}} }

// Try applies a command, and then every event that the rules add after it. It returns the refusal, if any.
func (t *Table) Try(command rules.Command) error {
	t.T.Helper()
	decision, err := rules.Decide(t.Session, command)
	for ; decision.Data != nil; decision = rules.Next(t.Session) {
		sequence := len(t.Events) + 1
		e := events.Event{
			ID: "e" + strconv.Itoa(sequence), Session: t.ID, Sequence: sequence,
			Source: decision.Source, Cause: decision.Cause,
			Time: time.Unix(int64(sequence), 0).UTC(), Data: decision.Data,
		}
		if err := t.Evolve(Stored(t.T, e)); err != nil {
			t.T.Fatalf("the rules made an event that the projections refuse: %v", err)
		}
	}
	return err
}

// Do is like Try, but fails the test if the command is refused.
func (t *Table) Do(command rules.Command) {
	t.T.Helper()
	if err := t.Try(command); err != nil {
		t.T.Fatalf("%T: %v", command, err)
	}
}

// Play replies to steps from a script until none is open. A script's error fails its step.
func (t *Table) Play(script Script) {
	t.T.Helper()
	for open := t.Last().Open(); len(open) > 0; open = t.Last().Open() {
		offer := rules.Offer(t.Session, open[0])
		request := worker.Request{Role: offer.Role, Task: offer.Task, Turns: []string{offer.Prompt}}
		reply, err := script(context.Background(), request)
		if err != nil {
			t.Do(rules.Submit{Step: offer.Step, Fail: err.Error()})
		} else {
			t.Do(rules.Submit{Step: offer.Step, Reply: reply})
		}
	}
}

// Stored returns an event as it comes back from storage.
func Stored(t T, e events.Event) (back events.Event) {
	t.Helper()
	raw, err := e.MarshalJSON()
	if err == nil {
		err = back.UnmarshalJSON(raw)
	}
	if err != nil {
		t.Fatalf("%T does not survive storage: %v", e.Data, err)
	}
	return back
}

// Must stops a test at an error that it does not expect, with the stack that led to it.
func Must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

// ExitCode returns the exit code in a command's error: 0 for no error, and -1 if it did not exit by itself.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

// Recorded returns the events of an exported file.
func Recorded(path string) []events.Event { return Exported(Must(os.ReadFile(path))) }

// Exported returns the events of an export.
func Exported(export []byte) (all []events.Event) {
	for line := range bytes.Lines(export) {
		var e events.Event
		Must(0, e.UnmarshalJSON(line))
		all = append(all, e)
	}
	return all
}
