package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmaxmax/go-sse"
)

// A streamEvent is one event of a streamed message from Anthropic's API. Its type says which fields are set.
type streamEvent struct {
	Message *claudeReply  `json:"message"`
	Block   contentBlock  `json:"content_block"`
	Delta   streamDelta   `json:"delta"`
	Usage   *claudeTokens `json:"usage"`
}

type streamDelta struct {
	contentBlock
	claudeStop
}

// messageEvents are the types of event that make up a message. The API may add others, of any shape.
var messageEvents = []string{
	"message_start", "content_block_start", "content_block_delta", "message_delta", "message_stop",
}

// joinStream returns the message that a stream of events makes up. A stream that stops before the message does is an
// error, so part of a reply is never taken for the whole.
func joinStream(body []byte) (claudeReply, *callError) {
	var reply claudeReply
	var text strings.Builder
	for raw, err := range sse.Read(bytes.NewReader(body), &sse.ReadConfig{MaxEventSize: maxResponseBytes}) {
		if err != nil {
			return claudeReply{}, &callError{message: "the stream cannot be read: " + err.Error()}
		}
		data := []byte(raw.Data)
		if raw.Type == "error" || errorIn(data).Exists() {
			return claudeReply{}, serverError(statusIn(data), data)
		}
		kind := cmp.Or(raw.Type, gjson.Get(raw.Data, "type").Str)
		if !slices.Contains(messageEvents, kind) {
			continue
		}
		// Token counts are totals so far, and an event may leave some out. So each event is decoded over the last.
		event := streamEvent{Message: &reply, Usage: &reply.Usage}
		if err := json.Unmarshal(data, &event); err != nil {
			return claudeReply{}, &callError{message: "an event in the stream cannot be read: " + err.Error()}
		}
		switch kind {
		case "content_block_start":
			text.WriteString(event.Block.text())
		case "content_block_delta":
			text.WriteString(event.Delta.text())
		case "message_delta":
			reply.claudeStop = cmp.Or(event.Delta.claudeStop, reply.claudeStop)
		case "message_stop":
			if reply.StopReason != "" { // Only the reason tells a whole reply from one that reached its limit.
				reply.Content = append(reply.Content, contentBlock{Type: "text", Text: text.String()})
				return reply, nil
			}
		}
	}
	return claudeReply{}, &callError{message: "the response ended without a whole message", temporary: true}
}
