package mcpserver_test

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/dev/testkit"
)

func TestRecall(t *testing.T) {
	h := connect(t, testConfig{})
	tool := gjson.Get(testkit.JSON(testkit.Must(h.ListTools(t.Context(), nil))), `tools.#(name=="recall")`)
	if len(tool.Raw) >= 450 || !tool.Get("annotations.readOnlyHint").Bool() {
		t.Errorf("%d bytes: %s", len(tool.Raw), tool.Raw)
	}
	h.Call("think", `{"content":"주문은 보관한다","type":"conclusion"}`)
	h.Call("think", `{"content":"주문 표를 나눈다","type":"conclusion"}`)
	h.Call("think", `{"content":"주문이 많다"}`)
	found := h.Call("recall", `{"words":"주문을"}`)
	if got := found.Get("findings.#.text").Raw; got != `["주문 표를 나눈다","주문은 보관한다"]` || found.Get("more").Exists() {
		t.Error(found.Raw)
	}
	if found = h.Call("recall", `{"words":"주문","limit":1}`); !found.Get("more").Exists() {
		t.Error(found.Raw)
	}
	if found = h.Call("recall", `{"words":"없는말"}`); found.Raw != `{"findings":[]}` {
		t.Error(found.Raw)
	}
	if text, failed := h.Try("recall", `{"words":" ? "}`); !failed {
		t.Error(text)
	}
}
