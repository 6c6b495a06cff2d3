package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/actors/internal/queue"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
)

// A job is one attempt at a step, from its first delivery until its reply is in the log.
type job struct {
	worker     *Worker
	role       events.Role
	subject    string
	event      events.Event
	offer      *events.WorkOffered
	deliveries int

	ctx context.Context
	// end ends ctx. Unless the cause is errNotAwaited, the step goes back to the queue.
	end      context.CancelCauseFunc
	finished chan struct{} // closed once done is set
	done     *events.WorkDone
}

var errNotAwaited = errors.New("the log no longer awaits the reply")

func newJob(w *Worker, role events.Role, msg jetstream.Msg) (*job, error) {
	j := &job{worker: w, role: role, subject: msg.Subject(), finished: make(chan struct{})}
	if err := j.event.UnmarshalJSON(msg.Data()); err != nil {
		return nil, err
	}
	var ok bool
	if j.offer, ok = j.event.Data.(*events.WorkOffered); !ok {
		return nil, fmt.Errorf("its type is %q", j.event.Data.EventType())
	}
	if metadata, err := msg.Metadata(); err == nil {
		j.deliveries = int(metadata.NumDelivered)
	}
	j.ctx, j.end = context.WithCancelCause(w.ctx)
	return j, nil
}

func (j *job) logger() *slog.Logger {
	return j.worker.options.Logger.With("session", j.event.Session, "step", j.offer.Step, "role", j.role)
}

// finish sets the job's reply. Only the role's actor calls it.
func (j *job) finish(done *events.WorkDone) {
	if j.ctx.Err() == nil { // A call that was aborted is no failure of the step.
		j.done = done
		close(j.finished)
	}
}

func (j *job) abandon(reason string) {
	done := receipt(j.worker.options.Models.of(j.role), j.offer)
	done.Failure = &events.Failure{Kind: events.FailureAbandoned, Reason: reason}
	j.finish(&done)
}

// watchLog tells the role that the call is due, and ends the job when the log no longer awaits its reply.
func (j *job) watchLog(role *actor.PID) {
	w := j.worker
	defer w.root.Send(role, jobEnded{j})
	defer j.end(nil)
	cancelled := make(chan struct{}, 1)
	stop, err := w.log.Notify(j.event.Session, func(n eventlog.Notice) {
		if n.Step == j.offer.Step || n.Type == (*events.SessionForgotten)(nil).EventType() {
			j.end(errNotAwaited)
		} else if n.Type == (*events.RunCancelled)(nil).EventType() && len(cancelled) == 0 {
			cancelled <- struct{}{}
		}
	})
	if err != nil {
		return
	}
	defer stop()
	link := w.conn.Link()
	if j.endIfClosed() {
		return
	}
	w.root.Send(role, callDue{j})

	// Notices can be missed, so the log is also read after a reconnect, and now and then.
	recheck := time.NewTicker(w.timers.recheck)
	defer recheck.Stop()
	finished := j.finished
	var expired <-chan time.Time
	for {
		select {
		case <-j.ctx.Done():
			return
		case <-expired:
			return
		case <-finished:
			finished = nil
			expired = time.After(w.timers.keepReply)
			continue
		case <-cancelled:
		case <-recheck.C:
		case <-link.Done():
			link = w.conn.Link()
		}
		j.endIfClosed()
	}
}

// endIfClosed ends the job if, since it was offered, its step got a reply, its run was cancelled or its session was
// forgotten. This is what keeps a recorded reply from being asked for again. If the log cannot be read the job goes on:
// calls are at least once.
func (j *job) endIfClosed() (ended bool) {
	for record, err := range j.worker.log.After(j.ctx, j.event.Session, j.offer.OfferedPosition) {
		if err != nil {
			break
		}
		_, cancelled := record.Data.(*events.RunCancelled)
		reply, isReply := record.Data.(events.Reply)
		_, forgotten := record.Data.(*events.SessionForgotten)
		if cancelled || forgotten || isReply && reply.Closes().Step == j.offer.Step {
			j.end(errNotAwaited)
			break
		}
	}
	return j.ctx.Err() != nil
}

// answer waits for the job's reply, publishes it and acknowledges one delivery. An acknowledgement or a sign of
// progress that gets lost only brings the message again, to the job that has the reply.
func (j *job) answer(d *delivery) {
	defer d.release()
	progress := time.NewTicker(j.worker.timers.progress)
	defer progress.Stop()
	for {
		select {
		case <-progress.C:
			_ = d.msg.InProgress()
		case <-j.finished:
			if err := j.publish(); err != nil {
				_ = d.msg.NakWithDelay(time.Second)
			} else {
				_ = d.msg.Ack()
			}
			return
		case <-j.ctx.Done():
			if errors.Is(context.Cause(j.ctx), errNotAwaited) {
				_ = d.msg.Ack()
			} else {
				_ = d.msg.Nak() // Another worker of the pool may have it now.
			}
			return
		}
	}
}

func (j *job) publish() error {
	w := j.worker
	reply := events.Event{Session: j.event.Session, Source: j.role, Cause: j.event.ID, Data: j.done}
	return queue.Send(w.ctx, w.conn, events.ReplySubject(w.options.Pool, j.role), reply)
}
