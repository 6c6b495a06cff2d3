package main

import (
	"os"
	"os/exec"
	"testing"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

// The model is too small to give sensible answers, so this test checks only the structure of the result.
func TestARealModelThroughTheLocalModelScript(t *testing.T) {
	if os.Getenv("PONDER_LOCAL_MODEL") == "" {
		skip(t, "needs PONDER_LOCAL_MODEL, llama.cpp and a download")
	}
	u := newUser(t)
	script := exec.CommandContext(t.Context(), "../../deploy/local-model.sh", "Why do unit tests become flaky?",
		"--json", "--max-rounds", "0", "--workspace", "none", "--data-dir", u.dir)
	script.Env = append(os.Environ(), "PONDER_BIN="+binary)
	script.Stderr = t.Output()
	result := decode[struct{ Result events.SocraticResult }](testkit.Must(script.Output())).Result
	if result.TerminationReason == "" || result.FinalAnswer.CoreInsight == "" ||
		len(result.QAHistory) != result.RefinementRounds {
		t.Errorf("got %+v", result)
	}
	replies := 0
	for _, e := range u.events("last") {
		if reply, ok := e.Data.(events.Reply); ok && reply.Closes().InputTokens > 0 && reply.Closes().OutputTokens > 0 {
			replies++
		}
	}
	if replies != 2+2*result.RefinementRounds {
		t.Errorf("%d replies with token counts in %d rounds", replies, result.RefinementRounds)
	}
}
