package testkit

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
)

// A Host is an MCP client that keeps only the text of results.
type Host struct {
	*mcp.ClientSession
	T testing.TB
	// Brief says that the server sends text alone.
	Brief bool
}

// Connect makes a host that speaks a revision of the protocol, or the latest if that is empty.
func Connect(t testing.TB, transport mcp.Transport, revision string, options *mcp.ClientOptions) Host {
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options)
	session := Must(client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision}))
	t.Cleanup(func() { _ = session.Close() })
	return Host{ClientSession: session, T: t}
}

// Try calls a tool, and returns its text and whether that is an error.
func (h Host) Try(tool, arguments string) (text string, failed bool) {
	h.T.Helper()
	result := Must(h.CallTool(h.T.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}))
	text = result.Content[0].(*mcp.TextContent).Text
	if h.Brief {
		if result.StructuredContent != nil {
			h.T.Errorf("%s: a brief result has structured content too", tool)
		}
		return text, result.IsError
	}
	var parsed any
	if !result.IsError &&
		(json.Unmarshal([]byte(text), &parsed) != nil || JSON(parsed) != JSON(result.StructuredContent)) {
		h.T.Errorf("%s: the text and the structured content differ: %s", tool, text)
	}
	return text, result.IsError
}

// Call calls a tool that must succeed.
func (h Host) Call(tool, arguments string) gjson.Result {
	h.T.Helper()
	text, failed := h.Try(tool, arguments)
	if failed {
		h.T.Fatalf("%s %s: %s", tool, arguments, text)
	}
	return gjson.Parse(text)
}

// Play answers a run's steps from a script, until it ends or asks a question.
func (h Host) Play(status gjson.Result, script Script) gjson.Result {
	h.T.Helper()
	for step := status.Get("steps.0"); step.Exists(); step = status.Get("steps.0") {
		request := worker.Request{Task: events.Task(step.Get("task").Str), Turns: []string{step.Get("prompt").Str}}
		reply := Must(script(h.T.Context(), request))
		arguments := fmt.Sprintf(`{"session":%s,"step":%s,"reply":%s}`,
			status.Get("session").Raw, step.Get("id").Raw, reply)
		status = h.Call("submit", arguments)
	}
	return status
}
