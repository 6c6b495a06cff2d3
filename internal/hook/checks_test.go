package hook

import (
	"fmt"
	"testing"

	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/store"
)

func TestTheUserSeesTheCommandsBehindExec(t *testing.T) {
	c := newChat(t, "claude-code")
	c.agree()
	c.want(c.send("PreToolUse", shell("ponder verify --exec")))
	c.Commit("agreed.md", "## Clauses\n\n- It retries.\n  - Check: `make test`\n")
	c.want(c.send("PreToolUse", shell("ponder verify agreed.md --exec --base main")), `"ask"`, "# runs: make test")
	c.want(c.send("PreToolUse", shell("cd .. && ponder verify --exec")), `"ask"`, "cannot tell")
	c.want(c.send("PreToolUse", shell("ponder witness -- make test")))
	c.want(c.send("PreToolUse", shell("ponder --data-dir d witness -- sh -c 'git reset --hard'")), `"ask"`, "discards")
}

func TestOnlyPondersOwnSubAgentIsIndependent(t *testing.T) {
	c := newChat(t, "claude-code")
	const submit = `"tool_name":"mcp__plugin_ponder_ponder__submit",` +
		`"tool_input":{"session":"s","replies":[{"step":"step_2"}]}`
	for _, agentType := range []string{"ponder:verifier", "general-purpose", "ponder:verifier", ""} {
		c.want(c.send("PreToolUse", fmt.Sprintf(`"agent_id":%q,"agent_type":%[1]q,%s`, agentType, submit)))
		var independent bool
		c.hook.Spool.Read(service.ReviewerFile("s", "step_2"), store.Reviewer, &independent)
		if independent != (agentType == "ponder:verifier") {
			t.Errorf("%q is independent: %t", agentType, independent)
		}
	}
}
