//go:build unix

package broker_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats.go"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/dev/testkit"
)

func connectTo(t *testing.T, dir string, timeout time.Duration) *broker.Conn {
	conn := testkit.Must(broker.Connect(t.Context(), broker.Options{DataDir: dir, ReconnectTimeout: timeout}))
	t.Cleanup(conn.Close)
	return conn
}

// writeOne stores a message, and returns its position.
func writeOne(t *testing.T, conn *broker.Conn) (position uint64, err error) {
	message := &nats.Msg{Subject: events.LogSubject("s"), Data: []byte("x")}
	return conn.Write(t.Context(), "write", message, func(ctx context.Context) (uint64, error) {
		ack, err := conn.JetStream.PublishMsg(ctx, message)
		if err != nil {
			return 0, err
		}
		return ack.Sequence, nil
	})
}

func TestDeletingTheOwnersFilesStartsNoSecondServer(t *testing.T) {
	for _, names := range []string{"owner.lock", "owner.json", "nats.token", "owner.lock owner.json nats.token"} {
		dir := t.TempDir()
		owner := connectTo(t, dir, 0)
		for name := range strings.FieldsSeq(names) {
			testkit.Must(0, os.Remove(filepath.Join(dir, name)))
		}
		other := connectTo(t, dir, 0)
		var last uint64
		for _, conn := range []*broker.Conn{owner, other, owner, other} {
			position, err := writeOne(t, conn)
			if err != nil || position <= last {
				t.Fatalf("without %s: position %d after %d: %v", names, position, last, err)
			}
			last = position
		}
	}
}

func TestARemovedDirectoryAcknowledgesNothingUntilItIsBack(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	conns := []*broker.Conn{connectTo(t, dir, 0), connectTo(t, dir, 0)}
	testkit.Must(writeOne(t, conns[0]))
	testkit.Must(0, os.Rename(dir, dir+"-away"))
	for _, conn := range conns {
		if _, err := writeOne(t, conn); err == nil || !strings.Contains(err.Error(), "was removed") {
			t.Errorf("got %v", err)
		}
	}
	testkit.Must(0, os.Rename(dir+"-away", dir))
	// A write that was not acknowledged may have been stored all the same, as after any failure in mid-write.
	if position, err := writeOne(t, conns[1]); err != nil || position < 2 {
		t.Errorf("when it is back: position %d: %v", position, err)
	}
}

// Where a directory cannot be locked, another process makes a new owner.lock if that is missing.
func TestAnOwnerStopsWhenAnotherProcessTakesANewLock(t *testing.T) {
	dir := t.TempDir()
	owner := connectTo(t, dir, time.Second)
	lock := flock.New(filepath.Join(dir, "new"))
	testkit.Must(0, lock.Lock())
	defer lock.Close()
	testkit.Must(0, os.Rename(lock.Path(), filepath.Join(dir, "owner.lock")))
	if _, err := writeOne(t, owner); !errors.Is(err, broker.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestACopyOfALiveDirectoryGetsItsOwnServer(t *testing.T) {
	dir, backup := t.TempDir(), t.TempDir()
	owner := connectTo(t, dir, 0)
	testkit.Must(writeOne(t, owner))
	testkit.Must(0, os.CopyFS(backup, os.DirFS(dir)))
	for _, conn := range []*broker.Conn{connectTo(t, backup, 0), owner} {
		if position, err := writeOne(t, conn); position != 2 {
			t.Errorf("position %d: %v", position, err)
		}
	}
}

func TestAClientThatComesByURLUsesTheJournalAndCannotErase(t *testing.T) {
	dir := t.TempDir()
	connectTo(t, dir, 0)
	address := gjson.GetBytes(testkit.Must(os.ReadFile(filepath.Join(dir, "owner.json"))), "addr").Str
	url := "nats://" + string(testkit.Must(os.ReadFile(filepath.Join(dir, "nats.token")))) + "@" + address
	testkit.Must(writeOne(t, connect(t, broker.Options{URL: url})))
	if journal := testkit.Must(os.ReadFile(filepath.Join(dir, "log.journal"))); len(journal) == 0 {
		t.Error("an event was acknowledged before the journal had it")
	}
	_, err := broker.Connect(t.Context(), broker.Options{URL: url, Operator: true})
	if err == nil || !strings.Contains(err.Error(), "--data-dir") {
		t.Errorf("an operator got %v", err)
	}
}
