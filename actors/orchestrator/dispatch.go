package orchestrator

import (
	"context"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/actors/internal/queue"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/projections/run"
)

// reconcile makes the work queue agree with the log, whatever either has been through.
func (s *sessionActor) reconcile(ctx context.Context) error {
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	clear(s.offered)
	if !s.ours() {
		return s.dispatch(ctx)
	}
	return s.advance(ctx)
}

// ours reports whether the session's run is under way in the pool that this process serves.
func (s *sessionActor) ours() bool {
	p := s.served()
	return p != nil && s.state.Status() == run.Running && s.state.Last().Assignment.Pool == p.name &&
		rules.ReadOnly(s.state) == nil
}

// dispatch offers the open steps, if the run is ours. Offering twice does
// nothing: each attempt has its own subject, published only while that is empty.
func (s *sessionActor) dispatch(ctx context.Context) error {
	p, ours := s.served(), s.ours()
	if p != nil {
		p.track(s.state.ID, ours)
	}
	if !ours {
		return nil
	}
	for _, step := range s.state.Last().Open() {
		subject := events.WorkSubject(p.name, step.Role, s.state.ID, step.ID, step.Attempt)
		if s.offered[subject] {
			continue
		}
		offer := rules.Offer(s.state, step)
		offer.OfferedPosition = s.position
		e := events.Event{
			Session: s.state.ID,
			Source:  events.Orchestrator,
			Cause:   s.state.Event(step.RequestedAt).ID,
			Data:    offer,
		}
		err := queue.Send(ctx, s.conn, subject, e, jetstream.WithExpectLastSequencePerSubject(0))
		if err != nil && !broker.IsWrongSequence(err) {
			return err
		}
		s.offered[subject] = true
	}
	return nil
}
