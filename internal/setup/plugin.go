package setup

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/ponder/ponder/deploy/skills"
)

const (
	pluginName        = "ponder" // also the name of the server, and of the marketplace
	pluginDescription = "Vets a request, holds commands that cannot be undone, and checks the finished change."
	marketplacePath   = ".claude-plugin/marketplace.json" // Codex reads it too
)

// manifestPaths says where in a plugin each host looks for its manifest.
var manifestPaths = map[string]string{
	claudeCode: ".claude-plugin/plugin.json",
	codex:      ".codex-plugin/plugin.json",
	gemini:     "gemini-extension.json",
}

// Files holds the text of some files, by their paths with forward slashes.
type Files map[string]string

// A manifest describes the plugin to a host.
type manifest struct {
	Name        string            `json:"name"`
	Version     string            `json:"version,omitempty"`
	Description string            `json:"description"`
	Hooks       string            `json:"hooks,omitempty"`
	Servers     map[string]server `json:"mcpServers"`
}

// plugin returns the files of the host's plugin, apart from the skills.
//
// Claude Code and Codex each have a manifest and hooks of their own, so that one folder can serve both. They must
// not share hooks: Codex runs a command that Claude Code's answer would hold.
func (h Host) plugin(launch Launch) Files {
	about := manifest{Name: pluginName, Description: pluginDescription, Servers: h.server(launch)}
	hooksPath := "hooks/" + h.Name + ".json"
	files := Files{}
	switch h.Name {
	case claudeCode:
		about.Hooks = "./" + hooksPath
		for _, agent := range subAgents() {
			files["agents/"+agent.name+".md"] = agent.claudeCodeFile()
		}
	case codex:
		about.Hooks = "./" + hooksPath
	case gemini:
		about.Version = "1.0.0" // Gemini CLI requires one, and does not use it for a linked folder.
		hooksPath = "hooks/hooks.json"
		for _, agent := range subAgents() {
			files["agents/ponder-"+agent.name+".md"] = agent.geminiFile()
		}
	}
	files[manifestPaths[h.Name]] = jsonFile(about)
	files[hooksPath] = h.Hooks(launch)
	return files
}

// Marketplace returns the files of a marketplace that has the host's plugin in a folder, apart from the skills.
// The repository is such a marketplace, with the plugin in deploy, where the skills already are.
func (h Host) Marketplace(folder string, launch Launch) Files {
	type owner struct {
		Name string `json:"name"`
	}
	type entry struct {
		Name        string `json:"name"`
		Source      string `json:"source"`
		Description string `json:"description"`
	}
	type marketplace struct {
		Name        string  `json:"name"`
		Description string  `json:"description"`
		Owner       owner   `json:"owner"`
		Plugins     []entry `json:"plugins"`
	}
	files := Files{marketplacePath: jsonFile(marketplace{
		Name:        pluginName,
		Description: "Ponder's plugin for coding agents.",
		Owner:       owner{"Ponder"},
		Plugins:     []entry{{pluginName, "./" + folder, pluginDescription}},
	})}
	for name, text := range h.plugin(launch) {
		files[path.Join(folder, name)] = text
	}
	return files
}

// installedFiles returns all that an installation writes in its folder.
func (h Host) installedFiles(launch Launch) Files {
	files := Files{}
	for _, skill := range skills.All() {
		files[path.Join(pluginName, "skills", skill.Name, "SKILL.md")] = skill.File
	}
	maps.Copy(files, h.Marketplace(pluginName, launch))
	return files
}

// Write writes the files under a folder. Each ends with one line break.
func (f Files) Write(folder string) error {
	for name, text := range f {
		target := filepath.Join(folder, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(target, []byte(strings.TrimRight(text, "\n")+"\n"), 0o644); err != nil {
			return err
		}
	}
	return nil
}
