package change

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Tree is a git work tree. None of its methods writes anything in the repository.
// It is not safe for concurrent use, and the caller must close it.
type Tree struct {
	// Git runs at the top of the work tree.
	Git
	// Head is the commit that is checked out. It is empty before the first commit.
	Head string
	// Branch is the branch that is checked out, or "" if there is none.
	Branch string

	gitDir    string // this work tree's own
	commonDir string // shared by all the work trees of the repository
	// prefix is the path of a submodule from the top of the outermost tree. It is empty or ends with a slash.
	prefix  string
	scratch string // a temporary folder, once one is needed
	// submodules are those that have been opened, by their paths in this tree.
	submodules map[string]*Tree
}

// Open opens the work tree that a folder is in. The error is a refusal that says what the user can do.
func Open(ctx context.Context, dir string) (*Tree, error) {
	if dir == "" {
		return nil, invalid("there is no git repository here; run this inside the project, %s", orGiveADiff)
	}
	if _, err := exec.LookPath("git"); err != nil {
		return nil, invalid("git is not installed, or not on the PATH; install it, %s", orGiveADiff)
	}
	return open(ctx, Git{Dir: dir})
}

const orGiveADiff = "or give the change as a diff (--result FILE)"

func open(ctx context.Context, git Git) (*Tree, error) {
	output, err := git.Line(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir")
	paths := strings.Split(output, "\n")
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && !strings.Contains(err.Error(), "not a git repository"):
		return nil, invalid("cannot read a git repository at %.200q (%v); put that right, "+orGiveADiff, git.Dir, err)
	case err != nil || len(paths) != 3:
		return nil, invalid("%.200q is not the work tree of a git repository; run this in one, "+orGiveADiff, git.Dir)
	}
	t := &Tree{Git: git, gitDir: paths[1], commonDir: paths[2], submodules: map[string]*Tree{}}
	if !filepath.IsAbs(t.commonDir) {
		t.commonDir = filepath.Join(realPath(git.Dir), t.commonDir)
	}
	t.Dir = filepath.FromSlash(paths[0])
	t.Head = t.commit(ctx, "HEAD")
	branch, _ := t.Line(ctx, "symbolic-ref", "--quiet", "HEAD") // It fails if no branch is checked out.
	t.Branch = strings.TrimPrefix(branch, "refs/heads/")
	return t, ctx.Err()
}

// Close removes the tree's temporary files.
func (t *Tree) Close() {
	if t.scratch != "" {
		_ = os.RemoveAll(t.scratch) // The system clears its temporary folder too.
	}
}

// scratchPath returns a path in the tree's temporary folder.
func (t *Tree) scratchPath(name string) (path string, err error) {
	if t.scratch == "" {
		t.scratch, err = os.MkdirTemp("", "ponder-git-")
	}
	return filepath.Join(t.scratch, name), err
}

// Is reports whether a folder is the top of this work tree, under any name.
func (t *Tree) Is(dir string) bool { return dir != "" && realPath(dir) == realPath(t.Dir) }

// Worktrees returns the top of every work tree of the repository, this one included.
func (t *Tree) Worktrees(ctx context.Context) []string {
	dirs := []string{t.Dir}
	listing, _ := t.Line(ctx, "worktree", "list", "--porcelain") // Without the list, only this one is known.
	for line := range strings.SplitSeq(listing, "\n") {
		dir, found := strings.CutPrefix(line, "worktree ")
		if found && !t.Is(dir) && exists(filepath.Join(dir, ".git")) {
			dirs = append(dirs, filepath.FromSlash(dir))
		}
	}
	return dirs
}

// IsAmong reports whether a folder is one of some folders, under any name.
func IsAmong(dir string, dirs []string) bool {
	dir = realPath(dir)
	return slices.ContainsFunc(dirs, func(other string) bool { return realPath(other) == dir })
}

// commit returns the full hash of the commit that a name stands for, or "" if there is none.
func (t *Tree) commit(ctx context.Context, name string) string {
	hash, err := t.Line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return ""
	}
	return hash
}

