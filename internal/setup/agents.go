package setup

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/ponder/ponder/events"
)

// agentPrompt serves every sub-agent, because a step's own prompt holds the mindset of its role.
//
//go:embed agent.txt
var agentPrompt string

// codexAgentMark opens a sub-agent's file for Codex. Those files lie among the user's own, so the mark says
// which of them may be replaced or removed.
const codexAgentMark = "# Written by `ponder setup codex --install`. Delete this line to keep your changes.\n"

// A subAgent answers the steps of one role. It has no tool that edits, and it uses the host's standard tier.
type subAgent struct {
	name, job string
	hasShell  bool
}

func (a subAgent) description() string { return a.job + " Give it only the session and the step's id." }

func subAgents() []subAgent {
	all := []subAgent{
		{name: "verifier", hasShell: true, job: "Judges a change, for a Ponder step whose task is verify or join."},
		{name: "critic", job: "Answers any other Ponder step whose role is questioner."},
	}
	for _, persona := range events.Personas() {
		name := string(persona)
		all = append(all, subAgent{name: name, job: "Answers a Ponder step whose role is " + name + "."})
	}
	return all
}

// claudeCodeFile returns the sub-agent's definition. Claude Code puts the plugin's name before the sub-agent's.
func (a subAgent) claudeCodeFile() string {
	tools := "Read, Grep, Glob, mcp__plugin_ponder_ponder__status, mcp__plugin_ponder_ponder__submit"
	if a.hasShell {
		tools += ", Bash"
	}
	return fmt.Sprintf("---\nname: %s\ndescription: %s\ntools: %s\nmodel: sonnet\n---\n\n%s",
		a.name, a.description(), tools, strings.TrimSpace(agentPrompt))
}

func (a subAgent) geminiFile() string {
	tools := "read_file, grep_search, glob, mcp_ponder_status, mcp_ponder_submit"
	if a.hasShell {
		tools += ", run_shell_command"
	}
	return fmt.Sprintf("---\nname: ponder-%s\ndescription: %s\ntools: [%s]\nmodel: flash\n---\n\n%s",
		a.name, a.description(), tools, strings.TrimSpace(agentPrompt))
}

func (a subAgent) codexFile() string {
	sandbox := "read-only"
	if a.hasShell { // A probe must be able to build, and to leave its receipt.
		sandbox = "workspace-write"
	}
	return codexAgentMark + strings.Join([]string{
		"name = " + tomlValue("ponder-"+a.name),
		"description = " + tomlValue(a.description()),
		`model = "gpt-6-luna"`,
		"sandbox_mode = " + tomlValue(sandbox),
		"developer_instructions = " + tomlValue(agentPrompt),
	}, "\n")
}
