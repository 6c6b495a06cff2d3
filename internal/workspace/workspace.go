// Package workspace lets roles read, grep and glob in one folder, and nowhere else.
package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/internal/decode"
)

const maxFileBytes = 1 << 20

// A Workspace is a folder, by its absolute path.
type Workspace string

// Open checks that a folder can be a workspace.
func Open(dir string) (Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		_, err = os.ReadDir(dir)
	}
	if err != nil {
		return "", actors.Refuse(actors.ErrInvalid,
			"cannot use the workspace: %v (give a folder, or --workspace none)", err)
	}
	if actors.HoldsSecrets(filepath.Base(dir) + "/x") {
		return "", actors.Refuse(actors.ErrInvalid,
			"%s may hold credentials, so it cannot be the workspace; use --workspace none", dir)
	}
	return Workspace(dir), nil
}

// Around returns the git work tree that a folder is in, or "" if there is none.
func Around(dir string) Workspace {
	dir, err := filepath.Abs(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return Workspace(dir)
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// files lists the files that may be read: regular files that git does not ignore and that
// hold no credentials. Every look-up goes through this list. Symbolic links are
// left out, so that a link cannot lead to a file that is not on the list.
func (w Workspace) files(ctx context.Context, root *os.Root) ([]string, error) {
	git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false",
		"ls-files", "-z", "--cached", "--others", "--exclude-standard")
	git.Dir = string(w)
	if Around(git.Dir) == "" {
		// Outside a repository, an empty one makes git honour the folder's .gitignore files all the same.
		empty, err := os.MkdirTemp("", "ponder-git-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(empty)
		if err := exec.CommandContext(ctx, "git", "init", "-q", "--bare", empty).Run(); err != nil {
			return nil, errNoGit
		}
		git.Env = append(os.Environ(), "GIT_DIR="+empty, "GIT_WORK_TREE="+git.Dir)
	}
	listed, err := git.Output()
	if err != nil {
		return nil, errNoGit
	}
	names := slices.Compact(slices.Sorted(strings.SplitSeq(string(listed), "\x00")))
	return slices.DeleteFunc(names, func(name string) bool {
		return actors.HoldsSecrets(name) || !regular(root, name)
	}), nil
}

var errNoGit = errors.New("git could not say which files are ignored")

// regular reports whether name is a regular file, with no symbolic link anywhere in its path.
func regular(root *os.Root, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
			return false
		}
	}
	info, err := root.Lstat(name)
	return err == nil && info.Mode().IsRegular()
}

// whyNot says why a file is not on the list.
func whyNot(root *os.Root, name string) error {
	info, err := root.Lstat(name)
	switch {
	case !filepath.IsLocal(name):
		return errors.New("the path leaves the workspace; give one relative to its root")
	case actors.HoldsSecrets(name):
		return errors.New("such a file may hold credentials")
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("there is no such file")
	case err == nil && info.IsDir():
		return errors.New("that is a folder; use glob")
	case !regular(root, name):
		return errors.New("that is a link or a special file")
	}
	return errors.New("git ignores that file")
}

// lines reads a text file.
func lines(root *os.Root, name string) ([]string, error) {
	file, err := root.Open(name)
	if err != nil {
		return nil, errors.New("the file cannot be opened")
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(decode.Text(file), maxFileBytes+1))
	switch {
	case err != nil:
		return nil, errors.New("the file cannot be read")
	case len(content) > maxFileBytes:
		return nil, fmt.Errorf("the file is over %d MiB", maxFileBytes>>20)
	case bytes.IndexByte(content, 0) >= 0 || !utf8.Valid(content):
		return nil, errors.New("the file is binary, or not UTF-8")
	case actors.HoldsKey(string(content)):
		return nil, errors.New("the file holds a private key")
	}
	return strings.Split(decode.Clean(string(content)), "\n"), nil
}
