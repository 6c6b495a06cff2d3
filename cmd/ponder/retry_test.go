//go:build unix

package main

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/mcpserver"
	"github.com/ponder/ponder/internal/service"
)

func TestAFrozenOwnerLeavesAnUnknownOutcomeAndARetryIsSafe(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	first, owner := u.mcp()
	first.Call("think", `{"content":"the owner's"}`)

	// This server is in the test's process, so that it can have a short timeout.
	options := broker.Options{DataDir: u.dir, ReconnectTimeout: 2 * time.Second}
	s := testkit.Must(service.Open(t.Context(), service.Config{Broker: options}))
	defer s.Close()
	open := func(context.Context) (*service.Service, error) { return s, nil }
	near, far := mcp.NewInMemoryTransports()
	testkit.Must(mcpserver.New(mcpserver.Options{Service: open}).Connect(t.Context(), far, nil))
	h := testkit.Connect(t, near, "", nil)
	session := h.Call("think", `{"content":"a"}`).Get("session").Str

	signalTo(t, owner, syscall.SIGSTOP)
	testkit.Must(syscall.Wait4(owner.Process.Pid, nil, syscall.WUNTRACED, nil))
	const request = `{"content":"b","request_id":"r"}`
	text, _ := h.Try("think", request)
	signalTo(t, owner, syscall.SIGCONT)
	blame := fmt.Sprintf("process %d owns it", owner.Process.Pid)
	for _, want := range []string{"the outcome is unknown", blame, session, "request_id"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from: %s", want, text)
		}
	}
	restarted, _ := u.mcp()
	for _, host := range []testkit.Host{h, h, restarted} {
		reply := host.Call("think", request)
		if reply.Get("session").Str != session || reply.Get("added.0.id").Str != "thought_2" {
			t.Errorf("the retry got %s", reply.Raw)
		}
	}
	if stored := len(u.events(session)); stored != 2 {
		t.Errorf("the session has %d events, want 2", stored)
	}
}

func TestThinkWithOneRequestIDFromManyProcesses(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const request = `{"dialectic":{"thesis":"가","antithesis":"b"},"tags":[],"request_id":"r"}`
	var calls sync.WaitGroup
	var h testkit.Host
	for range 3 {
		host, _ := u.mcp()
		calls.Go(func() {
			if text, failed := host.Try("think", request); failed {
				t.Error(text)
			}
		})
		h = host
	}
	calls.Wait()
	h.Call("think", `{"content":"later","request_id":"s"}`)
	if reply := h.Call("think", request); reply.Get("added.#.id").Raw != `["thought_1","thought_2"]` {
		t.Errorf("a late retry got %s", reply.Raw)
	}
	if text, _ := h.Try("think", `{"content":"other","request_id":"r"}`); !strings.Contains(text, "another request") {
		t.Errorf("the same id with other arguments got %s", text)
	}
	if stored := len(u.events("--all")); stored != 2 {
		t.Errorf("the log has %d events, want 2", stored)
	}
}
