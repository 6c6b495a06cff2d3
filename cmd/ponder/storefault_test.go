//go:build unix

package main

import (
	"bytes"
	endian "encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

var storeFaultCount = flag.Int("store-faults", 7, "how many faults TestDataDirectoryFaults injects; 7 is one of each")

// faultsPerStore is how many faults one data directory takes. The next ones go to a new directory.
const faultsPerStore = 20

// A storeFault is one kind of fault.
type storeFault struct {
	name   string
	inject func(*faultyStore)
}

var storeFaults = []storeFault{
	{"kill", (*faultyStore).kill},
	{"freeze", (*faultyStore).freeze},
	{"flip a bit", (*faultyStore).flip},
	{"cut a block", (*faultyStore).cut},
	{"delete a file", (*faultyStore).deleteFile},
	{"forget", (*faultyStore).forget},
	{"fill the disk", (*faultyStore).fillDisk},
}

// TestDataDirectoryFaults injects faults while three editors store thoughts in one data directory.
// Every acknowledged thought must then be readable, forgotten on request, or named as lost,
// and nothing may be lost that a fault did not hit. docs/operating.md says how to run it for longer.
func TestDataDirectoryFaults(t *testing.T) {
	var mu sync.Mutex
	totals := map[string]int{}
	began := time.Now()
	t.Cleanup(func() { t.Logf("seed %d, %s: %v", *faultSeed, time.Since(began).Round(time.Second), totals) })
	for done := 0; done < *storeFaultCount; done += faultsPerStore {
		t.Run(fmt.Sprint("store ", done/faultsPerStore), func(t *testing.T) {
			t.Parallel()
			s := newFaultyStore(t, rand.New(rand.NewPCG(*faultSeed, uint64(done))))
			s.suffer(min(faultsPerStore, *storeFaultCount-done))
			s.check()
			mu.Lock()
			defer mu.Unlock()
			for name, count := range s.counts {
				totals[name] += count
			}
		})
	}
}

// A faultyStore is a data directory, the editors that write to it, and what has been done to it.
type faultyStore struct {
	user
	random  *rand.Rand
	canFill bool // the directory is on a small disk of its own
	editors [3]*editor
	ledger  ledger
	counts  map[string]int

	hit       map[uint64]bool   // the positions of the records that a fault has changed or removed
	positions map[string]uint64 // the position of each thought that has been seen in a block
	forgotten map[string]bool
}

func newFaultyStore(t *testing.T, random *rand.Rand) *faultyStore {
	s := &faultyStore{
		user:      newUser(t),
		random:    random,
		counts:    map[string]int{},
		hit:       map[uint64]bool{},
		positions: map[string]uint64{},
		forgotten: map[string]bool{},
	}
	err := mountDisk(t, s.dir, "32m")
	if s.canFill = err == nil; !s.canFill {
		t.Log("the disk will not be filled:", err)
	}
	t.Cleanup(s.tellStory)
	for i := range s.editors {
		s.editors[i] = startEditor(s.user, &s.ledger)
	}
	return s
}

// suffer injects some faults, of which the first are one of each kind. After each, writing must go on.
func (s *faultyStore) suffer(count int) {
	kinds := storeFaults
	if !s.canFill {
		kinds = kinds[:len(kinds)-1]
	}
	defer s.closeEditors()
	first := s.random.Perm(len(kinds))
	s.ledger.awaitMore(s.t, 20)
	for i := range count {
		fault := kinds[s.random.IntN(len(kinds))]
		if i < len(first) {
			fault = kinds[first[i]]
		}
		s.ledger.tell("%s", fault.name)
		fault.inject(s)
		s.counts[fault.name]++
		s.counts["faults"]++
		s.ledger.awaitMore(s.t, 1+s.random.IntN(6))
		s.restartEnded()
	}
}

// restartEnded starts an editor again that has ended itself, as an owner does when damage makes its server hang.
func (s *faultyStore) restartEnded() {
	for i, e := range s.editors {
		if e.command.Process.Signal(syscall.SIGCONT) != nil {
			s.counts["owners that ended themselves"]++
			s.restart(i)
		}
	}
}

func (s *faultyStore) closeEditors() {
	for _, e := range s.editors {
		e.close()
	}
}

// target returns the owner two times in three, and otherwise any editor.
func (s *faultyStore) target() int {
	chosen := s.random.IntN(len(s.editors))
	address, _ := os.ReadFile(filepath.Join(s.dir, "owner.json")) // It may have been deleted.
	owner := slices.IndexFunc(s.editors[:], func(e *editor) bool {
		return int64(e.command.Process.Pid) == gjson.GetBytes(address, "pid").Int()
	})
	if s.random.IntN(3) > 0 && owner >= 0 {
		return owner
	}
	return chosen
}

func (s *faultyStore) pause(maxMilliseconds int) {
	time.Sleep(time.Duration(s.random.IntN(maxMilliseconds)) * time.Millisecond)
}

func (s *faultyStore) kill() {
	victim := s.target()
	s.editors[victim].signal(syscall.SIGKILL)
	s.restart(victim)
}

func (s *faultyStore) restart(i int) {
	s.editors[i].close()
	s.editors[i] = startEditor(s.user, &s.ledger)
}

func (s *faultyStore) freeze() {
	e := s.editors[s.target()]
	e.freeze()
	s.pause(300)
	if s.random.IntN(40) == 0 {
		time.Sleep(5 * time.Second) // This is longer than one try of an operation.
	}
	e.signal(syscall.SIGCONT)
}

// A blockRecord is where one event is in a block.
type blockRecord struct {
	block      string
	start, end int64
	position   uint64
}

// records finds the events in the blocks by their subjects, and shares no code with the product's own reader.
func (s *faultyStore) records() (all []blockRecord) {
	const subjectOffset = 22
	for _, block := range testkit.Must(filepath.Glob(s.dir + "/jetstream/*/streams/PONDER_LOG/msgs/*.blk")) {
		data, _ := os.ReadFile(block) // A server may have just removed it.
		for start := 0; start+subjectOffset < len(data); start++ {
			if !bytes.HasPrefix(data[start+subjectOffset:], []byte(events.LogSubject(""))) {
				continue
			}
			end := min(len(data), start+int(endian.LittleEndian.Uint32(data[start:])&^(1<<31)))
			position := endian.LittleEndian.Uint64(data[start+4:])
			if text := string(thoughtText.Find(data[start:end])); text != "" && s.positions[text] == 0 {
				s.positions[text] = position
			}
			all = append(all, blockRecord{block, int64(start), int64(end), position})
		}
	}
	return slices.DeleteFunc(all, func(r blockRecord) bool { return s.hit[r.position] || r.end <= r.start })
}

// damage freezes the editors, so that it knows which records the change hits. Then they go on, or the owner dies.
func (s *faultyStore) damage(change func(records []blockRecord)) {
	victim := s.target()
	for _, e := range s.editors {
		e.freeze()
	}
	if records := s.records(); len(records) > 0 {
		change(records)
	}
	killed := s.random.IntN(2) == 0
	if killed {
		s.ledger.tell("  and kill")
		s.editors[victim].signal(syscall.SIGKILL)
	}
	for _, e := range s.editors {
		e.signal(syscall.SIGCONT)
	}
	if killed {
		s.restart(victim)
	}
}

// flip hits a record's lengths, position or subject one time in four, since those are the hardest to recover from.
func (s *faultyStore) flip() {
	s.damage(func(records []blockRecord) {
		r := records[s.random.IntN(len(records))]
		span := r.end - r.start
		if s.random.IntN(4) == 0 {
			span = min(span, 48)
		}
		offset := r.start + s.random.Int64N(span)
		file := testkit.Must(os.OpenFile(r.block, os.O_RDWR, 0))
		defer file.Close()
		b := []byte{0}
		testkit.Must(file.ReadAt(b, offset))
		b[0] ^= 1 << s.random.IntN(8)
		testkit.Must(file.WriteAt(b, offset))
		s.hit[r.position] = true
		s.ledger.tell("  byte %d of position %d, in %s", offset-r.start, r.position, filepath.Base(r.block))
	})
}

// cut takes up to eight records off the end of a block.
func (s *faultyStore) cut() {
	s.damage(func(records []blockRecord) {
		block := records[s.random.IntN(len(records))].block
		records = slices.DeleteFunc(records, func(r blockRecord) bool { return r.block != block })
		records = records[max(0, len(records)-1-s.random.IntN(8)):]
		first := records[0]
		kept := s.random.Int64N(first.end - first.start)
		testkit.Must(0, os.Truncate(block, first.start+kept))
		for _, r := range records {
			s.hit[r.position] = true
		}
		s.ledger.tell("  %d records from byte %d of position %d", len(records), kept, first.position)
	})
}

func (s *faultyStore) deleteFile() {
	names := []string{
		"owner.lock", "owner.lock", "owner.json", "nats.token", "log.checked", "index/search.db", "index/lock",
		"jetstream/$G/streams/PONDER_LOG/msgs/index.db",
	}
	name := names[s.random.IntN(len(names))]
	s.ledger.tell("  %s", name)
	testkit.Must(0, os.RemoveAll(filepath.Join(s.dir, name)))
}

func (s *faultyStore) fillDisk() {
	filler := filepath.Join(s.dir, "filler")
	if os.WriteFile(filler, make([]byte, 32<<20), 0o600) == nil {
		s.t.Fatal("the disk did not fill")
	}
	s.pause(300)
	testkit.Must(0, os.Remove(filler))
}

// forget forgets a session that the search index has. Half the time the command is killed, and run again.
func (s *faultyStore) forget() {
	thoughts := s.ledger.all()
	session := thoughts[max(0, len(thoughts)-1-s.random.IntN(40))].session
	s.ledger.tell("  %s", session)
	s.run(0, "sessions", "thought")
	if s.random.IntN(2) == 0 {
		killed := s.command("forget", session, "--yes")
		testkit.Must(0, killed.Start())
		s.pause(200)
		killAndWait(killed)
	}
	out, err := s.command("forget", session, "--yes").CombinedOutput()
	if err == nil {
		s.forgotten[session] = true
	} else if !strings.Contains(string(out), "no session is called") { // Cuts may have left nothing of it.
		s.t.Fatalf("forget %s: %v\n%s", session, err, out)
	}
	s.wantErased(session)
}
