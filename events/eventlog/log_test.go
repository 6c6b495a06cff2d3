package eventlog_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/dev/testkit"
)

type store struct {
	*eventlog.Log
	conn *broker.Conn
}

func (s store) read(ctx context.Context, session string, after eventlog.Cursor) (records []eventlog.Record, _ error) {
	for record, err := range s.Events(ctx, session, after) {
		if err != nil {
			return records, err
		}
		records = append(records, record)
	}
	return records, nil
}

// batchSize is more than one read brings back.
const batchSize = 600

func open(t *testing.T, dir string) store {
	conn := testkit.Must(broker.Connect(t.Context(), broker.Options{DataDir: dir}))
	t.Cleanup(conn.Close)
	return store{eventlog.New(conn), conn}
}

func event(session string, sequence int) events.Event {
	return events.Event{
		ID: fmt.Sprintf("%s-%d-id", session, sequence), Session: session, Sequence: sequence,
		Source: events.User, Data: &events.RunCancelled{},
	}
}

func fill(t *testing.T, log store, session string, n int) (position uint64) {
	for i := range n {
		position = testkit.Must(log.Append(t.Context(), event(session, i+1), position))
	}
	return position
}

func TestReadGoesPastOneBatch(t *testing.T) {
	log := open(t, t.TempDir())
	fill(t, log, "old", 2)
	fill(t, log, "long", batchSize+10)
	fill(t, log, "new", 2)
	records := testkit.Must(log.read(t.Context(), "long", eventlog.Cursor{}))
	if len(records) != batchSize+10 {
		t.Fatalf("read %d events", len(records))
	}
	afterFifth := eventlog.Cursor{Sequence: 5, Position: records[4].Position}
	if rest := testkit.Must(log.read(t.Context(), "long", afterFifth)); len(rest) != batchSize+5 {
		t.Errorf("read %d events after the fifth", len(rest))
	}
	var recent []string
	for id, err := range log.NewestSessions(t.Context()) {
		recent = append(recent, testkit.Must(id, err))
	}
	if want := []string{"new", "long", "old"}; !slices.Equal(recent, want) {
		t.Errorf("recent: %v, want %v", recent, want)
	}
}

func TestARetriedAppendFindsItsOwnEvent(t *testing.T) {
	log := open(t, t.TempDir())
	fill(t, log, "s", 2)
	if position, err := eventlog.FindOwn(log.Log, t.Context(), event("s", 2), 1); position != 2 || err != nil {
		t.Errorf("its own event: %d, %v", position, err)
	}
	rival := event("s", 2)
	rival.ID = "rival"
	if _, err := eventlog.FindOwn(log.Log, t.Context(), rival, 1); !errors.Is(err, eventlog.ErrConflict) {
		t.Errorf("another's event: %v", err)
	}
}

func TestHolesAreLoud(t *testing.T) {
	log := open(t, t.TempDir())
	testkit.Must(log.Append(t.Context(), event("skips", 4), fill(t, log, "skips", 2)))
	fill(t, log, "junk", 1)
	testkit.Must(log.conn.JetStream.Publish(t.Context(), events.LogSubject("junk"), []byte("hello")))
	for session, want := range map[string]string{
		"skips": "position 3, in session skips: event 3 should come next",
		"junk":  "position 5, in session junk: not a CloudEvent",
	} {
		_, err := log.read(t.Context(), session, eventlog.Cursor{})
		if damage := new(eventlog.DamageError); !errors.As(err, &damage) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %s", session, err, want)
		}
	}
}

func TestAppendsSurviveTakeovers(t *testing.T) {
	dir := t.TempDir()
	var logs []store
	for range 4 {
		logs = append(logs, open(t, dir))
	}
	// Each writer leaves when it is done, and the first, which owns the directory, has least to do.
	var writers sync.WaitGroup
	for i, log := range logs {
		writers.Go(func() {
			fill(t, log, fmt.Sprint("s", i), 10+40*i)
			log.conn.Close()
		})
	}
	writers.Wait()
	log := open(t, dir)
	for i := range logs {
		records, err := log.read(t.Context(), fmt.Sprint("s", i), eventlog.Cursor{})
		if err != nil || len(records) != 10+40*i {
			t.Errorf("writer %d: %d events, %v", i, len(records), err)
		}
	}
}

func TestADurableSubscriberGoesOnWhereItStopped(t *testing.T) {
	dir := t.TempDir()
	var seen []uint64
	for round := range 3 {
		log := open(t, dir)
		fill(t, log, fmt.Sprint("s", round), 4)
		for record, err := range log.Follow(t.Context(), eventlog.Subscription{Durable: "d"}) {
			seen = append(seen, testkit.Must(record, err).Position)
			if record.Position == uint64(4*round+3) {
				break // so this one counts as not handled
			}
		}
		log.conn.Close()
	}
	if want := []uint64{1, 2, 3, 3, 4, 5, 6, 7, 7, 8, 9, 10, 11}; !slices.Equal(seen, want) {
		t.Errorf("got %v", seen)
	}
}
