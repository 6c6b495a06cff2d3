// Package workspace lets roles read, grep and glob in one folder, and nowhere else.
package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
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
		return errCredentials
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("there is no such file")
	case err == nil && info.IsDir():
		return errors.New("that is a folder; use glob")
	case !regular(root, name):
		return errSpecial
	}
	return errors.New("git ignores that file")
}

var errPrivateKey = errors.New("the file holds a private key")

// contents reads a text file. It also returns how many bytes it replaced because they are not UTF-8.
func contents(root *os.Root, name string) (text string, replaced int, err error) {
	file, err := root.Open(name)
	if err != nil {
		return "", 0, errors.New("the file cannot be opened")
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(decode.Text(file), maxFileBytes+1))
	text, replaced = decode.Repair(string(content))
	switch {
	case err != nil:
		return "", 0, errors.New("the file cannot be read")
	case len(content) > maxFileBytes:
		return "", 0, fmt.Errorf("the file is over %d MiB", maxFileBytes>>20)
	case strings.Contains(text, "\x00") || !utf8.ValidString(text):
		return "", 0, errors.New("the file is binary, or not UTF-8")
	case actors.HoldsKey(text):
		return "", 0, errPrivateKey
	}
	return text, replaced, nil
}

func lines(text string) []string { return strings.Split(decode.Clean(text), "\n") }
