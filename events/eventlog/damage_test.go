package eventlog_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/events/internal/blocks"
	"github.com/ponder/ponder/internal/dev/testkit"
)

func storeFile(dir, name string) string {
	return filepath.Join(dir, "jetstream", "$G", "streams", events.LogStream, "msgs", name)
}

// twoSessions returns a closed store with session a at positions 1 to 3, and session b at 4 to 6.
func twoSessions(t *testing.T) string {
	dir := t.TempDir()
	log := open(t, dir)
	fill(t, log, "aaaa", 3)
	fill(t, log, "bbbb", 3)
	log.conn.Close()
	return dir
}

func copyOf(t *testing.T, dir string) string {
	to := t.TempDir()
	testkit.Must(0, os.CopyFS(to, os.DirFS(dir)))
	return to
}

// flip changes a bit in a block's nth record, and returns the block. A negative offset counts from the record's end.
// Like a fault of the disk, it leaves the file's time as it was.
func flip(path string, n, offset int) []byte {
	info := testkit.Must(os.Stat(path))
	data := testkit.Must(os.ReadFile(path))
	start, end := 0, 0
	for range n {
		start = end
		end += int(binary.LittleEndian.Uint32(data[start:]) &^ (1 << 31))
	}
	if offset < 0 {
		start = end
	}
	data[start+offset] ^= 2
	file := testkit.Must(os.OpenFile(path, os.O_WRONLY, 0))
	testkit.Must(file.WriteAt(data[start+offset:][:1], int64(start+offset)))
	testkit.Must(0, file.Close())
	testkit.Must(0, os.Chtimes(path, info.ModTime(), info.ModTime()))
	return data
}

// expect checks the log's losses, that every other position up to length can be read, and that the next is new.
func (s store) expect(t *testing.T, length uint64, losses ...broker.Gap) {
	t.Helper()
	if got := testkit.Must(s.Losses(t.Context())); !slices.Equal(got, losses) {
		t.Fatalf("lost %+v, want %+v", got, losses)
	}
	positions := testkit.Must(s.Gaps(t.Context()))
	for record, err := range s.After(t.Context(), "", 0) {
		if err == nil {
			positions = append(positions, record.Position)
		}
	}
	if len(positions) != int(length) {
		t.Errorf("only these positions are readable or lost: %v", positions)
	}
	if next := fill(t, s, fmt.Sprint("after", length), 1); next != length+1 {
		t.Errorf("the next event is at position %d, want %d", next, length+1)
	}
}

func TestAFlippedBitCostsOneEventWhereverItIs(t *testing.T) {
	sound := twoSessions(t)
	offsets := map[string]int{
		"length": 0, "high length": 2, "position": 4, "high position": 9, "time": 13, "subject length": 20,
		"subject": 24, "session": 34, "header length": 37, "header": 45, "body": -20, "checksum": -1,
	}
	for part, offset := range offsets {
		for victim, session := range map[uint64]string{1: "aaaa", 3: "aaaa", 6: "bbbb"} {
			t.Run(fmt.Sprint(part, " of event ", victim), func(t *testing.T) {
				t.Parallel()
				dir := copyOf(t, sound)
				damaged := flip(storeFile(dir, "1.blk"), int(victim), offset)
				for round := range uint64(2) {
					log := open(t, dir)
					log.expect(t, 6+round, broker.Gap{From: victim, To: victim, Session: session})
					log.conn.Close()
					testkit.Must(0, os.Remove(storeFile(dir, "index.db"))) // as after a crash
				}
				kept := testkit.Must(filepath.Glob(dir + "/damaged/*"))
				if len(kept) != 1 || !bytes.Equal(testkit.Must(os.ReadFile(kept[0])), damaged) {
					t.Errorf("the damaged block was not kept: %v", kept)
				}
			})
		}
	}
}

func TestLostFilesAreCountedAndNoPositionIsUsedAgain(t *testing.T) {
	sound := twoSessions(t)
	size := testkit.Must(os.Stat(storeFile(sound, "1.blk"))).Size()
	for name, c := range map[string]struct {
		cutTo  int64
		remove []string
		losses []broker.Gap
	}{
		"half a block":        {cutTo: size/2 + 40, losses: []broker.Gap{{From: 4, To: 6}}},
		"and no index":        {size/2 + 40, []string{storeFile("", "index.db")}, []broker.Gap{{From: 4, To: 6}}},
		"and no length":       {size/2 + 40, []string{"log.length"}, []broker.Gap{{From: 4, To: 6}}},
		"an empty block":      {cutTo: 0, losses: []broker.Gap{{From: 1, To: 6}}},
		"no block":            {size, []string{storeFile("", "1.blk")}, []broker.Gap{{From: 1, To: 6}}},
		"no store":            {size, []string{"jetstream"}, []broker.Gap{{From: 1, To: 6}}},
		"no stream config":    {cutTo: size, remove: []string{storeFile("", "../meta.inf")}},
		"an unfinished write": {cutTo: size + 50},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := copyOf(t, sound)
			testkit.Must(0, os.Truncate(storeFile(dir, "1.blk"), c.cutTo))
			for _, name := range c.remove {
				testkit.Must(0, os.RemoveAll(filepath.Join(dir, name)))
			}
			for round := range uint64(2) {
				log := open(t, dir)
				log.expect(t, 6+round, c.losses...)
				log.conn.Close()
			}
		})
	}
}

func TestDamageUnderALiveOwnerIsSalvaged(t *testing.T) {
	for _, asked := range []bool{true, false} {
		t.Run(fmt.Sprint("asked ", asked), func(t *testing.T) {
			t.Parallel()
			dir := twoSessions(t)
			owner := open(t, dir)
			link := owner.conn.Link()
			flip(storeFile(dir, "1.blk"), 2, 0)
			if asked {
				testkit.Must(owner.conn.CheckStore(t.Context()))
			}
			<-link.Done()
			owner.expect(t, 6, broker.Gap{From: 2, To: 2, Session: "aaaa"})
		})
	}
}

func TestStartUpReadsAFullBlockOnlyIfNATSMightCutIt(t *testing.T) {
	dir := t.TempDir()
	log := open(t, dir)
	for i := range 5 { // Two of these fill a block.
		e := event(fmt.Sprint("s", i), 1)
		e.Data = &events.SessionOpened{Problem: strings.Repeat("x", 3<<20)}
		testkit.Must(log.Append(t.Context(), e, 0))
	}
	log.conn.Close()
	store := blocks.Store(dir)
	if !store.LooksSound(5) {
		t.Fatal("a sound store is read in full")
	}
	flip(storeFile(dir, "1.blk"), 1, -20)
	if !store.LooksSound(5) {
		t.Error("a block that has not been written to was read again")
	}
	// Without one of its blocks, NATS reads all the others.
	testkit.Must(0, os.Remove(storeFile(dir, "2.blk")))
	log = open(t, dir)
	log.expect(t, 5, broker.Gap{From: 1, To: 1, Session: "s0"}, broker.Gap{From: 3, To: 4})
	if records, err := log.read(t.Context(), "s1", eventlog.Cursor{}); err != nil || len(records) != 1 {
		t.Errorf("the damaged event's neighbour: %d events, %v", len(records), err)
	}
}
