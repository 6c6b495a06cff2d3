package provider

import "encoding/json"

// A claudeReply is a message from Anthropic's API.
type claudeReply struct {
	claudeStop
	Content []contentBlock `json:"content"`
	Usage   claudeTokens   `json:"usage"`
}

type claudeStop struct {
	StopReason  string      `json:"stop_reason"`
	StopDetails stopDetails `json:"stop_details"`
}

type stopDetails struct {
	Category    string `json:"category"`
	Explanation string `json:"explanation"`
}

type claudeTokens struct {
	Input        int `json:"input_tokens"`
	CacheWritten int `json:"cache_creation_input_tokens"`
	CacheRead    int `json:"cache_read_input_tokens"`
	Output       int `json:"output_tokens"`
}

// A contentBlock is a part of a message or, in a stream, a piece of such a part.
type contentBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// text returns what the block adds to the reply. Thinking adds nothing.
func (b contentBlock) text() string {
	if b.Type == "text" || b.Type == "text_delta" {
		return b.Text
	}
	return ""
}

// addMessage counts a message from Anthropic's API.
func (t *tally) addMessage(body []byte) *callError {
	reply, callErr := readMessage(body)
	if callErr != nil {
		return callErr
	}
	reason := reply.StopReason
	a := answer{
		cutOff:   reason == "max_tokens" || reason == "model_context_window_exceeded",
		refused:  reason == "refusal",
		category: reply.StopDetails.Category,
		why:      reply.StopDetails.Explanation,
	}
	a.InputTokens = reply.Usage.Input + reply.Usage.CacheWritten + reply.Usage.CacheRead
	a.OutputTokens = reply.Usage.Output
	for _, block := range reply.Content {
		a.Text += block.text()
	}
	callErr = t.add(a)
	if reason == "schema_enforcement_failed" || reason == "pause_turn" {
		return noReply("the server stopped with the reason " + reason + ", so its text was discarded")
	}
	return callErr
}

// readMessage reads a stream, or the plain JSON of a server that ignores the request for one. The body decides which,
// so a gateway's wrong Content-Type does no harm.
func readMessage(body []byte) (claudeReply, *callError) {
	if !json.Valid(body) {
		return joinStream(body)
	}
	var reply claudeReply
	if err := json.Unmarshal(body, &reply); err != nil {
		return claudeReply{}, &callError{message: "the response is not a message: " + err.Error()}
	}
	return reply, nil
}
