// Package queue sends and takes CloudEvents on the work queue.
package queue

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
)

// AckWait is how long a taker may be silent before its message goes to another.
const AckWait = 10 * time.Second

// Send publishes an event. It fills in the event's id and time.
func Send(ctx context.Context, conn *broker.Conn, subject string, e events.Event, more ...jetstream.PublishOpt) error {
	e.ID = rand.Text()
	e.Time = time.Now()
	data, err := e.MarshalJSON()
	if err != nil {
		return err
	}
	msg := &nats.Msg{Subject: subject, Data: data, Header: nats.Header{}}
	msg.Header.Set("Content-Type", "application/cloudevents+json")
	options := append([]jetstream.PublishOpt{jetstream.WithRetryAttempts(0)}, more...)
	return conn.Do(ctx, "publish to the work queue", func(ctx context.Context) error {
		_, err := conn.JetStream.PublishMsg(ctx, msg, options...)
		return err
	})
}

// Consumer configures a consumer of the work queue. It expires once nobody uses it.
func Consumer(name, filter string) jetstream.ConsumerConfig {
	return jetstream.ConsumerConfig{
		Durable:           name,
		FilterSubject:     filter,
		AckWait:           AckWait,
		MaxAckPending:     -1,
		InactiveThreshold: 2 * time.Minute,
	}
}

// RoleConsumer configures the consumer that a pool's workers share for a role.
func RoleConsumer(pool string, role events.Role) jetstream.ConsumerConfig {
	return Consumer(pool+"_"+string(role), events.WorkFilter(pool, role))
}
