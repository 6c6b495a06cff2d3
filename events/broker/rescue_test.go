package broker_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/testkit"
)

func TestARunningServerThatLoadsABadLengthLosesOneEvent(t *testing.T) {
	dir := t.TempDir()
	owner := connect(t, broker.Options{DataDir: dir})
	other := connect(t, broker.Options{DataDir: dir})
	before := fill(t, owner, 10, 0)
	block := testkit.Must(os.ReadFile(firstBlock(dir)))
	const subjectOffset = 22
	second := bytes.Index(block, []byte("ponder.log.kept")) - subjectOffset
	block[second+2] ^= 1 // The record now claims to be longer than the block.
	testkit.Must(0, os.WriteFile(firstBlock(dir), block, 0o600))
	runtime.GC() // The server holds its cache weakly, so it must now load the block again.

	read := 0
	for _, err := range eventlog.New(other).After(t.Context(), "", 0) {
		if err == nil {
			read++
		}
	}
	testkit.Must(other.CheckStore(t.Context()))
	lost := testkit.Must(eventlog.New(other).Losses(t.Context()))
	if read < len(before)-1 || len(lost) != 1 || lost[0].From != 2 || lost[0].To != 2 {
		t.Errorf("read %d of %d events, and lost %v", read, len(before), lost)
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
