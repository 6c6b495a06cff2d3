package orchestrator

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// A sessionActor holds a prefix of one session. The prefix may be stale, and
// starts out empty: an append from a stale one is refused, which is the cue to catch up.
type sessionActor struct {
	*Orchestrator
	state      *projections.Session
	position   uint64 // in the stream, of the last event in state
	appendedAt time.Time
	idleTimer  *time.Timer
	offered    map[string]bool // the work subjects published since the last reconcile
}

func newSessionActor(o *Orchestrator, session string) *sessionActor {
	return &sessionActor{Orchestrator: o, state: &projections.Session{ID: session}, offered: map[string]bool{}}
}

// idle tells an actor that it has had no request for a while. Proto.Actor's own
// receive timeout is not used, because its timer touches the actor's state from another goroutine.
type idle struct{}

// Receive implements actor.Actor.
func (s *sessionActor) Receive(c actor.Context) {
	switch message := c.Message().(type) {
	case *actor.Started:
		self := c.Self()
		s.idleTimer = time.AfterFunc(s.timers.idleRunning, func() { s.root.Send(self, idle{}) })
	case request:
		err := fmt.Errorf("session %s hit a bug in Ponder; nothing stored is lost", s.state.ID)
		defer func() { message.done <- err }() // This answers the caller after a panic too.
		err = message.body.handle(message.ctx, s)
		s.idleTimer.Reset(s.idleTimeout())
	case idle:
		if s.retire(s.state.ID, c.Self()) {
			c.Stop(c.Self())
		} else {
			s.idleTimer.Reset(s.idleTimeout())
		}
	case *actor.Restarting, *actor.Stopping:
		s.idleTimer.Stop()
	}
}

// idleTimeout is how long the actor stays with no request.
func (s *sessionActor) idleTimeout() time.Duration {
	if s.state.Status() == run.Running {
		return s.timers.idleRunning
	}
	return min(s.timers.idle+time.Duration(len(s.state.Events))*s.timers.idlePerEvent, 10*time.Minute)
}

func (s *sessionActor) movedLately() bool { return time.Since(s.appendedAt) < s.timers.reconcile/2 }

// execute decides on the events that the actor holds, and reads the log only if it must. An append from a stale state
// is rejected anyway. But a refusal, or a decision to do nothing, counts only once the actor has read the whole log.
func (s *sessionActor) execute(ctx context.Context, command rules.Command) (Outcome, error) {
	for caughtUp := false; ; caughtUp = true {
		if err := s.settle(ctx); err != nil {
			return Outcome{}, err
		}
		decision, refusal := rules.Decide(s.state, command)
		outcome := Outcome{Before: len(s.state.Events), Event: decision.Data}
		if decision.Data != nil {
			won, err := s.append(ctx, decision)
			switch {
			case won:
				if err := s.advance(ctx); err != nil {
					return outcome, fmt.Errorf("the change is stored in session %s, but its run could not go on: %w",
						s.state.ID, err)
				}
				return outcome, nil
			case err == nil:
				continue
			case !errors.Is(err, actors.ErrRefused):
				return outcome, err
			}
			refusal = err
		}
		switch {
		case !caughtUp:
			if err := s.catchUp(ctx); err != nil {
				return outcome, err
			}
		case refusal != nil:
			return outcome, refusal
		default:
			return outcome, s.dispatch(ctx)
		}
	}
}

// advance appends what is due, and offers the steps that are then open.
func (s *sessionActor) advance(ctx context.Context) error {
	if err := s.settle(ctx); err != nil {
		return err
	}
	return s.dispatch(ctx)
}

// settle appends events until none is due. A crash may come between any two; the next settle goes on from there.
func (s *sessionActor) settle(ctx context.Context) error {
	for due := rules.Next(s.state); due.Data != nil; due = rules.Next(s.state) {
		if _, err := s.append(ctx, due); err != nil {
			return err
		}
	}
	return nil
}

