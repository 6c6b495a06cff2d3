package broker_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/dev/testkit"
)

// fill stores events of the sessions "gone" and "kept" in turn, marks the first as forgotten, and returns the log.
func fill(t *testing.T, conn *broker.Conn, rounds, size int) []eventlog.Record {
	log := eventlog.New(conn)
	last := map[string]uint64{}
	for n := 1; n <= rounds; n++ {
		for _, session := range []string{"gone", "kept"} {
			padding := make([]byte, size/2) // It is random, so that a snapshot cannot compress it away.
			rand.Read(padding)
			opened := &events.SessionOpened{Problem: fmt.Sprintf("%x %s-text-%d", padding, session, n)}
			e := events.Event{
				ID: fmt.Sprint(session, n), Session: session, Sequence: n, Source: events.User, Time: time.Now(),
				Data: opened,
			}
			last[session] = testkit.Must(log.Append(t.Context(), e, last[session]))
		}
	}
	testkit.Must(0, log.MarkForgotten(t.Context(), "gone"))
	return records(t, conn)
}

func records(t *testing.T, conn *broker.Conn) (all []eventlog.Record) {
	for record, err := range eventlog.New(conn).After(t.Context(), "", 0) {
		all = append(all, testkit.Must(record, err))
	}
	return all
}

// checkErased wants "gone" erased, every other event as it was, and a log that takes appends and denies deletion.
func checkErased(t *testing.T, conn *broker.Conn, dir string, before []eventlog.Record) {
	t.Helper()
	after := records(t, conn)
	if len(after) != len(before) || conn.Loss() != nil {
		t.Fatalf("%d events became %d; loss: %v", len(before), len(after), conn.Loss())
	}
	for i, record := range after {
		_, erased := record.Data.(*events.SessionForgotten)
		if erased != (before[i].Session == "gone") || !erased && !bytes.Equal(record.Raw, before[i].Raw) {
			t.Errorf("position %d holds %.300s", record.Position, record.Raw)
		}
	}
	if files := testkit.FilesWith(dir, "gone-text"); len(files) > 0 || testkit.FilesWith(dir, "kept-text") == nil {
		t.Errorf("the text is in %v, or the other session's is nowhere", files)
	}
	stream := testkit.Must(conn.JetStream.Stream(t.Context(), events.LogStream))
	if stream.DeleteMsg(t.Context(), 2) == nil || stream.Purge(t.Context()) == nil {
		t.Error("the log allows deletion")
	}
	e := events.Event{ID: "1", Session: "new", Sequence: 1, Source: events.User, Data: &events.SessionOpened{}}
	if position := testkit.Must(eventlog.New(conn).Append(t.Context(), e, 0)); position != uint64(len(before)+1) {
		t.Errorf("the next event is at position %d", position)
	}
}

func connect(t *testing.T, options broker.Options) *broker.Conn {
	conn := testkit.Must(broker.Connect(t.Context(), options))
	t.Cleanup(conn.Close)
	return conn
}

func firstBlock(dir string) string {
	return filepath.Join(dir, "jetstream", "$G", "streams", events.LogStream, "msgs", "1.blk")
}

func setAside(dir, name string, content []byte) (path string) {
	path = filepath.Join(dir, "damaged", name)
	testkit.Must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	testkit.Must(0, os.WriteFile(path, content, 0o600))
	return path
}

func TestTheNextOwnerFinishesAnErasureThatCrashedAtAnyStep(t *testing.T) {
	dir := t.TempDir()
	owner := connect(t, broker.Options{DataDir: dir})
	before := fill(t, owner, 18, 250_000) // This is more than one block.
	setAside(dir, "1.blk", testkit.Must(os.ReadFile(firstBlock(dir)))[:1<<20])
	// No server runs during a step, so a copy of the directory is what a kill would leave.
	crashes := t.TempDir()
	steps := 0
	broker.OnEraseStep(t, func() {
		steps++
		crashed := filepath.Join(crashes, fmt.Sprint(steps))
		err := os.CopyFS(crashed, os.DirFS(dir))
		for errors.Is(err, os.ErrNotExist) { // A waiting client has just removed the file with which it tests for room.
			testkit.Must(0, os.RemoveAll(crashed))
			err = os.CopyFS(crashed, os.DirFS(dir))
		}
		testkit.Must(0, err)
	})
	other := connect(t, broker.Options{DataDir: dir})
	testkit.Must(0, other.Erase(t.Context(), []string{"gone"}))
	checkErased(t, owner, dir, before)
	broker.OnEraseStep(t, func() {})
	if steps != 6 {
		t.Errorf("%d steps, want two for the journal, three for the stream, and the last", steps)
	}
	for _, crashed := range testkit.Must(filepath.Glob(crashes + "/*")) {
		// Whichever copy is lost after the crash, the other does not bring the text back.
		for _, lost := range []string{"nothing", "log.journal", "jetstream"} {
			again := t.TempDir()
			testkit.Must(0, os.CopyFS(again, os.DirFS(crashed)))
			if _, err := os.Stat(firstBlock(again)); err != nil && lost == "log.journal" {
				continue // Between two renames, the journal is the only copy in use.
			}
			testkit.Must(0, os.RemoveAll(filepath.Join(again, lost)))
			conn := connect(t, broker.Options{DataDir: again})
			checkErased(t, conn, again, before)
			conn.Close()
			testkit.Must(0, os.RemoveAll(again))
		}
	}
}

