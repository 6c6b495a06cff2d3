package bench_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// A child is an MCP server process. It is sent raw JSON lines, so that no client library's cost is measured.
type child struct {
	*exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func launch(b *testing.B, args []string) child {
	s := child{Cmd: exec.Command(args[0], args[1:]...)}
	s.Env = append(s.Environ(), "DISABLE_THOUGHT_LOGGING=true")
	s.in = testkit.Must(s.StdinPipe())
	s.out = bufio.NewReader(testkit.Must(s.StdoutPipe()))
	testkit.Must(0, s.Start())
	s.ask(b, "initialize",
		`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	fmt.Fprintln(s.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return s
}

var requests int

func (s child) ask(b *testing.B, method, params string) {
	requests++
	fmt.Fprintf(s.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", requests, method, params)
	reply := testkit.Must(s.out.ReadString('\n'))
	if !strings.Contains(reply, `"result"`) || strings.Contains(reply, `"isError":true`) {
		b.Fatal(reply)
	}
}

func (s child) stop() {
	_ = s.Process.Kill()
	_ = s.Wait()
}

func BenchmarkMCP(b *testing.B) {
	const peer = "@modelcontextprotocol/server-sequential-thinking"
	dir := install(b, "sequential-thinking-2026.8.31",
		"npm install --silent --ignore-scripts --prefix . "+peer+"@2026.8.31")
	binary := program(b)
	ponder := func(dir string) []string { return []string{binary, "mcp", "--data-dir", dir} }
	node := []string{"node", filepath.Join(dir, "node_modules", peer, "dist/index.js")}
	large := fill(b, 10_000)
	t := tally{}
	for range 3 * rounds {
		ours := handshake(b, ponder(b.TempDir()))
		t.add("handshake-ms", ours)
		t.add("×sooner", handshake(b, node)/ours)
		// The handshake does not open the store, so its size shows only in the first call.
		t.add("first-thought-ms", firstThought(b, ponder(b.TempDir())))
		t.add("first-thought-ms-at-100000-events", firstThought(b, ponder(large)))
	}
	for range rounds {
		ours := launch(b, ponder(b.TempDir()))
		theirs := launch(b, node)
		first := ours.think(b, 1000, ourThought)
		unstored := theirs.think(b, 1000, theirThought)
		t.add("MB", peakMB(b, ours.Process.Pid))
		t.add("peer-MB", peakMB(b, theirs.Process.Pid))
		theirs.stop()
		t.add("thought-ms", first)
		t.add("peer-thought-ms", unstored)
		sync := syncedWrite(b)
		t.add("sync-ms", sync)
		t.add("×sync-and-peer-thought", first/(sync+unstored))
		ours.think(b, 8000, ourThought)
		t.add("×at-10000-thoughts", ours.think(b, 1000, ourThought)/first)
		ours.stop()
	}
	t.report(b)
}

const (
	ourThought   = `{"name":"think","arguments":{"content":"One more thought about the problem."}}`
	theirThought = `{"name":"sequentialthinking","arguments":{"thought":"One more thought about the problem.",` +
		`"nextThoughtNeeded":true,"thoughtNumber":1,"totalThoughts":2}}`
)

// think gives the median milliseconds of a call.
func (s child) think(b *testing.B, times int, call string) float64 {
	return milliseconds(median(times, func() { s.ask(b, "tools/call", call) }))
}

func handshake(b *testing.B, args []string) float64 {
	var s child
	defer func() { s.stop() }()
	return milliseconds(median(1, func() { s = launch(b, args) }))
}

func firstThought(b *testing.B, args []string) float64 {
	s := launch(b, args)
	defer func() { // a kill would leave the store to be recovered
		_ = s.in.Close()
		_ = s.Wait()
	}()
	return s.think(b, 1, ourThought)
}

// syncedWrite is the milliseconds that the disk takes to add a thought's bytes to a file.
func syncedWrite(b *testing.B) float64 {
	file := testkit.Must(os.Create(filepath.Join(b.TempDir(), "synced")))
	defer file.Close()
	return milliseconds(median(500, func() {
		testkit.Must(file.Write(make([]byte, 600)))
		testkit.Must(0, file.Sync())
	}))
}
