package workspace

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/internal/change"
)

var errNoGit = errors.New("git could not say which files are ignored")

// The reasons why a file that git does not ignore is left off the list.
var (
	errCredentials = errors.New("such a file may hold credentials")
	errSpecial     = errors.New("that is a link or a special file")
	errRepository  = errors.New("the submodule is not checked out, or git cannot read it")
)

// A listing has the files that may be read: regular files that git does not ignore and that hold no credentials.
// Every look-up goes through one. Symbolic links are left out, so that a link cannot lead to a file that is not listed.
type listing struct {
	top     string
	files   []string
	leftOut map[string]error
	// realFolders remembers whether a folder has no link anywhere in its path.
	realFolders map[string]bool
}

// list lists the workspace with its submodules and nested repositories. If only is not empty, git is asked about that
// path alone, and the rest of the tree is not walked.
func (w Workspace) list(ctx context.Context, only string) (*listing, error) {
	l := &listing{top: string(w), leftOut: map[string]error{}, realFolders: map[string]bool{".": true}}
	err := l.addRepository(ctx, ".", only)
	slices.Sort(l.files)
	l.files = slices.Compact(l.files)
	return l, err
}

// addRepository adds what git lists in a folder. Both paths are from the top of the workspace.
func (l *listing) addRepository(ctx context.Context, folder, only string) error {
	names, err := gitFiles(ctx, filepath.Join(l.top, folder), folder != ".", l.pathspec(folder, only))
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return err
		}
		if name = path.Join(folder, name); name == folder {
			continue
		}
		info, err := os.Lstat(filepath.Join(l.top, name))
		switch {
		case err != nil: // It has been deleted, and git does not know yet.
		case actors.HoldsSecrets(name):
			l.leftOut[name] = errCredentials
		case !l.isRealFolder(path.Dir(name)) || !info.IsDir() && !info.Mode().IsRegular():
			l.leftOut[name] = errSpecial
		case !info.IsDir():
			l.files = append(l.files, name)
		case only != "" && !strings.HasPrefix(only, name+"/"): // The path that is asked for is not in this repository.
		case !l.isRepository(name) || l.addRepository(ctx, name, only) != nil:
			l.leftOut[name] = errRepository
		}
	}
	return nil
}

// pathspec returns what to ask the repository in a folder about a path: the path itself, or the next repository on
// the way to it, since git does not look inside that.
func (l *listing) pathspec(folder, only string) string {
	if only == "" {
		return "."
	}
	for parent := path.Dir(only); parent != folder && parent != "."; parent = path.Dir(parent) {
		if l.isRepository(parent) {
			only = parent
		}
	}
	return strings.TrimPrefix(only, folder+"/")
}

func (l *listing) isRepository(folder string) bool {
	_, err := os.Lstat(filepath.Join(l.top, folder, ".git"))
	return err == nil
}

func (l *listing) isRealFolder(folder string) bool {
	if _, known := l.realFolders[folder]; !known {
		info, err := os.Lstat(filepath.Join(l.top, folder))
		l.realFolders[folder] = err == nil && info.IsDir() && l.isRealFolder(path.Dir(folder))
	}
	return l.realFolders[folder]
}

// gitFiles returns the paths that git does not ignore. A repository inside the folder is one path.
func gitFiles(ctx context.Context, folder string, nested bool, pathspec string) ([]string, error) {
	git := change.Git{Dir: folder, Nested: nested}
	if !nested && Around(folder) == "" {
		// Outside a repository, an empty one makes git honour the folder's .gitignore files all the same.
		empty, err := os.MkdirTemp("", "ponder-git-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(empty)
		if _, err := git.Line(ctx, "init", "-q", "--bare", empty); err != nil {
			return nil, errNoGit
		}
		git.Env = []string{"GIT_DIR=" + empty, "GIT_WORK_TREE=" + folder}
	}
	listed, err := git.Run(ctx, "", "--literal-pathspecs",
		"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", pathspec)
	if err != nil {
		return nil, errNoGit
	}
	return strings.Split(listed, "\x00"), nil
}
