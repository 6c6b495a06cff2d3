package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
)

const recorded = "## Clauses\n- **D1**: It retries 3 times.\n  - Applies to: retry/\n" +
	"- **D2** (lasting): No new dependencies.\n  - Protected paths: go.sum\n"

func (c chat) beforeEditOf(file string) string {
	return c.send("PreToolUse",
		fmt.Sprintf(`"tool_name":"Edit","tool_input":{"file_path":%q}`, filepath.Join(c.Dir, file)))
}

func TestALastingClauseIsGivenOnceBeforeAnEdit(t *testing.T) {
	c := newChat(t, "claude-code")
	c.hook.WithStore = nil // Nothing here may open the log.
	c.want(c.beforeEditOf("retry/a.go"))
	c.Write("docs/decisions/0001-a.md", recorded)
	c.want(c.beforeEditOf("main.go"))
	c.want(c.beforeEditOf("../retry/a.go"))
	c.want(c.beforeEditOf("retry/a.go"), "0001/D1: It retries 3 times.")
	c.want(c.beforeEditOf("retry/b.go"))
	c.want(c.send("SessionStart", `"source":"compact"`))
	c.want(c.beforeEditOf("retry/b.go"), "3 times")

	c.Write("docs/decisions/0002-b.md",
		"## Clauses\n"+strings.Repeat("- "+strings.Repeat("긴 ", 200)+"\n  - Applies to: *.go\n", 2))
	for _, id := range []string{"0002/C1", "0002/C2"} {
		words := gjson.Get(c.beforeEditOf("main.go"), "hookSpecificOutput.additionalContext").Str
		if !strings.Contains(words, id) || utf8.RuneCountInString(words) > 600 {
			t.Errorf("want %s in at most 600 characters: %s", id, words)
		}
	}
	testkit.Must(0, os.WriteFile(c.hook.SettingsFile, []byte(`{"off":["clauses","protect"]}`), 0o600))
	c.conversation = "second"
	c.want(c.beforeEditOf("retry/a.go") + c.beforeEditOf("go.sum"))
}

func TestARecordProtectsAPathFromItsOwnFolder(t *testing.T) {
	c := newChat(t, "claude-code")
	c.Write("docs/decisions/0001-a.md", "---\nfolder: web\n---\n"+strings.Replace(recorded, "go.sum", "src/api.ts", 1))
	c.want(c.beforeEditOf("api/src/api.ts"))
	c.want(c.beforeEditOf("web/src/api.ts"), "0001/D2")
}

func TestGeminiHearsOfAClauseAfterTheEdit(t *testing.T) {
	c := newChat(t, "gemini")
	c.Write("docs/decisions/0001-a.md", recorded)
	const edit = `"tool_name":"replace","tool_input":{"file_path":"retry/a.go"}`
	c.want(c.send("BeforeTool", edit))
	c.want(c.send("AfterTool", edit), "3 times")
}

func TestAnEditOfAProtectedPathRaisesAGate(t *testing.T) {
	c := newChat(t, "codex")
	c.Commit("docs/decisions/0001-a.md", recorded)
	patch := func(file string) string {
		text := "*** Begin Patch\n*** Update File: main.go\n*** Delete File: " + file + "\n*** End Patch"
		return c.send("PreToolUse", `"tool_name":"apply_patch","tool_input":{"command":`+testkit.JSON(text)+`}`)
	}
	c.want(patch("go.sum"), `"deny"`, "go.sum is protected by the clause 0001/D2", "ponder resume gate-")
	c.want(patch("go.mod"))
	session := c.agree()
	c.want(patch("go.mod"), `"deny"`, "clause boundary")
	c.want(c.withBusyStore().beforeEditOf("go.mod"), `"deny"`)
	c.run(service.Start{
		Protocol: events.Amend, Session: session, Clause: "boundary", Why: "An upgrade.",
		AcceptEditsVia: events.ViaCommand,
	})
	c.want(patch("go.mod"))
	if restored := c.send("SessionStart", `"source":"compact"`); strings.Contains(restored, "do not change") {
		t.Errorf("the withdrawn clause was given back: %s", restored)
	}
}

func TestTheStopNamesARecordedClauseThatTheWorkTouches(t *testing.T) {
	c := newChat(t, "claude-code")
	c.Commit("docs/decisions/0001-a.md", recorded)
	c.want(c.send("SessionStart", `"source":"startup"`))
	c.Write("main.go", "package main // edited\n")
	c.want(c.stop())
	c.Write("retry/a.go", "const retries = 10\n")
	c.want(c.stop(), "0001/D1", `start with {\"protocol\":\"verify\"}`)
	c.want(c.stop())
	c.Write("retry/a.go", "const retries = 3\n")
	c.verify()
	c.want(c.stop())
}

func TestAnApprovedPlanBecomesTheContract(t *testing.T) {
	c := newChat(t, "claude-code")
	c.Write("notes.txt", "dirty before\n")
	c.want(c.send("UserPromptSubmit", `"prompt":"Is there a plan?"`))
	answer := c.send("PostToolUse",
		`"tool_name":"ExitPlanMode","tool_response":{"plan":"# Retry\nRetry, and leave go.mod."}`)
	session := regexp.MustCompile(`session\\":\\"(\w+)`).FindStringSubmatch(answer)[1]
	c.want(c.stop(), "plan that the user approved", session)

	const reply = `{"clauses":[{"quotation":%q,"text":"go.mod stays.",` +
		`"protected_paths":["go.mod"],"span":"this_task"}]}`
	if _, err := c.service.Submit(t.Context(), session,
		rules.Submit{Step: "step_1", Reply: fmt.Sprintf(reply, "made up")}); err == nil {
		t.Error("a false quotation was taken")
	}
	drawn := rules.Submit{Step: "step_1", Reply: fmt.Sprintf(reply, "leave go.mod")}
	status := testkit.Must(c.service.Wait(t.Context(),
		testkit.Must(c.service.Submit(t.Context(), session, drawn)), nil))
	c.want(status.Report, "Adopted")
	c.want(c.stop())
	c.want(c.beforeEditOf("go.mod"), `"ask"`, "C1")
	c.Write("main.go", "package main // edited\n")
	c.want(c.stop(), "has not been checked", session)

	c.conversation = "cleared"
	c.want(c.send("UserPromptSubmit", `"prompt":"Implement the following plan:\n\n# Retry"`), "approved plan")
}
