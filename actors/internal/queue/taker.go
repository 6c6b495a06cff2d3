package queue

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events/broker"
)

const (
	// pullFor is short, because a cluster member that dies never answers the pulls that it had.
	pullFor = 5 * time.Second
	// pollEvery is how often a taker asks for a message while it may not wait for one.
	pollEvery = 100 * time.Millisecond
	// retryAfter is the pause after a pull has failed.
	retryAfter = 250 * time.Millisecond
)

// A Taker takes messages from the queue, never more than it has slots for.
type Taker struct {
	Conn   *broker.Conn
	Logger *slog.Logger
	Stream string
	// Consumer is shared by the processes of a pool.
	Consumer jetstream.ConsumerConfig
	Slots    *Slots
	// Private says that no other process uses the consumer, so it is deleted at the end.
	Private bool
	// Take is given each message, and must not block. The message holds a slot until free is called.
	Take func(msg jetstream.Msg, free func())
}

// Run takes messages until ctx ends. Whenever the connection changes it makes
// its consumer again: a new server has none, and a pull from the old one would hang.
func (t Taker) Run(ctx context.Context) {
	for ctx.Err() == nil {
		linked, cancel := context.WithCancel(ctx)
		stop := context.AfterFunc(t.Conn.Link(), cancel)
		if err := t.pull(linked); linked.Err() == nil {
			t.Logger.Warn("cannot take from the work queue", "consumer", t.Consumer.Durable, "error", err)
			pause(linked, retryAfter)
		}
		stop()
		cancel()
	}
	if t.Private {
		// A pull left waiting would delay the server's shutdown. If this fails, the consumer expires.
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), 250*time.Millisecond)
		defer cancel()
		_ = t.Conn.JetStream.DeleteConsumer(leaving, t.Stream, t.Consumer.Durable)
	}
}

// pull takes messages until something fails.
func (t Taker) pull(ctx context.Context) error {
	var consumer jetstream.Consumer
	err := t.Conn.Do(ctx, "make a consumer", func(ctx context.Context) (err error) {
		// A worker may not be allowed to make its consumer, in which case a node does.
		consumer, err = t.Conn.JetStream.Consumer(ctx, t.Stream, t.Consumer.Durable)
		if errors.Is(err, jetstream.ErrConsumerNotFound) && !t.Conn.Guest {
			consumer, err = t.Conn.JetStream.CreateOrUpdateConsumer(ctx, t.Stream, t.Consumer)
		}
		return err
	})
	for err == nil {
		var idle bool
		if idle, err = t.fetch(ctx, consumer); idle && err == nil {
			pause(ctx, pollEvery)
		}
		err = errors.Join(err, ctx.Err())
	}
	return err
}

// fetch reserves slots, makes one pull for them, and frees those that got no message.
// idle says that it did not wait, and got nothing.
func (t Taker) fetch(ctx context.Context, consumer jetstream.Consumer) (idle bool, err error) {
	reserved, err := t.Slots.reserve(ctx)
	if err != nil {
		return false, err
	}
	taken := 0
	defer func() {
		for range reserved - taken {
			t.Slots.free()
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, pullFor)
	defer cancel()
	var batch jetstream.MessageBatch
	polling := t.Slots.scarce()
	if polling {
		batch, err = consumer.FetchNoWait(reserved)
	} else {
		batch, err = consumer.Fetch(reserved, jetstream.FetchContext(ctx))
	}
	if err != nil {
		return false, err
	}
	for msg := range batch.Messages() {
		taken++
		t.Take(msg, t.Slots.free)
	}
	return polling && taken == 0, batch.Error()
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
