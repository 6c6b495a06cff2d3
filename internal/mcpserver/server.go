// Package mcpserver offers the service over the Model Context Protocol.
package mcpserver

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events/schema"
	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/internal/service"
)

//go:embed instructions.txt
var instructions string

// Options configure a server.
type Options struct {
	// Service opens the store. It is first called by the first tool, so the handshake never waits for it.
	Service func(context.Context) (*service.Service, error)
	Version string
	// Shared says that many callers use this server, so there is no current session for them to share by accident.
	Shared bool
	// Patience is how long a call waits on a model or a person before it returns. The default is 20 s.
	Patience time.Duration
}

// callLimit is below the 25 s that the manual promises, which is below what clients wait.
const callLimit = 24 * time.Second

type server struct {
	Options
	mcp *mcp.Server

	mu       sync.Mutex
	current  string
	requests map[string]string // the session that each request id went to
	forms    map[string]chan struct{}
}

// New returns a server with Ponder's tools, prompts and resources.
func New(o Options) *mcp.Server {
	if o.Patience == 0 {
		o.Patience = 20 * time.Second
	}
	s := &server{Options: o, requests: map[string]string{}, forms: map[string]chan struct{}{}}
	if !o.Shared {
		s.current = service.NewID()
	}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "ponder", Title: "Ponder", Version: o.Version}, &mcp.ServerOptions{Instructions: instructions})
	s.addGraphTools()
	s.addRunTools()
	s.addPrompts()
	s.addResources()
	return s.mcp
}

// A call is one call of a tool.
type call struct {
	*server
	service *service.Service
	request *mcp.CallToolRequest
}

// inSession is the argument that every tool has.
type inSession struct {
	Session string `json:"session,omitempty"`
}

// An effect is what a tool does to the log. Nothing is ever deleted from it.
type effect int

const (
	reads effect = iota
	appends
	appendsOnce // a repeat of the call does nothing more
)

// addTool declares a tool whose arguments are A. The SDK's generic AddTool is
// not used, because it refuses "0.8" for 0.8 and writes schemas that Gemini refuses.
func addTool[A any](s *server, name string, does effect, description string, handle func(context.Context, call, A) (any, error)) {
	tool := &mcp.Tool{Name: name, Description: description, InputSchema: schema.Of(new(A)), Annotations: &mcp.ToolAnnotations{
		ReadOnlyHint: does == reads, IdempotentHint: does != appends, DestructiveHint: new(false), OpenWorldHint: new(name == "start" || name == "submit"),
	}}
	s.mcp.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithTimeout(ctx, callLimit)
		defer cancel()
		var arguments A
		if err := readArguments(request.Params.Arguments, &arguments); err != nil {
			return result(nil, err)
		}
		opened, err := s.Service(ctx)
		if err != nil {
			return result(nil, err)
		}
		return result(handle(ctx, call{s, opened, request}, arguments))
	})
}

func readArguments(raw json.RawMessage, into any) error {
	if len(raw) == 0 || string(raw) == "null" {
		raw = json.RawMessage("{}")
	}
	if len(raw) > service.MaxJSONBytes {
		return service.TooLong("the request")
	}
	if err := schema.DecodeArguments([]byte(decode.Clean(string(raw))), into); err != nil {
		return fmt.Errorf("bad arguments, and nothing was changed: %w", err)
	}
	return nil
}

// result gives a reply as text and as structured content, each whole: a client may show only one of them.
func result(reply any, err error) (*mcp.CallToolResult, error) {
	if err != nil {
		return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: err.Error()}}}, nil
	}
	if ready, ok := reply.(*mcp.CallToolResult); ok {
		return ready, nil
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(reply); err != nil {
		return nil, err
	}
	text := bytes.TrimSpace(encoded.Bytes())
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}, StructuredContent: json.RawMessage(text)}, nil
}

// session returns the session that a call names, or else the current one,
// which may have no event yet. On a shared server, a call that may begin a session gets a new one.
func (c call) session(ctx context.Context, named string, mayBegin bool) (string, error) {
	c.mu.Lock()
	current := c.current
	c.mu.Unlock()
	switch {
	case named != "" && named != current:
		return c.service.Resolve(ctx, named)
	case current != "":
		return current, nil
	case mayBegin:
		return service.NewID(), nil
	}
	return "", actors.Refuse(actors.ErrInvalid, "give session: this server is shared, so it has no current one. Every reply names its session")
}

func (s *server) setCurrent(session string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.Shared {
		s.current = session
	}
}
