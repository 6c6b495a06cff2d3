package orchestrator

import "time"

// Hurry makes every timer of the orchestrator fire after a period. It is called before anything else.
func (o *Orchestrator) Hurry(period time.Duration) {
	o.timers = timers{reconcile: period, idleRunning: period, idle: period}
}

// LiveActors counts the sessions that have an actor.
func (o *Orchestrator) LiveActors() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.live)
}
