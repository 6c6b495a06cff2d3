package index

import (
	"bytes"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/dev/testkit"
)

type fixture struct {
	*Index
	t    *testing.T
	said *bytes.Buffer // what the index logged
}

func open(t *testing.T, options broker.Options) fixture {
	conn := testkit.Must(broker.Connect(t.Context(), options))
	t.Cleanup(conn.Close)
	said := new(bytes.Buffer)
	return fixture{New(conn, options, slog.New(slog.NewTextHandler(said, nil))), t, said}
}

func (f fixture) add(session string, payloads ...events.Payload) {
	var position uint64
	sequence := 0
	for r := range f.log.After(f.t.Context(), session, 0) {
		position = r.Position
		sequence = r.Sequence
	}
	for _, payload := range payloads {
		sequence++
		e := events.Event{ID: session, Session: session, Sequence: sequence, Source: events.Agent, Data: payload}
		position = testkit.Must(f.log.Append(f.t.Context(), e, position))
	}
}

func concluded(number int, content string) events.Payload {
	thought := events.Thought{ID: events.ThoughtID(number), Type: events.ConclusionThought, Content: content}
	return &events.ThoughtsAdded{Thoughts: []events.Thought{thought}}
}

func (f fixture) expect(search string, want ...string) {
	f.t.Helper()
	if got, err := f.Sessions(f.t.Context(), search); err != nil || !slices.Equal(got, want) {
		f.t.Errorf("%q finds %v, %v; want %v", search, got, err, want)
	}
}

// expectLogged checks what the index has logged since the last call. "" stands for nothing.
func (f fixture) expectLogged(want string) {
	f.t.Helper()
	if got := f.said.String(); !strings.Contains(got, want) || (want == "" && got != "") {
		f.t.Errorf("logged %q, want %q", got, want)
	}
	f.said.Reset()
}

func (f fixture) file() string { return f.path(testkit.Must(f.inspect(f.t.Context()))) }

func TestItCatchesUpAcrossRestarts(t *testing.T) {
	options := broker.Options{DataDir: t.TempDir()}
	f := open(t, options)
	f.expect("pear")
	f.add("a", concluded(1, "Pear"))
	f.add("b", concluded(1, "pears"))
	f.expect("PEAR", "b", "a")
	f.conn.Close()
	f = open(t, options)
	f.add("a", concluded(2, "plum"))
	f.expect("pear", "a", "b")
	f.expect("plum pear", "a")
	f.add("a", &events.ThoughtsPruned{Cuts: []events.Cut{{Thought: "thought_2"}}})
	if found := testkit.Must(f.Recall(t.Context(), ParseWords("plum"), nil, 0)); len(found) != 0 {
		t.Errorf("a pruned conclusion is recalled: %+v", found)
	}
	f.add("broken", concluded(7, "fig"))
	f.expect("quince", "broken")
	f.expectLogged("")
}

func TestADamagedFileIsReplaced(t *testing.T) {
	f := open(t, broker.Options{DataDir: t.TempDir()})
	var want []string
	for i := range 20 {
		want = slices.Insert(want, 0, fmt.Sprint("s", i))
		f.add(want[0], concluded(1, strings.Repeat("pear ", 100)))
	}
	f.expect("pear", want...)
	good := testkit.Must(os.ReadFile(f.file()))
	page := os.Getpagesize()
	damaged := [][]byte{nil, []byte("hello"), good[:2*page], good[:5*page]}
	damaged = append(damaged, bytes.ReplaceAll(good, []byte("pear"), []byte("bear")))
	random := rand.NewChaCha8([32]byte{})
	for at := 0; at < len(bytes.TrimRight(good, "\x00")); at += page {
		zeroed := slices.Clone(good)
		clear(zeroed[at : at+page])
		scrambled := slices.Clone(good)
		testkit.Must(random.Read(scrambled[at+16 : at+page]))
		damaged = append(damaged, zeroed, scrambled)
	}
	for _, content := range damaged {
		testkit.Must(0, os.Remove(f.file()))
		testkit.Must(0, os.WriteFile(f.file(), content, 0o600))
		f.expect("pear", want...)
	}
	testkit.Must(0, os.RemoveAll(f.dir))
	f.expect("pear", want...)
	if strings.Contains(f.said.String(), "cannot be used") {
		t.Error(f.said)
	}
}

func TestTheFileOfAnotherLogIsReplaced(t *testing.T) {
	first := open(t, broker.Options{DataDir: t.TempDir()})
	second := open(t, broker.Options{DataDir: t.TempDir()})
	second.dir = first.dir
	first.add("a", concluded(1, "pear"))
	second.add("b", concluded(1, "pear"))
	for _, f := range []fixture{first, second} {
		f.add("same", concluded(1, "plum"))
	}
	first.expect("pear", "a")
	second.expect("pear", "b")
	second.expectLogged("another log")
}

