package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/service"
)

// maxLineBytes is the most of one line that is kept in memory.
const maxLineBytes = mcp.DefaultMaxLineLength

// Stdio returns a transport with one message on each line. The SDK's own transport ends at the first line that it
// cannot read. This one answers such a line with an error, and goes on.
func Stdio(in io.Reader, out io.Writer) mcp.Transport {
	writer := &lineWriter{out: out}
	reader := &lineReader{in: bufio.NewReader(in), replies: writer}
	return &mcp.IOTransport{Reader: io.NopCloser(reader), Writer: writer, MaxLineLength: -1}
}

// A lineWriter keeps the SDK's messages and the lineReader's errors apart. Each of them is a single Write.
type lineWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *lineWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(line)
}

func (*lineWriter) Close() error { return nil }

// A lineReader passes on the lines that the SDK can read, and answers the others itself.
type lineReader struct {
	in      *bufio.Reader
	replies io.Writer
	unread  []byte // the rest of the last good line
	batches bool   // the client speaks a revision of MCP that has batches
}

func (r *lineReader) Read(into []byte) (int, error) {
	for len(r.unread) == 0 {
		line, err := r.nextLine()
		if err != nil {
			return 0, err
		}
		if len(line) == 0 {
			continue
		}
		if fault := r.check(line); fault != nil {
			if err := r.refuse(line, fault); err != nil {
				return 0, err
			}
			continue
		}
		r.noteRevision(line)
		line = append(line, '\n')
		r.unread = line
	}
	n := copy(into, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// nextLine returns a line without a byte order mark or the space around it.
// Of a line that is too long, it returns a little more than maxLineBytes and skips the rest.
func (r *lineReader) nextLine() ([]byte, error) {
	var line []byte
	for {
		part, err := r.in.ReadSlice('\n')
		if len(line) <= maxLineBytes {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && len(line) == 0:
			return nil, err
		case len(line) > maxLineBytes:
			return line, nil
		}
		return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))), nil
	}
}

// check returns what is wrong with a line, or nil if the SDK can read it.
func (r *lineReader) check(line []byte) *jsonrpc.Error {
	invalid := func(message string) *jsonrpc.Error {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: message}
	}
	if len(line) > maxLineBytes {
		return invalid(service.TooLong("the request").Error())
	}
	if !json.Valid(line) {
		return &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "parse error: the line is not JSON"}
	}
	messages := []json.RawMessage{line}
	if line[0] == '[' {
		messages = nil
		if !r.batches || json.Unmarshal(line, &messages) != nil || len(messages) == 0 {
			return invalid("send one JSON-RPC message on each line")
		}
	}
	seen := map[jsonrpc.ID]bool{}
	for _, raw := range messages {
		message, err := jsonrpc.DecodeMessage(raw)
		if err != nil {
			return invalid("the line is not a JSON-RPC 2.0 message")
		}
		if request, ok := message.(*jsonrpc.Request); ok {
			if seen[request.ID] {
				return invalid("each request in a batch needs an id of its own")
			}
			seen[request.ID] = true
		}
	}
	return nil
}

// noteRevision learns from the handshake whether the client may send batches.
func (r *lineReader) noteRevision(line []byte) {
	if gjson.GetBytes(line, "method").Str == "initialize" {
		revision := gjson.GetBytes(line, "params.protocolVersion").Str
		r.batches = revision == "2024-11-05" || revision == "2025-03-26"
	}
}

// refuse answers a bad line. If the line is a request whose id can be read, the answer carries that id,
// so that the client does not wait for ever.
func (r *lineReader) refuse(line []byte, fault *jsonrpc.Error) error {
	reply := struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   *jsonrpc.Error  `json:"error"`
	}{Version: "2.0", Error: fault}
	id := gjson.GetBytes(line, "id")
	usable := (id.Type == gjson.Number || id.Type == gjson.String) && json.Valid([]byte(id.Raw))
	if usable && fault.Code != jsonrpc.CodeParseError && gjson.GetBytes(line, "method").Exists() {
		reply.ID = json.RawMessage(id.Raw)
	}
	return json.NewEncoder(r.replies).Encode(reply)
}
