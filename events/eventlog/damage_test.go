package eventlog_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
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

// flipLine changes a bit in the journal's nth line. A negative offset counts from the line's end.
func flipLine(dir string, n, offset int) {
	path := filepath.Join(dir, "log.journal")
	lines := bytes.SplitAfter(testkit.Must(os.ReadFile(path)), []byte("\n"))
	line := lines[n-1]
	line[(len(line)+offset)%len(line)] ^= 2
	testkit.Must(0, os.WriteFile(path, bytes.Join(lines, nil), 0o600))
}

// reopen opens a store, and keeps what it says about mending.
func reopen(t *testing.T, dir string) (log store, said *[]string) {
	said = new([]string)
	options := broker.Options{DataDir: dir, Notify: func(text string) { *said = append(*said, text) }}
	conn := testkit.Must(broker.Connect(t.Context(), options))
	t.Cleanup(conn.Close)
	return store{eventlog.New(conn), conn}, said
}

// raw returns the stored bytes of each event that can be read, by position.
func (s store) raw(t *testing.T) map[uint64]string {
	all := map[uint64]string{}
	for record, err := range s.After(t.Context(), "", 0) {
		if err == nil {
			all[record.Position] = string(record.Raw)
		}
	}
	return all
}

// expectMended opens a store of six events twice. It wants the events as they were, and one word about it at most.
func expectMended(t *testing.T, dir, sound string) {
	t.Helper()
	want := open(t, copyOf(t, sound)).raw(t)
	for round := range uint64(2) {
		log, said := reopen(t, dir)
		if got := log.raw(t); round == 0 && !maps.Equal(got, want) {
			t.Errorf("the events are now %v", got)
		}
		log.expect(t, 6+round)
		log.conn.Close()
		if len(*said) > 1-int(round) {
			t.Errorf("start %d said %q", round+1, *said)
		}
	}
}

var recordParts = map[string]int{
	"length": 0, "high length": 2, "position": 4, "high position": 9, "time": 13, "subject length": 20,
	"subject": 24, "session": 34, "header length": 37, "header": 45, "body": -20, "checksum": -1,
}

func TestAFlippedBitInEachCopyCostsOnlyAnEventThatIsHitInBoth(t *testing.T) {
	sound := twoSessions(t)
	for part, offset := range recordParts {
		for victim, session := range map[int]string{1: "aaaa", 3: "aaaa", 6: "bbbb"} {
			t.Run(fmt.Sprint(part, " of event ", victim), func(t *testing.T) {
				t.Parallel()
				dir := copyOf(t, sound)
				flip(storeFile(dir, "1.blk"), victim, offset)
				flipLine(dir, victim%6+1, offset)
				expectMended(t, dir, sound)

				dir = copyOf(t, sound)
				damaged := flip(storeFile(dir, "1.blk"), victim, offset)
				flipLine(dir, victim, max(offset, 5)+100)
				for round := range uint64(2) {
					log := open(t, dir)
					log.expect(t, 6+round, broker.Gap{From: uint64(victim), To: uint64(victim), Session: session})
					log.conn.Close()
					testkit.Must(0, os.Remove(filepath.Join(dir, "log.stamp"))) // A crash leaves none that fits.
				}
				kept := testkit.Must(filepath.Glob(dir + "/damaged/*/msgs/1.blk"))
				if len(kept) != 1 || !bytes.Equal(testkit.Must(os.ReadFile(kept[0])), damaged) {
					t.Errorf("the damaged block was not kept: %v", kept)
				}
			})
		}
	}
}

