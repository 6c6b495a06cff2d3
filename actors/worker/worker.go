// Package worker plays the roles. Each role is a supervised actor with its own
// queue. For each step it starts a child actor, which calls the model and has a bad reply repaired.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package worker

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/internal/queue"
	"github.com/ponder/ponder/actors/internal/supervisor"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
)

// Options say what a worker does, and for whom. Pool and Models.Deep are required.
type Options struct {
	Pool string
	// Private says that the pool is this process's alone.
	Private bool
	// Roles are those that it plays. Nil means all.
	Roles     []events.Role
	Models    Models    // Standard defaults to Deep
	Workspace Workspace // nil for none
	// Calls is the most model calls in flight, over all roles. The default is 16.
	Calls  int
	Logger *slog.Logger // nil for none
}

// A Worker plays roles for a pool until it is closed.
type Worker struct {
	options Options
	conn    *broker.Conn
	log     *eventlog.Log
	system  *actor.ActorSystem
	root    *actor.RootContext
	actors  []*actor.PID
	timers  timers
	calls   chan struct{} // holds one value for each model call in flight

	ctx        context.Context // ends at Close
	abort      context.CancelFunc
	stopTaking context.CancelFunc
	takers     sync.WaitGroup
	steps      sync.WaitGroup // messages in hand
}

// timers are the worker's periods of time. Tests shorten them.
type timers struct {
	// progress is how often the queue is told that a step is still being worked on.
	progress time.Duration
	// recheck is how often the log is asked whether it still awaits a reply, in case a notice was lost.
	recheck time.Duration
	// keepReply is how long a reply is kept in case its step is offered again.
	keepReply time.Duration
}

var defaultTimers = timers{progress: queue.AckWait / 4, recheck: queue.AckWait, keepReply: 10 * time.Minute}

// Start starts one actor for each role.
func Start(conn *broker.Conn, o Options) (*Worker, error) { return start(conn, o, defaultTimers) }

func start(conn *broker.Conn, o Options, timers timers) (*Worker, error) {
	if !events.ValidName(o.Pool) || o.Models.Deep == nil || o.Calls < 0 {
		return nil, actors.Refuse(actors.ErrInvalid,
			"a worker needs the name of a pool, a deep model, and a number of calls that is not negative")
	}
	o.Calls = cmp.Or(o.Calls, 16)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	if o.Models.Standard == nil {
		o.Models.Standard = o.Models.Deep
	}
	if o.Roles == nil {
		o.Roles = events.Roles()
	}
	w := &Worker{options: o, conn: conn, log: eventlog.New(conn), timers: timers, calls: make(chan struct{}, o.Calls)}
	w.system, w.root = supervisor.NewSystem(o.Logger)
	w.ctx, w.abort = context.WithCancel(context.Background())
	taking, stopTaking := context.WithCancel(w.ctx)
	w.stopTaking = stopTaking

	// A step that waits here for a free call cannot go to an idle peer, so the roles share as many slots as there
	// are calls. A private pool has no peers, and there each role fetches ahead.
	slots := queue.NewSlots(o.Calls, len(o.Roles))
	for _, role := range o.Roles {
		if o.Private {
			slots = queue.NewSlots(o.Calls, 1)
		}
		taker := w.startRole(role, slots)
		w.takers.Go(func() { taker.Run(taking) })
	}
	return w, nil
}

// startRole starts a role's actor, and returns the taker that will feed it.
func (w *Worker) startRole(role events.Role, slots *queue.Slots) queue.Taker {
	produce := func() actor.Actor { return newRoleActor(w, role) }
	props := actor.PropsFromProducer(produce, supervisor.ReusingGoroutines())
	pid := w.root.SpawnPrefix(props, string(role))
	w.actors = append(w.actors, pid)
	return queue.Taker{
		Conn:     w.conn,
		Logger:   w.options.Logger,
		Stream:   events.WorkStream,
		Consumer: queue.RoleConsumer(w.options.Pool, role),
		Slots:    slots,
		Private:  w.options.Private,
		Take: func(msg jetstream.Msg, free func()) {
			w.steps.Add(1)
			release := func() {
				free()
				w.steps.Done()
			}
			w.root.Send(pid, &delivery{msg: msg, release: release})
		},
	}
}

// Drain takes no more steps, and waits until those in hand have their replies published, or ctx ends.
func (w *Worker) Drain(ctx context.Context) {
	defer context.AfterFunc(ctx, w.abort)()
	w.stopTaking()
	w.takers.Wait()
	w.steps.Wait()
}

// Close aborts the calls in flight and stops the actors. Their steps stay open in the log.
func (w *Worker) Close() {
	w.abort()
	w.takers.Wait()
	w.steps.Wait()
	for _, pid := range w.actors {
		_ = w.root.StopFuture(pid).Wait() // it times out only if the actor is gone already
	}
	w.system.Shutdown()
}
