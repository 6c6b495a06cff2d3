// Package setup connects a coding agent to Ponder. It installs a plugin in the hosts that take one, and prints
// the configuration for the others.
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
	// HooksWhere says which file takes the printed hooks. It is empty if the host has no hooks, or takes the plugin.
	HooksWhere string
	// installer is nil if the host does not take the plugin.
	installer *installer
}

// The names of the hosts.
const (
	claudeCode    = "claude-code"
	claudeDesktop = "claude-desktop"
	codex         = "codex"
	cursor        = "cursor"
	gemini        = "gemini"
	vscode        = "vscode"
)

// A Launch says how a host starts Ponder.
type Launch struct {
	Program string
	// ServerArgs follow the program when it is the MCP server.
	ServerArgs []string
	// HookCommand is the shell command that handles a hook's event.
	HookCommand string
	// Variables names the environment variables that Ponder reads. Their values are never written down.
	Variables []string
}

// hosts are those that Ponder knows.
var hosts = []Host{
	{
		Name:      claudeCode,
		Where:     ".mcp.json in your project (or put the command after: claude mcp add --scope user ponder --)",
		Skills:    ".claude/skills",
		installer: &claudeCodeInstaller,
		servers:   "mcpServers",
	},
	{
		Name:       cursor,
		Where:      "~/.cursor/mcp.json, or .cursor/mcp.json in your project",
		Skills:     ".cursor/skills",
		HooksWhere: "~/.cursor/hooks.json, or .cursor/hooks.json in your project",
		servers:    "mcpServers",
	},
	{
		Name:      codex,
		Where:     "~/.codex/config.toml",
		Skills:    ".agents/skills",
		installer: &codexInstaller,
	},
	{
		Name:      gemini,
		Where:     "~/.gemini/settings.json",
		Skills:    ".gemini/skills",
		servers:   "mcpServers",
		installer: &geminiInstaller,
	},
	{
		Name:       vscode,
		Where:      ".vscode/mcp.json in your project, or the file that “MCP: Open User Configuration” opens",
		Skills:     ".copilot/skills",
		HooksWhere: ".github/hooks/ponder.json in your project",
		servers:    "servers",
	},
	{
		Name:    claudeDesktop,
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

// A server is a host's entry for an MCP server.
type server struct {
	Type    string   `json:"type,omitempty"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
	// Codex and Gemini CLI withhold variables from a server unless its entry names them.
	EnvVars []string          `json:"env_vars,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
}

// server returns Ponder's entry, under its name.
func (h Host) server(launch Launch) map[string]server {
	entry := server{Command: launch.Program, Args: launch.ServerArgs}
	switch h.Name {
	case claudeCode, cursor, vscode:
		entry.Type = "stdio"
	case codex:
		entry.EnvVars = launch.Variables
	case gemini:
		entry.Env = map[string]string{}
		for _, variable := range launch.Variables {
			// Without the empty default, an unset variable would arrive as its own name.
			entry.Env[variable] = "${" + variable + ":-}"
		}
	}
	return map[string]server{pluginName: entry}
}

// Configuration returns the entry that makes the host run Ponder as an MCP server.
func (h Host) Configuration(launch Launch) string {
	if h.servers == "" {
		return fmt.Sprintf("[mcp_servers.ponder]\ncommand = %s\nargs = %s\nenv_vars = %s",
			tomlValue(launch.Program), tomlValue(launch.ServerArgs), tomlValue(launch.Variables))
	}
	return jsonFile(map[string]map[string]server{h.servers: h.server(launch)})
}

// tomlValue returns a string or a list of strings as TOML, which reads them as JSON writes them.
func tomlValue[T string | []string](value T) string {
	text, _ := json.Marshal(value) // Strings always encode.
	return string(text)
}

// jsonFile returns a value as indented JSON.
func jsonFile(value any) string {
	text, _ := json.MarshalIndent(value, "", "  ") // This package's values hold only strings and numbers.
	return string(text)
}

// WriteSkills writes the skills under a home folder, and returns a message for the user about each.
// It never overwrites a file.
func (h Host) WriteSkills(home string) (messages []string, err error) {
	if h.Skills == "" {
		return []string{h.Name + " has no skills folder; it gets the skills as the server's prompts"}, nil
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