func TestACopyThatIsCutOrGoneIsMadeAgain(t *testing.T) {
	sound := twoSessions(t)
	block := storeFile("", "1.blk")
	cut := func(name string, share float64) func(string) error {
		size := testkit.Must(os.Stat(filepath.Join(sound, name))).Size()
		return func(dir string) error { return os.Truncate(filepath.Join(dir, name), int64(share*float64(size))) }
	}
	remove := func(name string) func(string) error {
		return func(dir string) error { return os.RemoveAll(filepath.Join(dir, name)) }
	}
	overwrite := func(name string) func(string) error {
		return func(dir string) error {
			return os.WriteFile(filepath.Join(dir, name), bytes.Repeat([]byte("noise "), 500), 0o600)
		}
	}
	for name, faults := range map[string][]func(string) error{
		"half a block":         {cut(block, 0.55)},
		"and no index":         {cut(block, 0.55), remove(storeFile("", "index.db"))},
		"and no length":        {cut(block, 0.55), remove("log.length")},
		"an empty block":       {cut(block, 0)},
		"a block of noise":     {overwrite(block)},
		"no block":             {remove(block)},
		"no store":             {remove("jetstream")},
		"no stream config":     {remove(storeFile("", "../meta.inf"))},
		"a bad stream config":  {overwrite(storeFile("", "../meta.inf"))},
		"a bad index":          {overwrite(storeFile("", "index.db"))},
		"an unfinished record": {cut(block, 1.02)},
		"half a journal":       {cut("log.journal", 0.55)},
		"a journal of noise":   {overwrite("log.journal")},
		"no journal":           {remove("log.journal")},
		"an unfinished line":   {cut("log.journal", 1.02)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := copyOf(t, sound)
			for _, fault := range faults {
				testkit.Must(0, fault(dir))
			}
			expectMended(t, dir, sound)
			// The mended copy is a whole one again, so the other may go now.
			for _, gone := range []string{"log.journal", "jetstream"} {
				testkit.Must(0, remove(gone)(dir))
				log := open(t, dir)
				if events := log.raw(t); len(events) != 8 {
					t.Errorf("without %s there are %d events", gone, len(events))
				}
				log.conn.Close()
			}
		})
	}
}

// A directory of format 2 is one with no journal.
func TestWithOneCopyALossIsNamedAndNoPositionIsUsedAgain(t *testing.T) {
	sound := twoSessions(t)
	size := testkit.Must(os.Stat(storeFile(sound, "1.blk"))).Size()
	for cutTo, loss := range map[int64]broker.Gap{size/2 + 40: {From: 4, To: 6}, 0: {From: 1, To: 6}} {
		dir := copyOf(t, sound)
		testkit.Must(0, os.Remove(filepath.Join(dir, "log.journal")))
		testkit.Must(0, os.Truncate(storeFile(dir, "1.blk"), cutTo))
		for round := range uint64(3) {
			log := open(t, dir)
			log.expect(t, 6+round, loss)
			log.conn.Close()
			testkit.Must(0, os.RemoveAll(filepath.Join(dir, "jetstream"))) // A rebuild keeps the gap.
		}
	}
}

func TestDamageUnderALiveOwnerCostsNothing(t *testing.T) {
	for part, offset := range recordParts {
		if part == "high position" {
			continue // That makes NATS hang, so the program's own tests have it.
		}
		t.Run(part, func(t *testing.T) {
			t.Parallel()
			dir := twoSessions(t)
			owner := open(t, dir)
			flip(storeFile(dir, "1.blk"), 2, offset)
			other := open(t, dir)
			if records, err := other.read(t.Context(), "aaaa", eventlog.Cursor{}); err != nil || len(records) != 3 {
				t.Errorf("read %d events: %v", len(records), err)
			}
			owner.expect(t, 6)
		})
	}
}

func TestADurableSubscriberGoesOnAfterARebuild(t *testing.T) {
	dir := twoSessions(t)
	log := open(t, dir)
	config := jetstream.ConsumerConfig{Durable: "reader"}
	reader := testkit.Must(log.conn.JetStream.CreateConsumer(t.Context(), events.LogStream, config))
	for range 4 {
		testkit.Must(0, testkit.Must(reader.Next()).DoubleAck(t.Context()))
	}
	log.conn.Close()
	testkit.Must(0, os.Remove(storeFile(dir, "1.blk")))
	log, said := reopen(t, dir)
	reader = testkit.Must(log.conn.JetStream.Consumer(t.Context(), events.LogStream, "reader"))
	if next := testkit.Must(testkit.Must(reader.Next()).Metadata()); next.Sequence.Stream != 5 {
		t.Errorf("it goes on at position %d", next.Sequence.Stream)
	}
	if len(*said) != 1 || !strings.Contains((*said)[0], "Nothing was lost") {
		t.Errorf("it said %q", *said)
	}
}