// append stores a decision. If another process appended first it catches up instead, for the caller to decide again.
func (s *sessionActor) append(ctx context.Context, d rules.Decision) (won bool, err error) {
	e := events.Event{
		ID: rand.Text(), Session: s.state.ID, Sequence: len(s.state.Events) + 1,
		Source: d.Source, Time: time.Now().UTC(), Cause: d.Cause, Data: d.Data,
	}
	raw, err := e.MarshalJSON()
	if err != nil {
		return false, err
	}
	err = s.store(ctx, eventlog.Record{Event: e, Raw: raw}, s.poolStartedBy(d.Data))
	if errors.Is(err, eventlog.ErrConflict) {
		if s.options.Conflicted != nil {
			s.options.Conflicted()
		}
		return false, s.catchUpAfterConflict(ctx)
	}
	if err != nil {
		return false, err
	}
	s.appendedAt = time.Now()
	s.logger.Debug("appended", "session", e.Session, "sequence", e.Sequence, "type", e.Data.EventType())
	if s.options.Appended != nil {
		s.options.Appended(s.state)
	}
	return true, nil
}

// store folds an event into the session, and then appends it. Nothing can be taken out of the log, so an event that
// does not fold must never get there. If store fails, the session is as it was before.
func (s *sessionActor) store(ctx context.Context, record eventlog.Record, pool string) error {
	before := s.state.Events
	if err := s.state.Evolve(record.Event); err != nil {
		s.rollBack(before)
		return actors.Refuse(actors.ErrInvalid, "%v", err)
	}
	position, err := s.log.AppendRecord(ctx, record, s.position, pool)
	if err != nil {
		s.rollBack(before)
		if errors.Is(err, eventlog.ErrUnreadable) {
			return actors.Refuse(actors.ErrInvalid, "%v", err)
		}
		return err
	}
	s.position = position
	return nil
}

func (s *sessionActor) rollBack(to []events.Event) {
	state, err := projections.Fold(s.state.ID, to)
	if err != nil {
		s.reset()
		return
	}
	s.state = state
}

// poolStartedBy returns the pool in which an event makes the run start to run, if it does.
func (s *sessionActor) poolStartedBy(data events.Payload) string {
	switch data := data.(type) {
	case *events.RunStarted:
		return data.Pool
	case *events.RunResumed:
		return data.Pool
	case *events.QuestionAnswered:
		return s.state.Last().Assignment.Pool
	}
	return ""
}

// catchUpAfterConflict reads the event that another process appended first. A cluster may take a moment to show it.
func (s *sessionActor) catchUpAfterConflict(ctx context.Context) error {
	stale := s.position
	for pause := time.Millisecond; pause < 3*time.Second; pause *= 2 {
		if err := s.catchUp(ctx); err != nil || s.position != stale {
			return err
		}
		time.Sleep(pause)
	}
	s.reset() // The log may have been replaced by one that lacks the events held here.
	return fmt.Errorf("%w: session %s has an event after position %d that cannot be read yet", broker.ErrUnavailable,
		s.state.ID, stale)
}

// errForgotten is the kind of refusal that every request about a forgotten session gets.
var errForgotten = fmt.Errorf("%w: forgotten", actors.ErrNotFound)

// catchUp folds the events that others have appended. An event that does not fold is damage.
func (s *sessionActor) catchUp(ctx context.Context) error {
	held := eventlog.Cursor{Sequence: len(s.state.Events), Position: s.position}
	for record, err := range s.log.Events(ctx, s.state.ID, held) {
		// This comes before the error, because erasing a fork gives its events new numbers.
		if _, forgotten := record.Data.(*events.SessionForgotten); forgotten {
			s.reset()
			return actors.Refuse(errForgotten, "session %s was forgotten", s.state.ID)
		}
		if err == nil {
			if problem := s.state.Evolve(record.Event); problem != nil {
				err = &eventlog.DamageError{Position: record.Position, Problem: problem.Error()}
			}
		}
		if err != nil {
			s.reset() // The state may hold only part of what a fork inherits.
			return err
		}
		s.position = record.Position
	}
	return nil
}

func (s *sessionActor) reset() {
	s.state = &projections.Session{ID: s.state.ID}
	s.position = 0
}
