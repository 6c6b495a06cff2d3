// Package mcpserver offers the service over the Model Context Protocol.
package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/schema"
	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/internal/service"
)

//go:embed instructions.txt
var instructions string

// serverInstructions returns what a host is told when it connects, with a line for each protocol.
func serverInstructions() string {
	var lines []string
	for _, name := range service.Startable("").Values() {
		lines = append(lines, "- "+service.Startable(name).When()+": `start` with protocol "+name+".")
	}
	return strings.Replace(instructions, "PROTOCOLS", strings.Join(lines, "\n"), 1)
}

// Options configure a server.
type Options struct {
	// Service opens the store. It is first called by the first tool, so the handshake never waits for it.
	Service func(context.Context) (*service.Service, error)
	Version string
	// Shared says that many callers use this server. It then has no current session, so they cannot share one
	// by accident.
	Shared bool
	// Brief makes results as short as they can be. It is for a server that has one caller.
	Brief bool
	// Patience is how long a call waits on a model or a person before it returns. The default is 20 s.
	Patience time.Duration
	// NoModel says that the caller plays every role, so no tool reaches beyond the log.
	NoModel bool
	// Ponder is the command line with which the caller's shell reaches the same store. The default is "ponder".
	Ponder string
	// Project, if set, learns from the first tool call which folder the host is working in.
	Project *Project
}

// callTimeout limits one tool call. The manual promises a reply within 25 s, and clients wait longer than that.
const callTimeout = 24 * time.Second

type server struct {
	Options
	mcp *mcp.Server

	mu       sync.Mutex
	current  string            // the session for calls that name none; empty on a shared server
	unused   string            // the id that current began as, until a think has chosen its session
	requests map[string]string // the session that each request id went to
	// forms has an entry for each form that showForm has sent and that has brought no answer. The key is the session
	// id followed by the question id. The channel is closed when the form closes.
	forms map[string]chan struct{}
	// ledgers say what the caller has of each session, in brief mode.
	ledgers ledgers
}

// New returns a server with Ponder's tools, prompts and resources.
func New(o Options) *mcp.Server {
	o.Patience = cmp.Or(o.Patience, 20*time.Second)
	o.Ponder = cmp.Or(o.Ponder, "ponder")
	s := &server{Options: o, requests: map[string]string{}, forms: map[string]chan struct{}{}}
	if !o.Shared {
		s.current = service.NewID()
		s.unused = s.current
	}
	s.mcp = mcp.NewServer(
		&mcp.Implementation{Name: "ponder", Title: "Ponder", Version: o.Version},
		&mcp.ServerOptions{Instructions: serverInstructions()},
	)
	s.addGraphTools()
	s.addRunTools()
	s.addRecord()
	s.addRecall()
	s.addPrompts()
	s.addResources()
	return s.mcp
}

// A call is one call of a tool.
type call struct {
	*server
	service *service.Service
	request *mcp.CallToolRequest
	// rejected are the parts of a batch that were not taken.
	rejected []service.Rejection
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

// A toolHandler carries out a call whose arguments are A. Its reply is sent as JSON.
type toolHandler[A any] func(ctx context.Context, c call, arguments A) (reply any, err error)

// addTool declares a tool whose arguments are A. The SDK's generic AddTool is
// not used, because it refuses "0.8" for 0.8 and writes schemas that Gemini refuses.
func addTool[A any](s *server, name string, does effect, handle toolHandler[A], description string) {
	movesRun := name == "start" || name == "submit"
	tool := &mcp.Tool{
		Name:        name,
		Description: description,
		InputSchema: schema.Of(new(A)),
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    does == reads,
			IdempotentHint:  does != appends,
			DestructiveHint: new(false),
			OpenWorldHint:   new(movesRun && !s.NoModel),
		},
	}
	if movesRun {
		// Claude Code hides every other tool behind a search, which costs a round trip.
		tool.Meta = mcp.Meta{"anthropic/alwaysLoad": true}
	}
	s.mcp.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		var arguments A
		if err := readArguments(request.Params.Arguments, &arguments); err != nil {
			return result(nil, err)
		}
		if askForRoots := s.Project.find(ctx, request); askForRoots != nil {
			return askForRoots, nil
		}
		opened, err := s.Service(ctx)
		if err != nil {
			return result(nil, err)
		}
		finished, err := result(handle(ctx, call{server: s, service: opened, request: request}, arguments))
		if finished != nil && finished.IsError {
			s.leaveForgotten(ctx, opened)
		}
		if movesRun {
			s.Project.tell(finished)
		}
		if s.Brief && finished != nil {
			finished.StructuredContent = nil // Some hosts show both copies to their model.
		}
		return finished, err
	})
}

// readArguments decodes a call's arguments. Missing or null arguments count as an empty object.
func readArguments(raw json.RawMessage, into any) error {
	if len(raw) == 0 || string(raw) == "null" {
		raw = json.RawMessage("{}")
	}
	if len(raw) > service.MaxJSONBytes || tooMuchText(raw) {
		return service.TooLong("the request")
	}
	if err := schema.DecodeArguments([]byte(decode.Clean(string(raw))), into); err != nil {
		return fmt.Errorf("bad arguments, and nothing was changed: %w", err)
	}
	return nil
}

// tooMuchText reports whether one text in a call's arguments is over the limit, or all of them together.
// Text is measured without JSON's escapes, which can make it six times as long.
func tooMuchText(raw json.RawMessage) bool {
	const roomForNames = 16 << 10
	if len(raw) <= events.MaxTextBytes {
		return false
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	for total := 0; total <= events.MaxTextBytes+roomForNames; {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		size := len(fmt.Sprint(token))
		if size > events.MaxTextBytes {
			return true
		}
		total += max(size, 1)
	}
	return true
}

// result turns a handler's reply or error into a tool result. The whole reply is sent both as text and as
// structured content, because a client may show only one of them.
func result(reply any, err error) (*mcp.CallToolResult, error) {
	if err != nil {
		return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: err.Error()}}}, nil
	}
	if ready, ok := reply.(*mcp.CallToolResult); ok {
		return ready, nil
	}
	text, err := encode(reply)
	if err != nil {
		return nil, err
	}
	return &mcp.CallToolResult{
		Content:           []mcp.Content{&mcp.TextContent{Text: string(text)}},
		StructuredContent: json.RawMessage(text),
	}, nil
}

func encode(reply any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(reply)
	return bytes.TrimSpace(encoded.Bytes()), err
}

// session returns the id of the session that a call names, or else of the current one, which may have no event yet.
// A shared server has no current session: there the call gets a new id if mayBegin is true, and is refused otherwise.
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
	return "", actors.Refuse(actors.ErrInvalid,
		"give session: this server is shared, so it has no current one. Every reply names its session")
}

// setCurrent makes a session the current one. It does nothing on a shared server.
func (s *server) setCurrent(session string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.Shared {
		s.current = session
	}
}
