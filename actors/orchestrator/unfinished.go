package orchestrator

import (
	"context"
	"errors"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/actors/internal/queue"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
)

// A shared pool outlives its processes, so it needs a lasting note of its
// unfinished runs. That is a consumer of the log. The event that sets a run
// going is left unacknowledged for as long as the run is under way, and so
// comes back every few seconds to some live process, which reconciles the run.
// If the consumer is deleted, it is rebuilt from the start of the log.

const unfinishedPrefix = "unfinished_"

func (p *pool) keepUnfinished(ctx context.Context) {
	queue.Taker{
		Conn:   p.conn,
		Logger: p.logger,
		Stream: events.LogStream,
		Slots:  queue.NewSlots(256, 1),
		Consumer: jetstream.ConsumerConfig{
			Durable:       unfinishedPrefix + p.name,
			HeadersOnly:   true,
			AckWait:       2 * p.timers.reconcile,
			MaxAckPending: -1,
		},
		Take: func(msg jetstream.Msg, free func()) {
			p.running.Go(func() {
				defer free()
				if p.unfinished(ctx, msg) {
					_ = msg.NakWithDelay(p.timers.reconcile) // If this is lost, it comes back a little later.
				} else {
					_ = msg.Ack()
				}
			})
		},
	}.Run(ctx)
}

// unfinished reconciles the run that an event set going, and reports whether that is still under way.
func (p *pool) unfinished(ctx context.Context, msg jetstream.Msg) (underWay bool) {
	if msg.Headers().Get(eventlog.PoolHeader) != p.name {
		return false
	}
	if metadata, err := msg.Metadata(); err == nil && metadata.NumDelivered == 1 {
		return true // The process that wrote the event is working on the run.
	}
	session := strings.TrimPrefix(msg.Subject(), events.LogSubject(""))
	err := p.ask(ctx, session, reconcile{})
	p.note(ctx, session, err)
	return p.tracks(session) || err != nil && !eventlog.Damaged(err) && !errors.Is(err, errForgotten)
}

// ForgetPools deletes every pool's note of its unfinished runs.
func (o *Orchestrator) ForgetPools(ctx context.Context) error {
	return o.conn.Do(ctx, "delete derived state", func(ctx context.Context) error {
		stream, err := o.conn.JetStream.Stream(ctx, events.LogStream)
		if err != nil {
			return err
		}
		names := stream.ConsumerNames(ctx)
		for name := range names.Name() {
			if strings.HasPrefix(name, unfinishedPrefix) && err == nil {
				err = stream.DeleteConsumer(ctx, name)
			}
		}
		if err != nil {
			return err
		}
		return names.Err()
	})
}
