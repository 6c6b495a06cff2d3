//go:build unix

package main

import (
	"errors"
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

	"github.com/ponder/ponder/internal/dev/testkit"
)

var storeFaultCount = flag.Int("store-faults", 8, "how many faults TestDataDirectoryFaults injects; 8 is one of each")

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
	{"cut a file", (*faultyStore).cut},
	{"delete a block or the journal", (*faultyStore).deleteCopy},
	{"delete another file", (*faultyStore).deleteFile},
	{"forget", (*faultyStore).forget},
	{"fill the disk", (*faultyStore).fillDisk},
}

// TestDataDirectoryFaults injects faults while three editors store thoughts in one data directory.
// Every acknowledged thought must then be readable, forgotten on request, or named as lost,
// and nothing may be lost unless faults hit both of its copies.
// docs/operating.md says how to run it for longer.
func TestDataDirectoryFaults(t *testing.T) {
	var mu sync.Mutex
	totals := map[string]int{}
	began := time.Now()
	t.Cleanup(func() { t.Logf("seed %d, %s: %v", *faultSeed, time.Since(began).Round(time.Second), totals) })
	for done := 0; done < *storeFaultCount; done += faultsPerStore {
		t.Run(fmt.Sprint("store ", done/faultsPerStore), func(t *testing.T) {
			t.Parallel()
			s := newFaultyStore(t, rand.New(rand.NewPCG(*faultSeed, uint64(done))))
			if done/faultsPerStore%10 == 9 {
				s.grow()
			}
			s.startEditors()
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

	copies    [2]*logCopy
	hitInBoth map[uint64]bool     // the positions at which both copies were damaged at one time
	positions map[string][]uint64 // where each thought has been seen; a write that is tried again may move
	forgotten map[string]bool
}

func newFaultyStore(t *testing.T, random *rand.Rand) *faultyStore {
	s := &faultyStore{
		user:      newUser(t),
		random:    random,
		counts:    map[string]int{},
		hitInBoth: map[uint64]bool{},
		positions: map[string][]uint64{},
		forgotten: map[string]bool{},
	}
	s.copies = [2]*logCopy{
		{name: "stream", path: filepath.Join(s.dir, "jetstream/$G/streams/PONDER_LOG"), read: readBlocks},
		{name: "journal", path: filepath.Join(s.dir, "log.journal"), read: readJournal},
	}
	err := mountDisk(t, s.dir, "160m")
	if s.canFill = err == nil; !s.canFill {
		t.Log("the disk will not be filled:", err)
	}
	t.Cleanup(s.tellStory)
	t.Cleanup(func() { _ = errors.Join(s.copies[0].made.Close(), s.copies[1].made.Close()) })
	return s
}

// grow stores thoughts until the log has three blocks.
func (s *faultyStore) grow() {
	h, _ := s.mcp()
	defer h.Close()
	for stored := 0; stored < 17<<20; stored += 16_000 {
		if stored%160_000 == 0 {
			h.Call("reset", `{}`)
		}
		text := newThought()
		session := h.Call("think", `{"content":"`+text+strings.Repeat(" .", 7_900)+`"}`).Get("session").Str
		s.ledger.add(acknowledged{session, text})
	}
	s.counts["logs of three blocks"]++
}

func (s *faultyStore) startEditors() {
	for i := range s.editors {
		s.editors[i] = startEditor(s.user, &s.ledger)
	}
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

func (s *faultyStore) deleteFile() {
	names := []string{
		"owner.lock", "owner.lock", "owner.json", "nats.token", "log.stamp", "index/search.db", "index/lock",
		"jetstream/$G/streams/PONDER_LOG/msgs/index.db",
	}
	name := names[s.random.IntN(len(names))]
	s.ledger.tell("  %s", name)
	testkit.Must(0, os.RemoveAll(filepath.Join(s.dir, name)))
}

func (s *faultyStore) fillDisk() {
	filler := filepath.Join(s.dir, "filler")
	file := testkit.Must(os.Create(filler))
	for chunk := make([]byte, 1<<20); ; {
		if _, err := file.Write(chunk); err != nil {
			break
		}
	}
	testkit.Must(0, file.Close())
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