func TestAnEventThatOnlyTheStreamTookReachesTheJournal(t *testing.T) {
	dir := twoSessions(t)
	log := open(t, dir)
	// This is what a writer leaves that is killed between the two copies, or that is of an earlier release.
	body := testkit.Must(event("cccc", 1).MarshalJSON())
	testkit.Must(log.conn.JetStream.Publish(t.Context(), events.LogSubject("cccc"), body))
	fill(t, log, "dddd", 1)
	log.conn.Close()
	testkit.Must(0, os.RemoveAll(filepath.Join(dir, "jetstream")))
	if got := open(t, dir).raw(t); len(got) != 8 || got[7] != string(body) {
		t.Errorf("the events are %v", got)
	}
}

func TestStartUpReadsNoEventAndAReadMendsWhatItMeets(t *testing.T) {
	dir := t.TempDir()
	log := open(t, dir)
	for i := range 5 { // Two of these fill a block.
		e := event(fmt.Sprint("s", i), 1)
		e.Data = &events.SessionOpened{Problem: strings.Repeat("x", 3<<20)}
		testkit.Must(log.Append(t.Context(), e, 0))
	}
	log.conn.Close()
	flip(storeFile(dir, "1.blk"), 1, -20)
	log, said := reopen(t, dir)
	if len(*said) > 0 {
		t.Fatalf("start-up has read the block: %q", *said)
	}
	if records, err := log.read(t.Context(), "s0", eventlog.Cursor{}); err != nil || len(records) != 1 {
		t.Errorf("the damaged session has %d events: %v", len(records), err)
	}
	log.expect(t, 5)
}

func TestNoEventIsAcknowledgedInABlockThatWasDeleted(t *testing.T) {
	dir := t.TempDir()
	log := open(t, dir)
	fill(t, log, "aaaa", 3)
	testkit.Must(0, os.Remove(storeFile(dir, "1.blk"))) // The server still has it open.
	fill(t, log, "bbbb", 3)
	crashed := copyOf(t, dir)
	testkit.Must(0, os.Remove(filepath.Join(crashed, "log.journal")))
	open(t, crashed).expect(t, 6)
}

func TestACopyOnABadSectorIsMadeAgain(t *testing.T) {
	const unreadable = "/proc/self/mem" // A read at its start fails as one from a bad sector does.
	if _, err := os.ReadFile(unreadable); !errors.Is(err, syscall.EIO) {
		t.Skip("needs a file that gives an I/O error:", err)
	}
	sound := twoSessions(t)
	for _, name := range []string{"log.journal", storeFile("", "1.blk")} {
		dir := copyOf(t, sound)
		testkit.Must(0, os.Remove(filepath.Join(dir, name)))
		testkit.Must(0, os.Symlink(unreadable, filepath.Join(dir, name)))
		expectMended(t, dir, sound)
	}
}

func TestAPowerCutAndADamagedRecordCostOnlyThatRecord(t *testing.T) {
	dir := twoSessions(t)
	lines := bytes.SplitAfter(testkit.Must(os.ReadFile(filepath.Join(dir, "log.journal"))), []byte("\n"))
	testkit.Must(0, os.WriteFile(filepath.Join(dir, "log.journal"), bytes.Join(lines[:4], nil), 0o600))
	testkit.Must(0, os.WriteFile(filepath.Join(dir, "log.length"), []byte("4"), 0o600))
	flip(storeFile(dir, "1.blk"), 5, -20)
	open(t, dir).expect(t, 6, broker.Gap{From: 5, To: 5, Session: "bbbb"})
}
