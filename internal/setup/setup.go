// Package setup tells a coding agent how to reach Ponder, and installs its skills.
package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/deploy/skills"
)

// A Host is a program that runs MCP servers.
type Host struct {
	Name string
	// Where says which file takes the configuration.
	Where string
	// Skills is the folder for the user's own skills, under their home. It is empty if the host has none.
	Skills string
	// servers is the JSON key that holds the servers. It is empty for TOML.
	servers string
}

// hosts are those that Ponder knows.
var hosts = []Host{
	{
		Name:    "claude-code",
		Where:   ".mcp.json in your project (or put its command and args after: claude mcp add --scope user ponder --)",
		Skills:  ".claude/skills",
		servers: "mcpServers",
	},
	{
		Name:    "cursor",
		Where:   "~/.cursor/mcp.json, or .cursor/mcp.json in your project",
		Skills:  ".cursor/skills",
		servers: "mcpServers",
	},
	{
		Name:   "codex",
		Where:  "~/.codex/config.toml",
		Skills: ".agents/skills",
	},
	{
		Name:    "vscode",
		Where:   ".vscode/mcp.json in your project, or the file that “MCP: Open User Configuration” opens",
		Skills:  ".copilot/skills",
		servers: "servers",
	},
	{
		Name:    "claude-desktop",
		Where:   "claude_desktop_config.json (Settings, Developer, Edit Config)",
		servers: "mcpServers",
	},
}

// Names lists the hosts.
func Names() (names []string) {
	for _, host := range hosts {
		names = append(names, host.Name)
	}
	return names
}

// Find returns the host with a name, ignoring case, hyphens, underscores and spaces.
func Find(name string) (Host, error) {
	withoutSeparators := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	for _, host := range hosts {
		if strings.EqualFold(withoutSeparators(name), withoutSeparators(host.Name)) {
			return host, nil
		}
	}
	return Host{}, actors.Refuse(actors.ErrInvalid,
		"%.40q is no host that Ponder knows: use %s", name, strings.Join(Names(), ", "))
}

// Configuration returns the entry that makes the host run a command as the server "ponder".
func (h Host) Configuration(command string, args []string) (string, error) {
	type server struct {
		Type    string   `json:"type,omitempty"`
		Command string   `json:"command"`
		Args    []string `json:"args"`
	}
	if h.servers == "" {
		quoted, err := json.Marshal(args) // a JSON array of strings is TOML too
		return fmt.Sprintf("[mcp_servers.ponder]\ncommand = %q\nargs = %s", command, quoted), err
	}
	entry := server{Type: "stdio", Command: command, Args: args}
	if h.Name == "claude-desktop" {
		entry.Type = ""
	}
	text, err := json.MarshalIndent(map[string]map[string]server{h.servers: {"ponder": entry}}, "", "  ")
	return string(text), err
}

// Install writes the skills under a home folder, and returns a message for the user about each.
// It never overwrites a file.
func (h Host) Install(home string) (messages []string, err error) {
	if h.Skills == "" {
		message := h.Name + " has no skills folder; it gets the skills as the server's prompts"
		return []string{message}, nil
	}
	for _, skill := range skills.All() {
		path := filepath.Join(home, h.Skills, skill.Name, "SKILL.md")
		present, err := os.ReadFile(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			mkdirErr := os.MkdirAll(filepath.Dir(path), 0o755)
			writeErr := os.WriteFile(path, []byte(skill.File), 0o644)
			if err := errors.Join(mkdirErr, writeErr); err != nil {
				return messages, err
			}
			messages = append(messages, "wrote "+path)
		case err != nil:
			return messages, err
		case string(present) == skill.File:
			messages = append(messages, "up to date: "+path)
		default:
			messages = append(messages, "kept your own "+path+"; remove it to get Ponder's")
		}
	}
	return messages, nil
}
