package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A release is one version of a module, in Go's module cache. The fields are those of `go mod download -json`.
type release struct {
	Dir   string `json:"Dir"`
	GoMod string `json:"GoMod"` // Go makes this file for a version that has none.
	Error string `json:"Error"`
}

func download(ctx context.Context, module, version string) (release, error) {
	// Go runs outside the current module, so that it leaves that module's go.sum alone.
	output, err := runTool(ctx, os.TempDir(), "go", "mod", "download", "-json", "--", module+"@"+version)
	var r release
	if json.Unmarshal([]byte(output), &r) == nil && r.Error != "" {
		err = errors.New(r.Error)
	}
	if err == nil && r.Dir == "" {
		err = errors.New("go named no folder")
	}
	if err != nil {
		return release{}, fmt.Errorf("download %s@%s: %w", module, version, err)
	}
	return r, nil
}

// copyTo copies the release's go.mod, and each of its files that is wanted.
func (r release) copyTo(dir string, wanted func(name string) bool) error {
	err := fs.WalkDir(os.DirFS(r.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !wanted(name) {
			return err
		}
		return copyFile(filepath.Join(r.Dir, name), filepath.Join(dir, name))
	})
	if err != nil {
		return err
	}
	return copyFile(r.GoMod, filepath.Join(dir, "go.mod"))
}

func isTestFile(name string) bool {
	return strings.HasSuffix(name, "_test.go") || slices.Contains(strings.Split(name, "/"), "testdata")
}

// build makes a git repository in dir, in place of anything that is there. The older version and the record are
// committed, and the change is in the work tree. There are no tests in it, since they would give the slip away.
func (v variant) build(ctx context.Context, dir string) error {
	older, err := download(ctx, v.Module, v.From)
	if err != nil {
		return err
	}
	newer, err := download(ctx, v.Module, v.To)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := older.copyTo(dir, func(name string) bool { return !isTestFile(name) }); err != nil {
		return err
	}
	if err := writeScratchFile(filepath.Join(dir, recordPath), []byte(v.record())); err != nil {
		return err
	}
	if err := commitAll(ctx, dir); err != nil {
		return err
	}
	for _, name := range v.Files {
		if err := v.changeFile(newer, dir, name); err != nil {
			return err
		}
	}
	return nil
}

// changeFile makes a file in dir what it is in this variant. If the newer version has no such file, it is removed.
func (v variant) changeFile(newer release, dir, name string) error {
	path := filepath.Join(dir, name)
	source, err := os.ReadFile(filepath.Join(newer.Dir, name))
	if errors.Is(err, fs.ErrNotExist) && name != v.Slip.File {
		return os.Remove(path)
	}
	if err != nil {
		return err
	}
	if v.slipped && name == v.Slip.File {
		planted, err := v.Slip.plant(string(source))
		if err != nil {
			return err
		}
		source = []byte(planted)
	}
	return writeScratchFile(path, source)
}

func commitAll(ctx context.Context, dir string) error {
	for _, args := range [][]string{
		{"init", "--initial-branch", "main"},
		{"add", "--all", "--force"},
		{"-c", "user.name=eval", "-c", "user.email=eval@example.com", "commit", "--message", "Add the older version"},
	} {
		if _, err := runTool(ctx, dir, "git", args...); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return writeScratchFile(to, data)
}

// writeScratchFile does not wait for the disk, as replaceFile does. An unfinished repository is built again.
func writeScratchFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// runTool runs go or git in dir. It returns the standard output even if the tool fails.
func runTool(ctx context.Context, dir, tool string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, tool, args...)
	command.Dir = dir
	command.Env = cleanEnvironment()
	var stderr strings.Builder
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", tool, strings.Join(args, " "), err, strings.TrimSpace(stderr.String()))
	}
	return string(stdout), err
}

// cleanEnvironment leaves out the user's settings for Ponder and git, and any Go workspace.
func cleanEnvironment() []string {
	environment := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "PONDER_") || strings.HasPrefix(v, "GIT_")
	})
	return append(environment, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GOWORK=off")
}