// mergeBase returns the last commit that the first commit shares with any of the others, or "" if there is none.
func (t *Tree) mergeBase(ctx context.Context, commits ...string) string {
	hash, _ := t.Line(ctx, append([]string{"merge-base"}, commits...)...)
	return hash
}

func (t *Tree) isAncestor(ctx context.Context, older, newer string) bool {
	return older == newer || t.mergeBase(ctx, older, newer) == older
}

func (t *Tree) isShallow(ctx context.Context) bool {
	answer, _ := t.Line(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true"
}

// isSet reports whether a setting of git's is true. byDefault is its value if nobody has set it.
func (t *Tree) isSet(ctx context.Context, setting string, byDefault bool) bool {
	value, err := t.Line(ctx, "config", "--type=bool", "--get", setting)
	if err != nil {
		return byDefault
	}
	return value == "true"
}

// checkSettled refuses a tree that is in the middle of a merge or a rebase. It then holds half of someone else's work.
func (t *Tree) checkSettled() error {
	for _, name := range []string{"MERGE_HEAD", "rebase-merge", "rebase-apply"} {
		if exists(filepath.Join(t.gitDir, name)) {
			return invalid("a merge or a rebase is under way in %.200q; finish it or abort it first", t.Dir)
		}
	}
	return nil
}

// submodule opens the repository at a path of this tree. It returns nil if none is checked out there.
func (t *Tree) submodule(ctx context.Context, path string) *Tree {
	if sub, tried := t.submodules[path]; tried {
		return sub
	}
	t.submodules[path] = nil
	dir := filepath.Join(t.Dir, path)
	if !exists(filepath.Join(dir, ".git")) {
		return nil
	}
	sub, err := open(ctx, Git{Dir: dir, Nested: true})
	if err != nil || !sub.Is(dir) {
		return nil
	}
	sub.prefix = t.prefix + path + "/"
	t.submodules[path] = sub
	return sub
}

// isWorktreeOf reports whether two trees belong to one repository.
func (t *Tree) isWorktreeOf(other *Tree) bool {
	return realPath(t.commonDir) == realPath(other.commonDir)
}

// Grep returns the Markdown files that have a text in them, and that git does not ignore.
func (t *Tree) Grep(ctx context.Context, text string) []string {
	// It fails if there is no match.
	output, _ := t.Run(ctx, "", "grep", "--untracked", "-z", "-l", "-F", "-e", text, "--", ":(icase)*.md")
	return fields(output)
}

// FirstVersion returns the text that a file had when it was first committed, or "" if it never was.
func (t *Tree) FirstVersion(ctx context.Context, path string) string {
	// With this threshold git follows a file that was moved, and does not take a similar one for it.
	output, _ := t.Run(ctx, "", "log", "--follow", "--find-renames=90%", "--diff-filter=AC", "--format=%H", "-z",
		"--name-only", "--max-count=1", "--", ":(literal)"+path)
	added := fields(output)
	if len(added) != 2 {
		return ""
	}
	return t.blobText(ctx, added[0]+":"+strings.TrimPrefix(added[1], "\n"))
}

// blobText returns the start of an object's content, or "" if there is no such object.
func (t *Tree) blobText(ctx context.Context, name string) string {
	text, _, _ := t.RunUpTo(ctx, maxTotalBytes, "", "cat-file", "blob", name)
	return text
}

// fields splits git's output at its NUL bytes.
func fields(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// realPath returns a path with no link in it. A path that does not exist is returned as it is.
func realPath(path string) string {
	absolute, _ := filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	return path
}

// alternates returns the variable that lets another store of objects read this repository's.
func (t *Tree) alternates() string {
	return "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quote(filepath.Join(t.commonDir, "objects"))
}

// commitTime returns when a commit was made.
func (t *Tree) commitTime(ctx context.Context, commit string) time.Time {
	output, _ := t.Line(ctx, "log", "--max-count=1", "--no-show-signature", "--format=%ct", commit, "--")
	seconds, _ := strconv.ParseInt(output, 10, 64) // After an error, everything counts as newer than the commit.
	return time.Unix(seconds, 0)
}
