package main

import (
	"bufio"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// mcp starts `ponder mcp`, and returns a connected client and the process.
func (u user) mcp(args ...string) (testkit.Host, *exec.Cmd) {
	command := u.command(append([]string{"mcp", "--brief=false"}, args...)...)
	return testkit.Connect(u.t, &mcp.CommandTransport{Command: command}, "", nil), command
}

func TestTheGraphIsBackAfterSIGKILL(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h, command := u.mcp()
	session := h.Call("think", `{"dialectic":{"thesis":"a","antithesis":"b","synthesis":"c"}}`).Get("session").Raw
	h.Call("prune", `{"action":"prune_node","nodeId":"thought_2"}`)
	before := h.Call("graph", `{"action":"visualize"}`)
	testkit.Must(0, command.Process.Kill())

	// This one has a store to recover and logs all it does, and still writes nothing but JSON-RPC to stdout.
	next := u.command("mcp", "--debug")
	stdin := testkit.Must(next.StdinPipe())
	stdout := bufio.NewScanner(testkit.Must(next.StdoutPipe()))
	testkit.Must(0, next.Start())
	var replies []gjson.Result
	for i, request := range []string{
		`"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},` +
			`"clientInfo":{"name":"t","version":"1"}}`,
		`"tools/call","params":{"name":"graph","arguments":{"action":"visualize","session":` + session + `}}`,
		`"tools/call","params":{"name":"think","arguments":{"content":"d"}}`,
	} {
		fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":%d,"method":%s}`+"\n", i+1, request)
		stdout.Scan()
		replies = append(replies, gjson.Parse(stdout.Text()))
		if replies[i].Get("id").Int() != int64(i+1) {
			t.Fatalf("on stdout: %s", stdout.Text())
		}
	}
	stdin.Close()
	if stdout.Scan() || next.Wait() != nil || replies[1].Get("result.content.0.text").Str != before.Raw {
		t.Errorf("%v, then %q\nbefore: %s\nafter: %s", next.ProcessState, stdout.Text(), before.Raw, replies[1].Raw)
	}
}

func TestARunMovesBetweenMCPAndTheCommandLine(t *testing.T) {
	t.Parallel()
	for _, own := range []bool{false, true} {
		u := newUser(t)
		server := u.with("ANTHROPIC_API_KEY=unused") // a key alone does not take the roles from the host
		if own {
			server = u.withModel(testkit.Scoring())
		}
		h, _ := server.mcp()
		started := h.Call("start", `{"protocol":"think","input":"S1a S1b"}`)
		session := h.Play(started, testkit.Scoring()).Get("session").Str
		u.run(3, "answer", session, "question_1", "a") // with no model of its own
		h.Play(h.Call("status", `{}`), testkit.Scoring())
		done := h.Play(h.Call("submit", `{"question":"question_2","text":"mine"}`), testkit.Scoring())
		if channels := done.Get("result.decisions.#.channel").Raw; channels != `["command","mcp"]` {
			t.Errorf("got %s", done.Raw)
		}
	}
}

func TestServersOutliveTheFirstOnesClient(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	hosts := make([]testkit.Host, 3)
	var all sync.WaitGroup
	for i := range hosts {
		all.Go(func() {
			hosts[i], _ = u.mcp()
			hosts[i].Call("think", `{"content":"first"}`)
		})
	}
	u.run(3, "socratic", "Q", "--model", "host")
	all.Wait()
	for left := range hosts { // whichever owns the directory, it leaves before some other
		for _, h := range hosts[left:] {
			if total := h.Call("think", `{"content":"more"}`).Get("total_thoughts").Int(); total != int64(left+2) {
				t.Errorf("%d thoughts after %d left", total, left)
			}
		}
		testkit.Must(0, hosts[left].Close())
	}
	if listed := string(u.run(0, "sessions")); strings.Count(listed, "\n") != 5 {
		t.Error(listed)
	}
}
