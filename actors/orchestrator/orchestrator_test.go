package orchestrator_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/internal/queue"
	"github.com/ponder/ponder/actors/orchestrator"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/socratic"
	"github.com/ponder/ponder/actors/think"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/projections"
)

// A node is an orchestrator whose timers fire every few milliseconds.
type node struct {
	*orchestrator.Orchestrator
	t    *testing.T
	conn *broker.Conn
}

func newNode(t *testing.T, dir string) node {
	conn := testkit.Must(broker.Connect(t.Context(), broker.Options{DataDir: dir}))
	t.Cleanup(conn.Close)
	o := orchestrator.New(conn, orchestrator.Options{})
	o.Hurry(20 * time.Millisecond)
	t.Cleanup(o.Close)
	return node{o, t, conn}
}

func socraticStart() rules.Start {
	started := events.RunStarted{Protocol: events.Socratic, Input: "Why?", Socratic: new(socratic.Defaults())}
	started.Pool = "pool"
	return rules.Start{RunStarted: started}
}

func (n node) length(position uint64) (length int) {
	testkit.Must(0, n.View(n.t.Context(), "s", position, func(s *projections.Session) { length = len(s.Events) }))
	return length
}

// until waits for something that sends no event. If it never comes, the test times out.
func until(holds func() bool) {
	for !holds() {
		time.Sleep(time.Millisecond)
	}
}

func TestASessionOutlivesItsActor(t *testing.T) {
	n := newNode(t, t.TempDir())
	testkit.Must(0, n.Execute(t.Context(), "s", socraticStart(), nil))
	until(func() bool { return n.LiveActors() == 0 })
	if length := n.length(0); length != 2 {
		t.Errorf("a view that asked for no position has %d events", length)
	}
}

func TestAPanicRestartsTheActorAndLosesNothing(t *testing.T) {
	n := newNode(t, t.TempDir())
	testkit.Must(0, n.Execute(t.Context(), "s", socraticStart(), nil))
	for range 12 { // Proto.Actor's own supervisor would give up after ten.
		err := n.View(t.Context(), "s", 0, func(s *projections.Session) {
			s.Events = nil
			panic("a bug")
		})
		if err == nil || !strings.Contains(err.Error(), "nothing stored is lost") {
			t.Fatal(err)
		}
	}
	testkit.Must(0, n.Execute(t.Context(), "s", rules.Cancel{}, nil))
	if length := n.length(0); length != 3 {
		t.Errorf("the session has %d events", length)
	}
}

func TestNothingIsAppendedUnlessItDecodesAndFolds(t *testing.T) {
	n := newNode(t, t.TempDir())
	undecodable := socraticStart()
	undecodable.Socratic.Threshold = events.ScoreOf(80)
	unfoldable := rules.Start{RunStarted: events.RunStarted{Protocol: events.Think, Input: "Do it"}}
	unfoldable.Think = new(think.Defaults())
	unfoldable.Think.Verifies = 7
	stray := events.Event{ID: "e", Session: "s", Sequence: 1, Source: events.User, Data: &events.RunCancelled{}}
	_, restored := n.Restore(t.Context(), eventlog.Record{Event: stray, Raw: testkit.Must(stray.MarshalJSON())}, 0)
	for name, err := range map[string]error{
		"a threshold of 80":         n.Execute(t.Context(), "s", undecodable, nil),
		"a run that does not exist": n.Execute(t.Context(), "s", unfoldable, nil),
		"an event with no run":      restored,
		"a fork of nothing":         n.Fork(t.Context(), stray, "child"),
	} {
		if !errors.Is(err, actors.ErrInvalid) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if head := testkit.Must(eventlog.New(n.conn).Head(t.Context())); head != 0 {
		t.Errorf("the log has %d events", head)
	}
	testkit.Must(0, n.Execute(t.Context(), "s", socraticStart(), nil))
}

func TestTheLoserOfARaceDecidesAgain(t *testing.T) {
	dir := t.TempDir()
	first := newNode(t, dir)
	second := newNode(t, dir)
	testkit.Must(0, first.Execute(t.Context(), "s", socraticStart(), nil))
	other := socraticStart()
	other.Input = "How?"
	if err := second.Execute(t.Context(), "s", other, nil); !errors.Is(err, rules.ErrRunOpen) {
		t.Errorf("a second run in the session: %v", err)
	}
	if length := second.length(0); length != 2 {
		t.Errorf("the loser holds %d events", length)
	}
}

func TestAStepThatIsLostIsOfferedAgain(t *testing.T) {
	n := newNode(t, t.TempDir())
	testkit.Must(0, n.Serve(orchestrator.Pool{Name: "pool", Private: true}))
	testkit.Must(0, n.Execute(t.Context(), "s", socraticStart(), nil))
	config := queue.RoleConsumer("pool", events.Thinker)
	steps := testkit.Must(n.conn.JetStream.CreateConsumer(t.Context(), events.WorkStream, config))
	for range 2 {
		msg := testkit.Must(steps.Next(jetstream.FetchMaxWait(time.Minute)))
		if !strings.HasSuffix(msg.Subject(), ".step_1.1") || testkit.Must(msg.Metadata()).NumDelivered != 1 {
			t.Errorf("%s is no fresh offer of the first step", msg.Subject())
		}
		testkit.Must(0, msg.Ack()) // The step leaves the queue, and no reply comes.
	}
}

func TestADamagedRunIsGivenUp(t *testing.T) {
	n := newNode(t, t.TempDir())
	testkit.Must(0, n.Serve(orchestrator.Pool{Name: "pool"}))
	testkit.Must(0, n.Execute(t.Context(), "s", socraticStart(), nil))
	if n.UnderWay() != 1 {
		t.Fatalf("%d runs are under way", n.UnderWay())
	}
	testkit.Must(n.conn.JetStream.Publish(t.Context(), events.LogSubject("s"), []byte("no event")))
	until(func() bool {
		note, err := n.conn.JetStream.Consumer(t.Context(), events.LogStream, "unfinished_pool")
		return err == nil && note.CachedInfo().AckFloor.Stream == 3 && n.UnderWay() == 0 && n.LiveActors() == 0
	})
}
