package provider

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// addChat counts a chat completion. It reads by path, since compatible servers keep to OpenAI's shape only loosely.
func (t *tally) addChat(body []byte) *callError {
	choice := gjson.GetBytes(body, "choices.0")
	if !gjson.ValidBytes(body) || !choice.Exists() {
		return &callError{message: "the response is not a chat completion with a choice in it"}
	}
	message := choice.Get("message")
	finish := strings.ToLower(choice.Get("finish_reason").Str)
	a := answer{
		cutOff: finish == "length" || finish == "max_tokens" || finish == "model_length",
		why:    cmp.Or(message.Get("refusal").Str, message.Get(`content.#(type=="refusal").refusal`).Str),
	}
	category, filtered := strings.CutPrefix(finish, "content_filter")
	if filtered {
		a.category = strings.Trim(category, ": ")
	}
	a.refused = filtered || a.why != ""
	a.Text = cmp.Or(replyIn(message), choice.Get("text").Str)

	usage := gjson.GetBytes(body, "usage")
	a.InputTokens = count(usage.Get("prompt_tokens"))
	if cached := count(usage.Get("prompt_tokens_details.cached_tokens")); cached > a.InputTokens {
		a.InputTokens += cached // This server counts them apart.
	}
	// Gemini counts the tokens of thinking only in the total.
	a.OutputTokens = max(count(usage.Get("completion_tokens")), count(usage.Get("total_tokens"))-a.InputTokens)

	callErr := t.add(a)
	if finish == "error" || finish == "abort" || finish == "insufficient_system_resource" {
		return &callError{status: http.StatusOK, message: "the server stopped with the reason " + finish}
	}
	return callErr
}

func count(tokens gjson.Result) int { return int(max(tokens.Int(), 0)) }

// replyIn returns the reply in a message, or "" if it has none.
func replyIn(message gjson.Result) string {
	if text := textOf(message.Get("content")); strings.TrimSpace(text) != "" {
		return text
	}
	// Some servers enforce a schema by making it a tool. Others apply it to the reasoning, and so put the reply there.
	// Reasoning that is anything more than one object may hold a draft, and is not read.
	for _, field := range []string{
		"parsed", "tool_calls.0.function.arguments", "reasoning_content", "reasoning", "thinking",
	} {
		if text := strings.TrimSpace(message.Get(field).String()); strings.HasPrefix(text, "{") && gjson.Valid(text) {
			return text
		}
	}
	return ""
}

// textOf returns the text of some content: a string, a part, a list of parts, or the reply as an object.
func textOf(content gjson.Result) string {
	switch {
	case content.IsArray():
		var text strings.Builder
		for _, part := range content.Array() {
			if kind := part.Get("type").Str; kind == "" || kind == "text" || kind == "output_text" {
				text.WriteString(cmp.Or(part.Str, part.Get("text").Str))
			}
		}
		return text.String()
	case content.IsObject() && content.Get("type").Str == "text":
		return content.Get("text").Str
	case content.IsObject():
		return content.Raw
	}
	return content.Str
}
