package worker

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/actors/internal/queue"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
)

const goodReply = `{"reason":"It is the same failure.","stuck":true}`

// A modelFunc is a scripted model.
type modelFunc func(context.Context, Request) (string, error)

func (modelFunc) Name() string { return "test/scripted" }

func (f modelFunc) Complete(ctx context.Context, r Request) (Completion, error) {
	text, err := f(ctx, r)
	return Completion{Text: text}, err
}

// A bench is a work queue, with the test in the place of the orchestrator.
type bench struct {
	*testing.T
	conn    *broker.Conn
	replies jetstream.Consumer
	calls   atomic.Int32
}

func newBench(t *testing.T) *bench {
	conn, err := broker.Connect(t.Context(), broker.Options{DataDir: t.TempDir()})
	b := &bench{T: t, conn: conn}
	b.must(err)
	t.Cleanup(conn.Close)
	b.replies = b.consumer(queue.Consumer("replies", events.ReplySubject("pool", "*")))
	return b
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) consumer(config jetstream.ConsumerConfig) jetstream.Consumer {
	consumer, err := b.conn.JetStream.CreateOrUpdateConsumer(b.Context(), events.WorkStream, config)
	b.must(err)
	return consumer
}

func (b *bench) start(options Options, timers timers, model modelFunc) *Worker {
	options.Pool = "pool"
	options.Models.Deep = modelFunc(func(ctx context.Context, r Request) (string, error) {
		b.calls.Add(1)
		return model(ctx, r)
	})
	w, err := start(b.conn, options, timers)
	b.must(err)
	b.Cleanup(w.Close)
	return w
}

// offer offers a step whose prompt is its id.
func (b *bench) offer(role events.Role, step string) {
	offer := &events.WorkOffered{Step: step, Attempt: 1, Role: role, Task: events.TaskJudgeStuck, Prompt: step}
	e := events.Event{Session: "s", Source: events.Orchestrator, Data: offer}
	b.must(queue.Send(b.Context(), b.conn, events.WorkSubject("pool", role, "s", step, 1), e))
}

func (b *bench) reply() *events.WorkDone {
	msg, err := b.replies.Next(jetstream.FetchMaxWait(time.Minute))
	b.must(err)
	b.must(msg.Ack())
	var e events.Event
	b.must(e.UnmarshalJSON(msg.Data()))
	return e.Data.(*events.WorkDone)
}

func replying(context.Context, Request) (string, error) { return goodReply, nil }

func TestAPanicInACallFailsThatStepAlone(t *testing.T) {
	b := newBench(t)
	started := make(chan struct{})
	release := make(chan struct{})
	b.start(Options{}, defaultTimers, func(_ context.Context, r Request) (string, error) {
		if r.Turns[0] == "bad" {
			panic("a bug")
		}
		close(started)
		<-release
		return goodReply, nil
	})
	b.offer(events.Questioner, "good")
	<-started
	b.offer(events.Questioner, "bad")
	if done := b.reply(); done.Step != "bad" || done.Failure == nil || done.Failure.Kind != events.FailureAbandoned {
		t.Errorf("%+v", done)
	}
	close(release)
	if done := b.reply(); done.Step != "good" || done.Failure != nil || b.calls.Load() != 2 {
		t.Errorf("after %d calls: %+v", b.calls.Load(), done)
	}
}

// panicOnce is a log handler that panics at the first warning, and so inside whichever actor gives it.
type panicOnce struct {
	slog.Handler
	panicked *atomic.Bool
}

func (panicOnce) Enabled(_ context.Context, level slog.Level) bool { return level == slog.LevelWarn }

func (p panicOnce) Handle(context.Context, slog.Record) error {
	if !p.panicked.Swap(true) {
		panic("a bug")
	}
	return nil
}

func TestARestartedRoleGetsItsStepsBack(t *testing.T) {
	b := newBench(t)
	started := make(chan struct{})
	logger := slog.New(panicOnce{slog.DiscardHandler, new(atomic.Bool)})
	b.start(Options{Logger: logger}, defaultTimers, func(ctx context.Context, _ Request) (string, error) {
		if b.calls.Load() == 1 {
			close(started)
			<-ctx.Done()
		}
		return goodReply, ctx.Err()
	})
	b.offer(events.Questioner, "step_1")
	<-started
	_, err := b.conn.JetStream.Publish(t.Context(), events.WorkSubject("pool", events.Questioner, "s", "x", 1), nil)
	b.must(err)
	if done := b.reply(); done.Failure != nil || b.calls.Load() != 2 {
		t.Errorf("after %d calls: %+v", b.calls.Load(), done)
	}
}

