// Package orchestrator drives sessions. Each live session has one actor, which
// loads its events, decides by the pure rules in the packages below, appends,
// and offers open steps to the work queue.
//
// An actor is only a cache with a mailbox. Every append names the event that
// it expects to follow, so any number of processes may act on one session: the
// loser of a race catches up and decides again. There is no lease and no leader.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package orchestrator

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/internal/supervisor"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/projections"
)

// maxRequests bounds the requests in all mailboxes together, which Proto.Actor does not.
const maxRequests = 4096

// timers are the orchestrator's periods of time. Tests shorten them.
type timers struct {
	// reconcile is how often the open steps of a run that has not moved are offered again.
	reconcile time.Duration
	// idleRunning is how long the actor of a running session stays with no request.
	idleRunning time.Duration
	// idle and idlePerEvent are how long any other actor stays. A long session costs more to load again.
	idle, idlePerEvent time.Duration
}

var defaultTimers = timers{
	reconcile:    3 * time.Second,
	idleRunning:  time.Minute,
	idle:         500 * time.Millisecond,
	idlePerEvent: 20 * time.Millisecond,
}

// An Orchestrator is this process's way to read and change sessions.
type Orchestrator struct {
	conn    *broker.Conn
	log     *eventlog.Log
	logger  *slog.Logger
	options Options
	system  *actor.ActorSystem
	root    *actor.RootContext
	timers  timers
	intake  chan struct{} // holds one value for each request in a mailbox

	mu   sync.Mutex
	live map[string]*mailbox
	pool *pool // nil until Serve
}

// A mailbox is a session's actor, and how many requests it has yet to finish.
type mailbox struct {
	pid     *actor.PID
	pending int
}

// Options are all optional. The functions are told what this process does to the log, and must not block.
type Options struct {
	Logger *slog.Logger
	// Appended is shown a session whose last event has just been stored.
	Appended Reader
	// Conflicted is called when another process appended first.
	Conflicted func()
}

// New returns an orchestrator. Until [Orchestrator.Serve] it offers no step to any worker.
func New(conn *broker.Conn, options Options) *Orchestrator {
	o := &Orchestrator{
		conn:    conn,
		log:     eventlog.New(conn),
		logger:  cmp.Or(options.Logger, slog.New(slog.DiscardHandler)),
		options: options,
		timers:  defaultTimers,
		intake:  make(chan struct{}, maxRequests),
		live:    map[string]*mailbox{},
	}
	o.system, o.root = supervisor.NewSystem(o.logger)
	return o
}

// A Reader reads a session on its actor's turn. It must not block, nor keep what the session may change.
type Reader func(*projections.Session)

// An Outcome is what came of a command.
type Outcome struct {
	// Session is as the command left it, with whatever then fell due. It is for a [Reader]'s use only.
	Session *projections.Session
	// Before is the sequence that the session had when the command was decided.
	Before int
	// Event is the payload that the command led to, or nil if there was nothing to do.
	Event events.Payload
}

// Execute carries out a command and whatever then falls due. If that succeeds it calls then, which may be nil, on the
// actor's turn. An event that could not be read back or folded is refused, and not stored.
func (o *Orchestrator) Execute(ctx context.Context, session string, command rules.Command, then func(Outcome)) error {
	return o.ask(ctx, session, execute{command: command, then: then})
}

// Latest is the position of whichever event is the log's last.
const Latest uint64 = math.MaxUint64

// View calls look with the session as the log has it, up to a position at least. A position short of [Latest]
// saves a read when this process wrote that event itself. View appends nothing and spends no tokens.
func (o *Orchestrator) View(ctx context.Context, session string, position uint64, look Reader) error {
	return o.ask(ctx, session, view{position: position, look: look})
}

// ask sends a message to a session's actor, and waits until it has been handled. The actor heeds the
// context, so ask need not return early and leave work running behind its caller.
func (o *Orchestrator) ask(ctx context.Context, session string, body message) error {
	if !events.ValidName(session) {
		return actors.Refuse(actors.ErrInvalid,
			"%.70q is no session id: use up to 64 lower-case letters, digits, hyphens or underscores", session)
	}
	select {
	case o.intake <- struct{}{}:
		defer func() { <-o.intake }()
	case <-ctx.Done():
		return ctx.Err()
	}
	o.mu.Lock()
	box := o.live[session]
	if box == nil {
		produce := func() actor.Actor { return newSessionActor(o, session) }
		props := actor.PropsFromProducer(produce, supervisor.ReusingGoroutines())
		box = &mailbox{pid: o.root.Spawn(props)}
		o.live[session] = box
	}
	box.pending++
	o.mu.Unlock()

	done := make(chan error, 1)
	o.root.Send(box.pid, request{ctx: ctx, body: body, done: done})
	err := <-done

	o.mu.Lock()
	box.pending--
	o.mu.Unlock()
	return err
}

// retire forgets an idle session's actor, unless a request is on its way to it.
func (o *Orchestrator) retire(session string, pid *actor.PID) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if box := o.live[session]; box != nil && box.pid.Equal(pid) {
		if box.pending > 0 {
			return false
		}
		delete(o.live, session)
	}
	return true
}

// Close stops serving, and stops every actor. No call may be in progress or follow.
func (o *Orchestrator) Close() {
	if p := o.served(); p != nil {
		p.close()
	}
	o.mu.Lock()
	live := o.live
	o.live = map[string]*mailbox{}
	o.mu.Unlock()
	for _, box := range live {
		o.root.Stop(box.pid)
	}
	o.system.Shutdown()
}
