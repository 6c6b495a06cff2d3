package setup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
)

// An Installation is the plugin's place in one host, for one user.
type Installation struct {
	Host Host
	// Folder holds the plugin's files, and nothing else. The host goes on reading it.
	Folder string
	// CodexHome is Codex's own folder. A plugin cannot bring sub-agents to Codex, so they are written there.
	CodexHome string
	// GeminiHome is Gemini CLI's own folder. It is only read.
	GeminiHome string
	// The host's commands use these streams, so that the user can answer what the host asks.
	Stdin  io.Reader
	Output io.Writer
	// Tell shows the user one message.
	Tell func(string)
}

// A Change is one part of a plan.
type Change struct {
	Description string
	Make        func(context.Context) error
}

// TakesPlugin reports whether Ponder can install itself in the host.
func (h Host) TakesPlugin() bool { return h.installer != nil }

// planInstall returns the changes that install the plugin, or bring it up to date. It makes none of them.
func (in Installation) planInstall(ctx context.Context, launch Launch) ([]Change, error) {
	source, err := in.source(ctx)
	if err != nil {
		return nil, err
	}
	writing := "write the plugin in " + in.Folder
	if in.Host.Name != claudeCode {
		writing += ", which has the host pass PONDER_* and the model providers' keys on to the server"
	}
	plan := []Change{{
		Description: writing,
		Make: func(context.Context) error {
			if err := os.RemoveAll(in.Folder); err != nil {
				return err
			}
			return in.Host.installedFiles(launch).Write(in.Folder)
		},
	}}
	installer := in.Host.installer
	if sameFolder(source, in.Folder) {
		plan = append(plan, in.commands(installer.refresh, "")...)
	} else {
		if source != "" { // The host has Ponder from elsewhere, and takes only one plugin of a name.
			plan = append(plan, in.commands(installer.remove, "")...)
		}
		plan = append(plan, in.commands(installer.add(in.Folder), installer.ifAddFails)...)
	}
	if agents := in.codexAgents(); len(agents) > 0 {
		plan = append(plan, Change{
			Description: fmt.Sprintf("write %d sub-agents, as %s", len(agents), in.codexAgentPattern()),
			Make:        func(context.Context) error { return agents.Write(in.CodexHome) },
		})
	}
	return plan, nil
}

// planUninstall returns the changes that remove the plugin. There are none if it is not installed.
func (in Installation) planUninstall(ctx context.Context) (plan []Change, err error) {
	source, err := in.source(ctx)
	if err != nil {
		return nil, err
	}
	if source != "" {
		plan = in.commands(in.Host.installer.remove, "")
	}
	paths := []string{in.Folder}
	for _, name := range slices.Sorted(maps.Keys(in.codexAgents())) {
		paths = append(paths, filepath.Join(in.CodexHome, name))
	}
	for _, path := range paths {
		if _, err := os.Lstat(path); err == nil {
			remove := func(context.Context) error { return os.RemoveAll(path) }
			plan = append(plan, Change{Description: "delete " + path, Make: remove})
		}
	}
	return plan, nil
}

// source asks the host where it has Ponder from. It returns "" if the host does not have it.
func (in Installation) source(ctx context.Context) (string, error) {
	installer := in.Host.installer
	if installer == nil {
		return "", actors.Refuse(actors.ErrInvalid,
			"%s takes no plugin: `ponder setup %[1]s` prints what to put in its configuration", in.Host.Name)
	}
	if _, err := exec.LookPath(installer.program); err != nil {
		return "", actors.Refuse(actors.ErrInvalid,
			"`%s` is not on PATH, and Ponder changes a host only through the host's own command", installer.program)
	}
	if in.Host.Name == gemini {
		return geminiSource(in.GeminiHome)
	}
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, installer.program, installer.list...)
	command.Stderr = &complaint
	listing, err := command.Output()
	source := ""
	if err == nil {
		source, err = installer.find(listing)
	}
	if err != nil {
		return "", fmt.Errorf("`%s` failed, so nothing was changed: %w\n%s",
			in.commandLine(installer.list), err, bytes.TrimSpace(complaint.Bytes()))
	}
	return source, nil
}

// commands returns a change for each of the host's commands. The advice is added to the error of one that fails.
func (in Installation) commands(all [][]string, advice string) (plan []Change) {
	for _, args := range all {
		run := func(ctx context.Context) error {
			command := exec.CommandContext(ctx, in.Host.installer.program, args...)
			command.Stdin = in.Stdin
			command.Stdout = in.Output
			command.Stderr = in.Output
			if err := command.Run(); err != nil {
				return fmt.Errorf("`%s` failed: %w. %s",
					in.commandLine(args), err, cmp.Or(advice, "It is safe to try again."))
			}
			return nil
		}
		plan = append(plan, Change{Description: "run " + in.commandLine(args), Make: run})
	}
	return plan
}

func (in Installation) commandLine(args []string) string {
	return in.Host.installer.program + " " + strings.Join(args, " ")
}

// codexAgents returns the sub-agents' files in Codex's folder, without those that the user has made their own.
// It returns none for another host.
func (in Installation) codexAgents() Files {
	if in.Host.Name != codex {
		return nil
	}
	files := Files{}
	for _, agent := range subAgents() {
		name := "agents/ponder-" + agent.name + ".toml"
		present, err := os.ReadFile(filepath.Join(in.CodexHome, name))
		if errors.Is(err, fs.ErrNotExist) || bytes.Contains(present, []byte(strings.TrimSpace(codexAgentMark))) {
			files[name] = agent.codexFile()
		}
	}
	return files
}

func (in Installation) codexAgentPattern() string {
	return filepath.Join(in.CodexHome, "agents", "ponder-*.toml")
}

// sameFolder reports whether two paths lead to one folder. A host may report a path with its links resolved.
func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return a == b || firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