func TestALogThatWasRestoredAndHasGrownIsAnotherLog(t *testing.T) {
	dir := t.TempDir()
	backup := t.TempDir()
	f := open(t, broker.Options{DataDir: dir})
	f.add("a", concluded(1, "pear"))
	f.conn.Close()
	testkit.Must(0, os.CopyFS(backup, os.DirFS(dir)))
	f = open(t, broker.Options{DataDir: dir})
	f.add("b", concluded(1, "pear"))
	f.expect("pear", "b", "a")
	restored := open(t, broker.Options{DataDir: backup})
	restored.dir = f.dir
	restored.add("c", concluded(1, "pear"))
	restored.expect("pear", "c", "a")
}

func TestASearchReadsTheLogIfItCannotHaveTheFile(t *testing.T) {
	f := open(t, broker.Options{DataDir: t.TempDir()})
	f.add("a", concluded(1, "pear"))
	f.expect("pear", "a")
	f.add("b", concluded(1, "pear"))

	lock := flock.New(filepath.Join(f.dir, lockName))
	testkit.Must(0, lock.Lock())
	f.busyTimeout = time.Millisecond
	f.expect("pear", "b", "a")
	f.expectLogged("cannot be used")
	testkit.Must(0, lock.Close())

	f.busyTimeout = time.Minute
	testkit.Must(0, os.Chmod(f.file(), 0o400))
	testkit.Must(0, os.Chmod(f.dir, 0o500))
	f.expect("pear", "b", "a")
	testkit.Must(0, os.Chmod(f.dir, 0o700))

	f.dir = filepath.Join(f.file(), "under a file") // Not even root can write there.
	f.expect("pear", "b", "a")
	f.expectLogged("cannot be used")
}

func TestSearchesAppendsAndDropsAtOnce(t *testing.T) {
	options := broker.Options{DataDir: t.TempDir()}
	var all sync.WaitGroup
	for i := range 4 {
		f := open(t, options)
		f.busyTimeout = time.Minute
		all.Go(func() {
			for n := range 5 {
				word := fmt.Sprintf("word%d-%d", i, n)
				f.add(fmt.Sprint("s", i), concluded(n+1, word))
				f.expect(word, fmt.Sprint("s", i))
				if n == i {
					testkit.Must(0, f.Drop(t.Context()))
				}
			}
			f.expectLogged("")
		})
	}
	all.Wait()
}

func TestAServersIndexIsInTheCacheAndCanBeDropped(t *testing.T) {
	home := t.TempDir()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, home)
	}
	s := testkit.Must(server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
	}))
	s.Start()
	t.Cleanup(s.WaitForShutdown)
	t.Cleanup(s.Shutdown)
	s.ReadyForConnections(time.Minute)
	f := open(t, broker.Options{URL: s.ClientURL()})
	f.add("a", concluded(1, "pear"))
	testkit.Must(0, f.Rebuild(t.Context()))
	if !strings.HasPrefix(f.file(), home) || !bytes.Contains(testkit.Must(os.ReadFile(f.file())), []byte("pear")) {
		t.Errorf("%s is not the index", f.file())
	}
	testkit.Must(0, f.Drop(t.Context()))
	if left := testkit.Must(os.ReadDir(f.dir)); len(left) != 1 || testkit.Must(left[0].Info()).Size() != 0 {
		t.Errorf("more than the empty lock is left: %v", left)
	}
	f.expect("pear", "a")
}

func TestThisRepositoryComesFirst(t *testing.T) {
	f := open(t, broker.Options{DataDir: t.TempDir()})
	for i, repository := range []events.Repository{
		{Root: "/clone", Remote: "example.com/shop"}, {Root: "/plain"}, {Root: "/shop", Remote: "example.com/blog"},
	} {
		started := &events.RunStarted{
			Run: 1, Protocol: events.Socratic, Socratic: &events.SocraticSettings{}, Repository: &repository,
		}
		started.Thoughts = []string{"thought_1"}
		f.add(fmt.Sprint("s", i), started, concluded(2, "pear"))
	}
	for here, want := range map[events.Repository]string{
		{Root: "/shop", Remote: "example.com/shop"}: "s0",
		{Root: "/plain"}: "s1",
		{Root: "/other"}: "s2",
	} {
		if got := testkit.Must(f.Recall(t.Context(), ParseWords("pear"), &here, 1)); got[0].Session != want {
			t.Errorf("in %v: %+v", here, got)
		}
	}
}
