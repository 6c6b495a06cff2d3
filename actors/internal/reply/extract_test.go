package reply_test

import (
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/internal/reply"
)

func TestReasoningIsToldFromTheReplyByPosition(t *testing.T) {
	const final, draft = `{"a":"strip <think> and </think>"}`, `{"a":"draft"}`
	for text, problem := range map[string]string{
		"```json\n" + final + "\n```":                           "",
		"<think>" + draft + "</think>```json\n" + final + "```": "",
		draft + "</THINK>" + final:                              "",
		`<think>{"a": "unclosed</think>` + final:                "",
		"[THINK]" + draft + "[/THINK]" + final:                  "",
		"About <think> tags:\n" + final + "\nMind `</think>`.":  "",
		"<think>" + draft:                                       "ends in reasoning",
		"<think>" + final:                                       "ends in reasoning",
		"Well.\n<thinking>" + draft:                             "ends in reasoning",
		"<think>a</think><think>" + draft:                       "ends in reasoning",
		"<think>" + draft + "</think>":                          "ends in reasoning",
		draft + "\n" + final:                                    "more than one",
		`{"a": oops} ` + final:                                  "malformed",
	} {
		got, err := reply.Extract(text)
		if problem == "" && string(got) != final ||
			problem != "" && (err == nil || !strings.Contains(err.Error(), problem)) {
			t.Errorf("%q: %s, %v", text, got, err)
		}
	}
}
