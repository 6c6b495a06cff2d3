package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/guard"
	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/internal/workspace"
)

// The hooks, by the names under which they are switched off.
const (
	gateHook   = "gate"
	stallHook  = "stall"
	verifyHook = "verify"
	resumeHook = "resume"
)

// settings are the content of a hooks.json.
type settings struct {
	Off   []string     `json:"off"`
	Allow []string     `json:"allow"`
	Rules []guard.Rule `json:"rules"`
}

func (s settings) isOff(hook string) bool { return slices.Contains(s.Off, hook) }

// loadSettings joins the user's settings and the project's. A project may add rules, but it cannot relax the Gate:
// anyone who can commit to it, the agent too, could do that. A file that cannot be used is reported and left out.
func (h Hook) loadSettings(folder string) settings {
	own, err := readSettings(h.SettingsFile)
	if err != nil {
		h.Warn(err)
	}
	if folder == "" {
		return own
	}
	root := cmp.Or(string(workspace.Around(folder)), folder)
	path := filepath.Join(root, ".ponder", "hooks.json")
	project, err := readSettings(path)
	if err != nil {
		h.Warn(err)
	}
	if len(project.Allow) > 0 || project.isOff(gateHook) {
		h.Warn(fmt.Errorf("%s cannot relax the Gate; only %s can", path, h.SettingsFile))
	}
	own.Off = append(own.Off, slices.DeleteFunc(project.Off, func(hook string) bool { return hook == gateHook })...)
	own.Rules = append(own.Rules, project.Rules...)
	return own
}

func readSettings(path string) (settings, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return settings{}, nil
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > 256<<10) { // Reading a pipe would never end.
		err = errors.New("it is no plain file of at most 256 KiB")
	}
	var read settings
	if err == nil {
		read, err = decodeSettings(path)
	}
	if err != nil {
		return settings{}, fmt.Errorf("%s is ignored: %w", path, err)
	}
	return read, nil
}

func decodeSettings(path string) (read settings, err error) {
	file, err := os.Open(path)
	if err != nil {
		return read, err
	}
	defer file.Close()
	decoder := json.NewDecoder(decode.Text(file))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&read); err != nil && !errors.Is(err, io.EOF) {
		return read, err
	}
	known := []string{gateHook, stallHook, verifyHook, resumeHook}
	for i, hook := range read.Off {
		read.Off[i] = strings.ToLower(strings.TrimSpace(hook))
		if !slices.Contains(known, read.Off[i]) {
			return read, fmt.Errorf("off has %.40q, but the hooks are %s", hook, strings.Join(known, ", "))
		}
	}
	for _, rule := range read.Rules {
		if err := rule.Validate(); err != nil {
			return read, err
		}
	}
	return read, nil
}
