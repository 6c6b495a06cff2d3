package worker

import (
	"fmt"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/actors/internal/supervisor"
	"github.com/ponder/ponder/events"
)

// These are the messages of a role's actor.
type (
	// A delivery is a message from the role's queue. It holds a slot until it is released.
	delivery struct {
		msg     jetstream.Msg
		release func()
	}
	// callDue says that the log still awaits a job's reply. The role passes it on to a new child.
	callDue struct{ job *job }
	// callFinished brings the child's reply, or its failure.
	callFinished struct {
		job  *job
		done *events.WorkDone
	}
	// jobEnded says that a job's reply will not be asked for again.
	jobEnded struct{ job *job }
)

// maxDeliveries stops a step that kills its worker from killing every worker in turn.
const maxDeliveries = 3

// A roleActor knows the jobs that its role has in hand, and supervises their model calls. A step that is offered
// twice (after a reconnect, say) finds its job here, and so costs one call.
type roleActor struct {
	*Worker
	role   events.Role
	jobs   map[string]*job // by subject
	taking *delivery       // the delivery that no job has yet
}

func newRoleActor(w *Worker, role events.Role) *roleActor {
	return &roleActor{Worker: w, role: role, jobs: map[string]*job{}}
}

// Receive implements actor.Actor.
func (r *roleActor) Receive(c actor.Context) {
	switch message := c.Message().(type) {
	case *delivery:
		r.taking = message
		r.take(message, c.Self())
		r.taking = nil
	case callDue:
		if message.job.deliveries > maxDeliveries {
			message.job.abandon(fmt.Sprintf("%d workers took this step and none replied", maxDeliveries))
			return
		}
		child := c.Spawn(actor.PropsFromFunc(r.call, supervisor.ReusingGoroutines()))
		c.Send(child, message)
	case callFinished:
		message.job.finish(message.done)
	case jobEnded:
		if r.jobs[message.job.subject] == message.job {
			delete(r.jobs, message.job.subject)
		}
	case *actor.Restarting:
		r.giveBack()
	}
}

// HandleFailure implements actor.SupervisorStrategy. A call that panics fails its own step, and no other.
// It is not restarted, because the same step would make it panic again.
func (r *roleActor) HandleFailure(
	_ *actor.ActorSystem, parent actor.Supervisor, child *actor.PID, _ *actor.RestartStatistics, reason, message any,
) {
	parent.StopChildren(child)
	if due, ok := message.(callDue); ok {
		due.job.logger().Error("a model call panicked", "panic", reason)
		due.job.abandon("the worker hit a bug in Ponder; its log has the details")
	}
}

// take hands a delivery to its job, and starts the job if the step is new.
func (r *roleActor) take(d *delivery, self *actor.PID) {
	j := r.jobs[d.msg.Subject()]
	if j == nil || j.ctx.Err() != nil {
		var err error
		if j, err = newJob(r.Worker, r.role, d.msg); err != nil {
			r.options.Logger.Warn("dropped a message that is no step", "subject", d.msg.Subject(), "error", err)
			_ = d.msg.Term()
			d.release()
			return
		}
		r.jobs[j.subject] = j
		go j.watchLog(self)
	}
	go j.answer(d)
}

// giveBack returns every step to the queue, since the restarted actor will know of none.
func (r *roleActor) giveBack() {
	for _, j := range r.jobs {
		j.end(nil)
	}
	if r.taking != nil {
		_ = r.taking.msg.Nak()
		r.taking.release()
	}
}
