package worker

import (
	"context"
	"fmt"
	"time"

	"github.com/ponder/ponder/actors/internal/queue"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
)

// A job is one attempt at a step, from its first delivery until its reply is in the log.
type job struct {
	*Worker
	role       events.Role
	subject    string
	event      events.Event
	offer      *events.WorkOffered
	deliveries int

	ctx      context.Context // ends when the log no longer awaits the reply, or the worker closes
	settle   context.CancelFunc
	finished chan struct{} // closed once done is set
	done     *events.WorkDone
}

// maxDeliveries stops a step that kills its worker from killing every worker in turn.
const maxDeliveries = 3

// run makes the reply, and keeps it for as long as it may be asked for again.
func (j *job) run() {
	defer j.settle()
	suspect := make(chan struct{}, 1)
	stop, err := j.log.Notify(j.event.Session, func(n eventlog.Notice) {
		if n.Step == j.offer.Step {
			j.settle()
		} else if n.Type == (*events.RunCancelled)(nil).EventType() {
			select {
			case suspect <- struct{}{}:
			default:
			}
		}
	})
	if err != nil {
		return
	}
	defer stop()
	link := j.conn.Link()
	if j.closedInLog() {
		return
	}
	go j.call()
	// Notices can be missed, so the log is also asked after a reconnect, and now and then.
	ticker := time.NewTicker(queue.AckWait)
	defer ticker.Stop()
	for {
		select {
		case <-j.ctx.Done():
			return
		case <-suspect:
		case <-ticker.C:
		case <-link.Done():
			link = j.conn.Link()
		}
		if j.closedInLog() {
			return
		}
	}
}

// closedInLog reports whether the step got a reply, or its run ended, after it
// was offered. It is what keeps a recorded reply from being asked for again.
func (j *job) closedInLog() bool {
	for record, err := range j.log.After(j.ctx, j.event.Session, j.offer.OfferedPosition) {
		if err != nil {
			return j.ctx.Err() != nil // in doubt, make the call: calls are at least once
		}
		switch data := record.Data.(type) {
		case *events.RunCancelled:
			return true
		case events.Reply:
			if data.Closes().Step == j.offer.Step {
				return true
			}
		}
	}
	return false
}

func (j *job) call() {
	fail := func(kind events.FailureKind, reason string) {
		done := receipt(j.options.Models.of(j.role), j.offer)
		done.Failure = &events.Failure{Kind: kind, Reason: reason}
		j.done = &done
	}
	defer func() {
		if bug := recover(); bug != nil {
			j.options.Logger.Error("a model call panicked", "session", j.event.Session, "step", j.offer.Step, "panic", bug)
			fail(events.FailureAbandoned, "the worker hit a bug in Ponder; its log has the details")
		}
		if j.ctx.Err() == nil { // an aborted call is no failure of the step
			close(j.finished)
		}
	}()
	if j.deliveries > maxDeliveries {
		fail(events.FailureAbandoned, fmt.Sprintf("%d workers took this step and none replied", maxDeliveries))
		return
	}
	select {
	case j.calls <- struct{}{}:
		defer func() { <-j.calls }()
		j.done = perform(j.ctx, j.options.Models, j.options.Workspace, j.offer)
		j.options.Logger.Info("step done", "session", j.event.Session, "step", j.offer.Step, "role", j.role, "ms", j.done.DurationMS, "failed", j.done.Failure != nil)
	case <-j.ctx.Done():
	}
}

// answer sees one delivery through. An acknowledgement or a sign of progress
// that gets lost only brings the message again, to the job that has the reply.
func (j *job) answer(d *delivery) {
	defer d.release()
	progress := time.NewTicker(queue.AckWait / 4)
	defer progress.Stop()
	for {
		select {
		case <-progress.C:
			_ = d.msg.InProgress()
			continue
		case <-j.finished:
			reply := events.Event{Session: j.event.Session, Source: j.role, Cause: j.event.ID, Data: j.done}
			if err := queue.Send(j.Worker.ctx, j.conn, events.ReplySubject(j.options.Pool, j.role), reply); err != nil {
				_ = d.msg.NakWithDelay(time.Second)
				return
			}
		case <-j.ctx.Done():
			if j.Worker.ctx.Err() != nil {
				_ = d.msg.Nak() // let another worker of the pool have it now
				return
			}
		}
		_ = d.msg.Ack()
		return
	}
}
