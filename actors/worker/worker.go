// Package worker plays the roles. Each role is a supervised actor with its own
// queue: it takes a step, calls the model, has a bad reply repaired, and replies.
package worker

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/internal/queue"
	"github.com/ponder/ponder/actors/internal/stage"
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
	calls   chan struct{}

	ctx        context.Context // ends at Close
	abort      context.CancelFunc
	stopTaking context.CancelFunc
	takers     sync.WaitGroup
	steps      sync.WaitGroup // messages in hand
}

// Start starts one actor for each role.
func Start(conn *broker.Conn, o Options) (*Worker, error) {
	if !events.ValidName(o.Pool) || o.Models.Deep == nil || o.Calls < 0 {
		return nil, actors.Refuse(actors.ErrInvalid, "a worker needs the name of a pool, a deep model, and a number of calls that is not negative")
	}
	o.Calls, o.Logger = cmp.Or(o.Calls, 16), cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	if o.Models.Standard == nil {
		o.Models.Standard = o.Models.Deep
	}
	if o.Roles == nil {
		o.Roles = events.Roles()
	}
	w := &Worker{options: o, conn: conn, log: eventlog.New(conn), calls: make(chan struct{}, o.Calls)}
	w.system, w.root = stage.New(o.Logger)
	w.ctx, w.abort = context.WithCancel(context.Background())
	taking, stopTaking := context.WithCancel(w.ctx)
	w.stopTaking = stopTaking
	for _, role := range o.Roles {
		pid := w.root.SpawnPrefix(actor.PropsFromProducer(func() actor.Actor { return newRoleActor(w, role) }), string(role))
		w.actors = append(w.actors, pid)
		taker := queue.Taker{
			Conn: conn, Logger: o.Logger, Stream: events.WorkStream, Consumer: queue.RoleConsumer(o.Pool, role),
			Slots: o.Calls, Private: o.Private,
			Take: func(msg jetstream.Msg, free func()) {
				w.steps.Add(1)
				w.root.Send(pid, &delivery{msg: msg, release: sync.OnceFunc(func() { free(); w.steps.Done() })})
			},
		}
		w.takers.Go(func() { taker.Run(taking) })
	}
	return w, nil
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
