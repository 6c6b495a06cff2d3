package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/jsonc"

	"github.com/ponder/ponder/internal/decode"
)

// userFiles are the files, under the user's home, in which each host lists its MCP servers on Linux or macOS.
var userFiles = map[string][]string{
	"claude-code": {".claude.json"},
	"cursor":      {".cursor/mcp.json"},
	"codex":       {".codex/config.toml"},
	"vscode":      {".config/Code/User/mcp.json", "Library/Application Support/Code/User/mcp.json"},
	"claude-desktop": {
		".config/Claude/claude_desktop_config.json", "Library/Application Support/Claude/claude_desktop_config.json",
	},
}

// An Installed host is one that has a configuration file under the user's home.
type Installed struct {
	Host, File string
	// HasEntry says that the file has a server called "ponder".
	HasEntry bool
	// Problem says why the host could not start Ponder. It is nil if there is no entry.
	Problem error
}

// FindInstalled checks Ponder's entry in each host's configuration. It runs nothing.
func FindInstalled(home string) (found []Installed) {
	for _, host := range hosts {
		for _, name := range userFiles[host.Name] {
			installed := Installed{Host: host.Name, File: filepath.Join(home, name)}
			entry, err := host.readEntry(installed.File)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			installed.Problem = err
			if entry != nil {
				installed.HasEntry = true
				installed.Problem = entry.check()
			}
			found = append(found, installed)
		}
	}
	return found
}

// An entry is how a host starts or reaches one server.
type entry struct {
	Command string   `json:"command" toml:"command"`
	Args    []string `json:"args"    toml:"args"`
	URL     string   `json:"url"     toml:"url"`
}

// readEntry returns the server "ponder" in a file, or nil. Its errors quote nothing, since the file may hold keys.
func (h Host) readEntry(path string) (*entry, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(decode.Text(file))
	if err != nil || strings.TrimSpace(string(text)) == "" {
		return nil, err
	}
	type servers struct {
		Ponder *entry `json:"ponder" toml:"ponder"`
	}
	var configuration struct {
		MCPServers servers `json:"mcpServers" toml:"mcp_servers"`
		Servers    servers `json:"servers"    toml:"-"`
	}
	if h.servers == "" {
		err = toml.Unmarshal(text, &configuration)
	} else {
		err = json.Unmarshal(jsonc.ToJSON(text), &configuration)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("it is not a valid %s configuration", strings.ToUpper(filepath.Ext(path)[1:]))
	case h.servers == "servers":
		return configuration.Servers.Ponder, nil
	}
	return configuration.MCPServers.Ponder, nil
}

func (e entry) check() error {
	if e.URL != "" || strings.Contains(e.Command, "${") { // Only the host can tell where these lead.
		return nil
	}
	if _, err := exec.LookPath(e.Command); err != nil {
		return fmt.Errorf("its command %.200q is no program that can be run", e.Command)
	}
	if strings.HasPrefix(filepath.Base(e.Command), "ponder") && !slices.Contains(e.Args, "mcp") {
		return errors.New("its args lack \"mcp\"")
	}
	return nil
}
