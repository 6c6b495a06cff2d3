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
	{"claude-code", ".mcp.json in your project (or put its command and args after: claude mcp add --scope user ponder --)", ".claude/skills", "mcpServers"},
	{"cursor", "~/.cursor/mcp.json, or .cursor/mcp.json in your project", ".cursor/skills", "mcpServers"},
	{"codex", "~/.codex/config.toml", ".agents/skills", ""},
	{"vscode", ".vscode/mcp.json in your project, or the file that “MCP: Open User Configuration” opens", ".copilot/skills", "servers"},
	{"claude-desktop", "claude_desktop_config.json (Settings, Developer, Edit Config)", "", "mcpServers"},
}

// Names lists the hosts.
func Names() (names []string) {
	for _, host := range hosts {
		names = append(names, host.Name)
	}
	return names
}

// Find returns a host by its name, however that was typed.
func Find(name string) (Host, error) {
	bare := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	for _, host := range hosts {
		if strings.EqualFold(bare(name), bare(host.Name)) {
			return host, nil
		}
	}
	return Host{}, actors.Refuse(actors.ErrInvalid, "%.40q is no host that Ponder knows: use %s", name, strings.Join(Names(), ", "))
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
	entry := server{"stdio", command, args}
	if h.Name == "claude-desktop" {
		entry.Type = ""
	}
	text, err := json.MarshalIndent(map[string]map[string]server{h.servers: {"ponder": entry}}, "", "  ")
	return string(text), err
}

// Install writes the skills under a home folder, and says what it did with each. It never overwrites a file.
func (h Host) Install(home string) (said []string, err error) {
	if h.Skills == "" {
		return []string{h.Name + " has no skills folder; it gets think, socratic and unstuck as the server's prompts"}, nil
	}
	for _, skill := range skills.All() {
		path := filepath.Join(home, h.Skills, skill.Name, "SKILL.md")
		switch present, err := os.ReadFile(path); {
		case errors.Is(err, fs.ErrNotExist):
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(skill.File), 0o644)); err != nil {
				return said, err
			}
			said = append(said, "wrote "+path)
		case err != nil:
			return said, err
		case string(present) == skill.File:
			said = append(said, "up to date: "+path)
		default:
			said = append(said, "kept your own "+path+"; remove it to get Ponder's")
		}
	}
	return said, nil
}
