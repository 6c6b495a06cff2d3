package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"

	"github.com/ponder/ponder/actors/guard"
	"github.com/ponder/ponder/internal/decode"
)

// The hooks, by the names under which they are switched off.
const (
	gateHook    = "gate"
	stallHook   = "stall"
	verifyHook  = "verify"
	resumeHook  = "resume"
	protectHook = "protect"
	clausesHook = "clauses"
	planHook    = "plan"
)

var hookNames = []string{gateHook, stallHook, verifyHook, resumeHook, protectHook, clausesHook, planHook}

// settings are the content of a hooks.json.
type settings struct {
	Off   []string     `json:"off"`
	Allow []string     `json:"allow"`
	Rules []guard.Rule `json:"rules"`

	problems []error // what in the files could not be used
}

func (s settings) isOff(hook string) bool { return slices.Contains(s.Off, hook) }

// CheckSettings returns what is wrong with the user's own settings, and with those of the project around a folder.
func CheckSettings(ownFile, folder string) []error { return loadSettings(ownFile, folder).problems }

// GuardOptions returns the rules that the guard applies to a command in a folder.
func GuardOptions(ownFile, folder string) guard.Options {
	return loadSettings(ownFile, folder).guard(folder)
}

func (s settings) guard(folder string) guard.Options {
	return guard.Options{Folder: folder, Extra: s.Rules, Allowed: s.Allow}
}

// loadSettings joins the user's settings and the project's. A project may add rules, but it cannot relax the Gate:
// anyone who can commit to it, the agent too, could do that.
func loadSettings(ownFile, folder string) settings {
	own := readSettings(ownFile)
	if folder == "" {
		return own
	}
	path := filepath.Join(event{folder: folder}.project(), ".ponder", "hooks.json")
	project := readSettings(path)
	own.problems = append(own.problems, project.problems...)
	if len(project.Allow) > 0 || project.isOff(gateHook) {
		own.problems = append(own.problems, fmt.Errorf("%s cannot relax the Gate; only %s can", path, ownFile))
	}
	own.Off = append(own.Off, slices.DeleteFunc(project.Off, func(hook string) bool { return hook == gateHook })...)
	own.Rules = append(own.Rules, project.Rules...)
	return own
}

// readSettings returns as much of a file as can be used. One faulty rule does not take the others with it.
func readSettings(path string) settings {
	read, err := decodeSettings(path)
	if errors.Is(err, fs.ErrNotExist) {
		return settings{}
	} else if err != nil {
		return settings{problems: []error{fmt.Errorf("%s is ignored: %w", path, err)}}
	}
	for i, hook := range read.Off {
		read.Off[i] = strings.ToLower(strings.TrimSpace(hook))
		if !slices.Contains(hookNames, read.Off[i]) {
			read.problems = append(read.problems,
				fmt.Errorf("%s: off has %.40q, but the hooks are %s", path, hook, strings.Join(hookNames, ", ")))
		}
	}
	for _, rule := range read.Rules {
		if err := rule.Validate(); err != nil {
			read.problems = append(read.problems, fmt.Errorf("%s: %w", path, err))
		}
	}
	return read
}

// decodeSettings also takes comments and trailing commas, as editors' own settings do, and pasted no-break spaces.
func decodeSettings(path string) (read settings, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return read, err
	}
	if !info.Mode().IsRegular() || info.Size() > 256<<10 { // Reading a pipe would never end.
		return read, errors.New("it is no plain file of at most 256 KiB")
	}
	file, err := os.Open(path)
	if err != nil {
		return read, err
	}
	defer file.Close()
	content, err := io.ReadAll(decode.Text(file))
	if err != nil {
		return read, err
	}
	plain := strings.NewReplacer("\u00a0", " ", `\u00a0`, " ", "\u202f", " ", "\u3000", " ").Replace(string(content))
	decoder := json.NewDecoder(bytes.NewReader(jsonc.ToJSON([]byte(plain))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&read); err != nil && !errors.Is(err, io.EOF) {
		return read, err
	}
	if decoder.More() {
		return read, errors.New("there is more text after its closing brace")
	}
	return read, nil
}
