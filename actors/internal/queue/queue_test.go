package queue_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/actors/internal/queue"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/dev/testkit"
)

type held struct {
	msg  jetstream.Msg
	free func()
}

func connect(t *testing.T) *broker.Conn {
	conn := testkit.Must(broker.Connect(t.Context(), broker.Options{DataDir: t.TempDir()}))
	t.Cleanup(conn.Close)
	return conn
}

// take starts a taker for each role, on one set of slots.
func take(t *testing.T, conn *broker.Conn, slots int, roles ...events.Role) <-chan held {
	taken := make(chan held, 100)
	shared := queue.NewSlots(slots, len(roles))
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for _, role := range roles {
		taker := queue.Taker{
			Conn:     conn,
			Logger:   slog.New(slog.DiscardHandler),
			Stream:   events.WorkStream,
			Consumer: queue.RoleConsumer("pool", role),
			Slots:    shared,
			Take:     func(msg jetstream.Msg, free func()) { taken <- held{msg, free} },
		}
		running.Go(func() { taker.Run(t.Context()) })
	}
	return taken
}

func send(ctx context.Context, conn *broker.Conn, role events.Role) {
	e := events.Event{Session: "s", Source: events.Orchestrator, Data: &events.WorkOffered{}}
	testkit.Must(0, queue.Send(ctx, conn, events.WorkSubject("pool", role, "s", "step_1", 1), e))
}

func TestAMessageIsACloudEvent(t *testing.T) {
	conn := connect(t)
	send(t.Context(), conn, events.Thinker)
	msg := (<-take(t, conn, 1, events.Thinker)).msg
	var e events.Event
	if err := e.UnmarshalJSON(msg.Data()); err != nil || e.ID == "" || e.Time.IsZero() {
		t.Errorf("%v: %s", err, msg.Data())
	}
	if got := msg.Headers().Get("Content-Type"); got != "application/cloudevents+json" {
		t.Errorf("its content type is %q", got)
	}
}

func TestTakersLeaveWhatTheyHaveNoSlotForToAPeer(t *testing.T) {
	conn := connect(t)
	for _, role := range events.Roles() {
		send(t.Context(), conn, role)
	}
	busy := take(t, conn, 2, events.Roles()...)
	<-busy
	<-busy
	idle := take(t, conn, 16, events.Roles()...)
	for range len(events.Roles()) - 2 {
		select {
		case <-idle:
		case <-busy:
			t.Fatal("a third message was taken with two slots")
		}
	}
}

func TestOneSlotServesEveryRole(t *testing.T) {
	conn := connect(t)
	taken := take(t, conn, 1, events.Roles()...)
	for _, role := range events.Roles() {
		send(t.Context(), conn, role)
		got := <-taken
		if want := events.WorkSubject("pool", role, "s", "step_1", 1); got.msg.Subject() != want {
			t.Errorf("got %s, not %s", got.msg.Subject(), want)
		}
		testkit.Must(0, got.msg.Ack())
		got.free()
	}
}

func TestTakingGoesOnWithANewServer(t *testing.T) {
	conn := connect(t)
	taken := take(t, conn, 4, events.Thinker)
	send(t.Context(), conn, events.Thinker)
	(<-taken).free()
	conn.Suspend(func() {}) // The work queue and its consumers are in memory, so they are lost here.
	send(t.Context(), conn, events.Thinker)
	if metadata := testkit.Must((<-taken).msg.Metadata()); metadata.Sequence.Stream != 1 {
		t.Errorf("the message is number %d of the old queue", metadata.Sequence.Stream)
	}
}
