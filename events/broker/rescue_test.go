package broker_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/dev/testkit"
)

// reopened fills a store, and returns a client of a new server on it. A server that has written a block
// keeps it in memory, but one that has only read it drops it at the next garbage collection.
func reopened(t *testing.T, dir string) (*broker.Conn, []eventlog.Record) {
	writer := connect(t, broker.Options{DataDir: dir})
	stored := fill(t, writer, 10, 0)
	writer.Close()
	connect(t, broker.Options{DataDir: dir})
	return connect(t, broker.Options{DataDir: dir}), stored
}

// reload makes the server load its block from the disk, and returns how many events it can then read.
func reload(t *testing.T, conn *broker.Conn) (read int) {
	runtime.GC()
	for _, err := range eventlog.New(conn).After(t.Context(), "", 0) {
		if err == nil {
			read++
		}
	}
	return read
}

func TestARunningServerThatLoadsABadLengthLosesOneEvent(t *testing.T) {
	dir := t.TempDir()
	other, before := reopened(t, dir)
	block := testkit.Must(os.ReadFile(firstBlock(dir)))
	const subjectOffset = 22
	second := bytes.Index(block, []byte("ponder.log.kept")) - subjectOffset
	block[second+2] ^= 1 // The record now claims to be longer than the block.
	testkit.Must(0, os.WriteFile(firstBlock(dir), block, 0o600))
	read := reload(t, other)
	testkit.Must(other.CheckStore(t.Context()))
	lost := testkit.Must(eventlog.New(other).Losses(t.Context()))
	if read < len(before)-1 || len(lost) != 1 || lost[0].From != 2 || lost[0].To != 2 {
		t.Errorf("read %d of %d events, and lost %v", read, len(before), lost)
	}
}

func TestARunningServerThatCutsABlockSilentlyLosesNothingMore(t *testing.T) {
	const subjectOffset, positionOffset = 22, 4
	for name, test := range map[string]struct {
		damage func(block []byte, second int) []byte
		lost   int
	}{
		"a flipped position": {func(block []byte, second int) []byte {
			block[second+positionOffset+1] ^= 1
			return block
		}, 1},
		"a cut between records": {func(block []byte, second int) []byte { return block[:second] }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			other, before := reopened(t, dir)
			block := testkit.Must(os.ReadFile(firstBlock(dir)))
			second := bytes.Index(block, []byte("ponder.log.kept")) - subjectOffset
			testkit.Must(0, os.WriteFile(firstBlock(dir), test.damage(block, second), 0o600))
			reload(t, other)

			log := eventlog.New(other)
			added := events.Event{ID: "added", Session: "new", Sequence: 1, Source: events.User, Time: time.Now()}
			added.Data = &events.RunCancelled{}
			position := testkit.Must(log.Append(t.Context(), added, 0))
			testkit.Must(other.CheckStore(t.Context()))
			lost := testkit.Must(log.Losses(t.Context()))
			// The flipped event is restored too if the server cut the block before the owner found the damage.
			onlyThoseHit := len(lost) == 0 || len(lost) == test.lost && lost[0].From == 2 && lost[0].To == 2
			if position <= uint64(len(before)) || !onlyThoseHit || other.Loss() != nil {
				t.Errorf("stored at %d after %d events, and lost %v; %v", position, len(before), lost, other.Loss())
			}
		})
	}
}

func TestALostEndIsNamedEvenIfTheOwnerNeverNotedIt(t *testing.T) {
	dir := t.TempDir()
	conn := connect(t, broker.Options{DataDir: dir})
	before := fill(t, conn, 1, 0)
	conn.Close()
	testkit.Must(0, os.Remove(filepath.Join(dir, "log.length")))
	testkit.Must(0, os.Remove(filepath.Join(filepath.Dir(firstBlock(dir)), "index.db")))
	testkit.Must(0, os.Truncate(firstBlock(dir), 0))
	lost := testkit.Must(eventlog.New(connect(t, broker.Options{DataDir: dir})).Losses(t.Context()))
	if len(lost) != 1 || lost[0].To != uint64(len(before)) {
		t.Errorf("lost %v of %d events", lost, len(before))
	}
}
