package setup

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// An installer describes a host's own commands for plugins. Ponder changes a host's settings only through those.
type installer struct {
	program string
	// list prints JSON, in which find looks for the place that the host has Ponder from. That is "" if there is none.
	// Gemini CLI has neither: see geminiSource.
	list []string
	find func(listing []byte) (source string, err error)
	// add installs from a folder, refresh makes the host take up that folder's new files, and remove uninstalls.
	add             func(folder string) [][]string
	refresh, remove [][]string
	// trust says what is left for the user to do, and ifAddFails how to get past a question that the host asks.
	trust, ifAddFails string
}

const pluginID = pluginName + "@" + pluginName

var claudeCodeInstaller = installer{
	program: "claude",
	list:    []string{"plugin", "marketplace", "list", "--json"},
	find: func(listing []byte) (string, error) {
		var marketplaces []struct{ Name, InstallLocation string }
		err := json.Unmarshal(listing, &marketplaces)
		for _, marketplace := range marketplaces {
			if marketplace.Name == pluginName {
				return marketplace.InstallLocation, nil
			}
		}
		return "", err
	},
	add: func(folder string) [][]string {
		return [][]string{{"plugin", "marketplace", "add", folder}, {"plugin", "install", pluginID}}
	},
	refresh: [][]string{{"plugin", "install", pluginID}},
	remove:  [][]string{{"plugin", "marketplace", "remove", pluginName}}, // This uninstalls the plugin too.
	trust: "Claude Code asks before it uses Ponder's tools. To let it and its sub-agents use them freely, " +
		"allow mcp__plugin_ponder_ponder in /permissions.",
}

var codexInstaller = installer{
	program: "codex",
	list:    []string{"plugin", "marketplace", "list", "--json"},
	find: func(listing []byte) (string, error) {
		var list struct{ Marketplaces []struct{ Name, Root string } }
		err := json.Unmarshal(listing, &list)
		for _, marketplace := range list.Marketplaces {
			if marketplace.Name == pluginName {
				return marketplace.Root, nil
			}
		}
		return "", err
	},
	add: func(folder string) [][]string {
		return [][]string{{"plugin", "marketplace", "add", folder}, {"plugin", "add", pluginID}}
	},
	refresh: [][]string{{"plugin", "add", pluginID}},
	remove:  [][]string{{"plugin", "remove", pluginID}, {"plugin", "marketplace", "remove", pluginName}},
	trust: "Start codex, and trust Ponder's hooks in /hooks. Until you do, no command is held, and `codex exec` " +
		"gives no warning. Codex asks again whenever the hooks change.",
}

var geminiInstaller = installer{
	program: "gemini",
	// Gemini CLI reads a linked folder at each start, so there is nothing to refresh.
	add: func(folder string) [][]string {
		return [][]string{{"extensions", "link", filepath.Join(folder, pluginName), "--consent"}}
	},
	remove: [][]string{{"extensions", "uninstall", pluginName}},
	trust: "Gemini CLI starts Ponder only in a folder that you trust, and asks before it uses its tools. " +
		"With -p, add --allowed-mcp-server-names ponder.",
	ifAddFails: "If Gemini CLI asked whether you trust the folder, run this again in a terminal, and answer it.",
}

// geminiSource reads where Gemini CLI has Ponder from. Its own list would leave out a link whose folder is gone,
// and would print the values of the server's variables.
func geminiSource(geminiHome string) (string, error) {
	extension := filepath.Join(geminiHome, "extensions", pluginName)
	if _, err := os.Stat(extension); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	var record struct{ Source, Type string }
	text, err := os.ReadFile(filepath.Join(extension, ".gemini-extension-install.json"))
	if err == nil && json.Unmarshal(text, &record) == nil && record.Type == "link" {
		return filepath.Dir(record.Source), nil
	}
	return extension, nil // It is a copy, or it was put there by hand.
}
