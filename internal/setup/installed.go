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
	claudeCode: {".claude.json"},
	cursor:     {".cursor/mcp.json"},
	codex:      {".codex/config.toml"},
	vscode:     {".config/Code/User/mcp.json", "Library/Application Support/Code/User/mcp.json"},
	gemini:     {".gemini/settings.json"},
	claudeDesktop: {
		".config/Claude/claude_desktop_config.json", "Library/Application Support/Claude/claude_desktop_config.json",
	},
}

// An Installed host is one that has a configuration file under the user's home, or Ponder's plugin.
type Installed struct {
	Host, File string
	// Plugin says that the file is the manifest of the plugin that `setup --install` wrote.
	Plugin bool
	// HasEntry says that the file has a server called "ponder".
	HasEntry bool
	// Problem says why the host could not start Ponder. It is nil if there is no entry.
	Problem error
}

// FindInstalled checks Ponder's entry in each host's configuration, and in its plugin. It runs nothing.
// plugins is the folder that holds a folder for each host's plugin.
func FindInstalled(home, plugins string) (found []Installed) {
	for _, host := range hosts {
		plugin, hasPlugin := host.findPlugin(filepath.Join(plugins, host.Name))
		if hasPlugin {
			found = append(found, plugin)
		}
		for _, name := range userFiles[host.Name] {
			installed := host.inspect(filepath.Join(home, name))
			needsNoEntry := hasPlugin && !installed.HasEntry && installed.Problem == nil
			if !errors.Is(installed.Problem, fs.ErrNotExist) && !needsNoEntry {
				found = append(found, installed)
			}
		}
	}
	return found
}

// findPlugin checks the plugin in a folder, if there is such a folder.
func (h Host) findPlugin(folder string) (_ Installed, found bool) {
	if _, err := os.Stat(folder); err != nil || !h.TakesPlugin() {
		return Installed{}, false
	}
	plugin := h.inspect(filepath.Join(folder, pluginName, manifestPaths[h.Name]))
	plugin.Plugin = true
	if !plugin.HasEntry && plugin.Problem == nil {
		plugin.Problem = errors.New("it does not start Ponder")
	}
	return plugin, true
}

// inspect checks Ponder's entry in one file.
func (h Host) inspect(path string) Installed {
	entry, err := h.readEntry(path)
	if entry == nil {
		return Installed{Host: h.Name, File: path, Problem: err}
	}
	return Installed{Host: h.Name, File: path, HasEntry: true, Problem: entry.check()}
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
	if filepath.Ext(path) == ".toml" {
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
