package worker

import "github.com/asynkron/protoactor-go/actor"

// call is the child actor that makes one job's model calls. It tells its role the outcome, and stops.
func (w *Worker) call(c actor.Context) {
	due, ok := c.Message().(callDue)
	if !ok {
		return
	}
	j := due.job
	select {
	case w.calls <- struct{}{}:
		defer func() { <-w.calls }()
		done := perform(j.ctx, w.options.Models, w.options.Workspace, j.offer)
		j.logger().Info("step done", "ms", done.DurationMS, "failed", done.Failure != nil)
		c.Send(c.Parent(), callFinished{job: j, done: done})
	case <-j.ctx.Done():
	}
	c.Stop(c.Self())
}