func TestErasingReachesTheFilesThatWereSetAside(t *testing.T) {
	dir := t.TempDir()
	conn := connect(t, broker.Options{DataDir: dir})
	before := fill(t, conn, 3, 0)
	block := testkit.Must(os.ReadFile(firstBlock(dir)))
	setAside(dir, "stream/msgs/1.blk", block)
	setAside(dir, "1.blk.tail", block[bytes.Index(block, []byte("gone-text-3")):]) // This text has no subject.
	lines := setAside(dir, "rest.jsonl", fmt.Appendf(nil, "%s\n%s\n", before[0].Raw, before[1].Raw))
	testkit.Must(0, conn.Erase(t.Context(), []string{"gone"}))
	checkErased(t, conn, dir, before)
	if got := string(testkit.Must(os.ReadFile(lines))); got != string(before[1].Raw)+"\n" {
		t.Errorf("the export became %s", got)
	}
}

func TestAnOldCopyDoesNotUndoAnErasure(t *testing.T) {
	for _, name := range []string{"log.journal", firstBlock("")} {
		dir := t.TempDir()
		conn := connect(t, broker.Options{DataDir: dir})
		before := fill(t, conn, 3, 0)
		old := testkit.Must(os.ReadFile(filepath.Join(dir, name)))
		testkit.Must(0, conn.Erase(t.Context(), []string{"gone"}))
		conn.Close()
		testkit.Must(0, os.WriteFile(filepath.Join(dir, name), old, 0o600))
		checkErased(t, connect(t, broker.Options{DataDir: dir}), dir, before)
	}
}

func TestErasingInADamagedStreamLosesNothingElse(t *testing.T) {
	dir := t.TempDir()
	conn := connect(t, broker.Options{DataDir: dir})
	before := fill(t, conn, 3, 0)
	block := testkit.Must(os.ReadFile(firstBlock(dir)))
	block[bytes.Index(block, []byte("kept-text-1"))] ^= 1
	testkit.Must(0, os.WriteFile(firstBlock(dir), block, 0o600))
	testkit.Must(0, conn.Erase(t.Context(), []string{"gone"}))
	checkErased(t, conn, dir, before)
}

func TestErasingRemovesTheCopyThatAKilledReaderLeft(t *testing.T) {
	dir := t.TempDir()
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	conn := connect(t, broker.Options{DataDir: dir})
	fill(t, conn, 3, 0)
	testkit.Must(0, os.CopyFS(filepath.Join(temporary, "ponder-copy-1"), os.DirFS(dir)))
	testkit.Must(0, conn.Erase(t.Context(), []string{"gone"}))
	if files := testkit.FilesWith(temporary, "gone-text"); len(files) > 0 {
		t.Errorf("the text is in %v", files)
	}
}

func outsideServer(t *testing.T) (url, dir string) {
	dir = t.TempDir()
	s := testkit.Must(server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: dir, SyncAlways: true,
	}))
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	return s.ClientURL(), dir
}

func TestAnOperatorFinishesAnErasureThatCrashedAtAnyStep(t *testing.T) {
	for crashAt, finished := 1, false; !finished; crashAt++ {
		url, dir := outsideServer(t)
		node := connect(t, broker.Options{URL: url})
		before := fill(t, node, 3, 0)
		durable := jetstream.ConsumerConfig{Durable: "reader"}
		reader := testkit.Must(node.JetStream.CreateConsumer(t.Context(), events.LogStream, durable))
		testkit.Must(0, testkit.Must(reader.Next()).DoubleAck(t.Context()))

		operator := connect(t, broker.Options{URL: url, Operator: true})
		steps := 0
		broker.OnEraseStep(t, func() {
			if steps++; steps == crashAt {
				runtime.Goexit()
			}
		})
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			finished = operator.Erase(t.Context(), []string{"gone"}) == nil
		}()
		<-ended
		operator.Close()
		if !finished && steps < crashAt {
			t.Fatalf("it failed after %d steps with no crash", steps)
		}
		// A node that starts now must not make an empty log.
		impatient := broker.Options{URL: url, ReconnectTimeout: time.Second}
		if late, err := broker.Connect(t.Context(), impatient); err == nil {
			late.Close()
		} else if !strings.Contains(err.Error(), "ponder forget") {
			t.Errorf("after step %d a node says: %v", crashAt, err)
		}
		if !finished {
			again := connect(t, broker.Options{URL: url, Operator: true})
			testkit.Must(0, again.Erase(t.Context(), []string{"gone"}))
		}
		checkErased(t, node, dir, before)
		if next := testkit.Must(reader.Next()); !bytes.Equal(next.Data(), before[1].Raw) {
			t.Errorf("after step %d the consumer goes on with %s", crashAt, next.Data())
		}
	}
}

func TestAnOperatorErasesInALogThatIsLargerThanOneTransferWindow(t *testing.T) {
	url, dir := outsideServer(t)
	operator := connect(t, broker.Options{URL: url, Operator: true})
	before := fill(t, operator, 40, 250_000)
	testkit.Must(0, operator.Erase(t.Context(), []string{"gone"}))
	checkErased(t, operator, dir, before)
}

func TestOnlyOneOperatorIsConnectedAtATime(t *testing.T) {
	url, _ := outsideServer(t)
	connect(t, broker.Options{URL: url, Operator: true})
	_, err := broker.Connect(t.Context(), broker.Options{URL: url, Operator: true})
	if err == nil || !strings.Contains(err.Error(), "another `ponder forget`") {
		t.Errorf("got %v", err)
	}
}