func TestTheFourthDeliveryFailsWithNoCall(t *testing.T) {
	for earlier, wantCalls := range map[int]int32{2: 1, 3: 0} {
		b := newBench(t)
		b.offer(events.Thinker, "step_1")
		steps := b.consumer(queue.RoleConsumer("pool", events.Thinker))
		for range earlier {
			msg, err := steps.Next()
			b.must(err)
			b.must(msg.Nak())
		}
		b.start(Options{}, defaultTimers, replying)
		done := b.reply()
		abandoned := done.Failure != nil && done.Failure.Kind == events.FailureAbandoned
		if b.calls.Load() != wantCalls || abandoned != (wantCalls == 0) {
			t.Errorf("delivery %d made %d calls: %+v", earlier+1, b.calls.Load(), done)
		}
	}
}

func TestAStepOfferedTwiceCostsOneCall(t *testing.T) {
	b := newBench(t)
	b.start(Options{}, defaultTimers, replying)
	for range 2 {
		b.offer(events.Thinker, "step_1")
		if done := b.reply(); string(done.Reply) != goodReply || b.calls.Load() != 1 {
			t.Errorf("after %d calls: %+v", b.calls.Load(), done)
		}
	}
}

func TestAReplyThatNobodyRecordsIsNotKeptForEver(t *testing.T) {
	b := newBench(t)
	short := defaultTimers
	short.keepReply = time.Millisecond
	b.start(Options{}, short, replying)
	for b.calls.Load() < 2 { // If the reply were kept, this would not end.
		b.offer(events.Thinker, "step_1")
		b.reply()
	}
}

func TestACancelledRunAbortsItsCall(t *testing.T) {
	b := newBench(t)
	started := make(chan struct{})
	w := b.start(Options{}, defaultTimers, func(ctx context.Context, _ Request) (string, error) {
		close(started)
		<-ctx.Done()
		return "", ctx.Err()
	})
	b.offer(events.Thinker, "step_1")
	<-started
	cancelled := events.Event{ID: "e", Session: "s", Sequence: 1, Source: events.User, Data: &events.RunCancelled{}}
	_, err := eventlog.New(b.conn).Append(t.Context(), cancelled, 0)
	b.must(err)
	w.Drain(t.Context())
	if info, err := b.replies.Info(t.Context()); err != nil || info.NumPending != 0 {
		t.Errorf("the aborted call sent a reply: %+v, %v", info, err)
	}
}

func TestABusyWorkerLeavesStepsToAnIdleOne(t *testing.T) {
	b := newBench(t)
	for _, role := range events.Roles() {
		b.offer(role, "step_"+string(role))
	}
	started := make(chan struct{}, 1)
	b.start(Options{Calls: 1}, defaultTimers, func(ctx context.Context, _ Request) (string, error) {
		started <- struct{}{}
		<-ctx.Done()
		return "", ctx.Err()
	})
	<-started
	b.start(Options{}, defaultTimers, replying)
	for range len(events.Roles()) - 1 {
		if done := b.reply(); done.Failure != nil {
			t.Errorf("%+v", done)
		}
	}
}

func TestAStepTimesOutAfterItsSecondsAndNoSooner(t *testing.T) {
	for takes, wantFailure := range map[time.Duration]bool{299 * time.Second: false, 301 * time.Second: true} {
		synctest.Test(t, func(t *testing.T) {
			slow := modelFunc(func(ctx context.Context, _ Request) (string, error) {
				select {
				case <-time.After(takes):
					return goodReply, nil
				case <-ctx.Done():
					return "", ctx.Err()
				}
			})
			offer := &events.WorkOffered{Role: events.Thinker, Task: events.TaskJudgeStuck, TimeoutSeconds: 300}
			done := perform(t.Context(), Models{Deep: slow, Standard: slow}, nil, offer)
			timedOut := done.Failure != nil && strings.Contains(done.Failure.Reason, "no reply within 5m0s")
			if timedOut != wantFailure {
				t.Errorf("a reply after %s: %+v", takes, done)
			}
		})
	}
}
