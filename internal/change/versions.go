package change

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A version is a file's mode and the hash of its content, as git writes them, with a space between.
// The version of a file that does not exist is empty.
type version string

const (
	modeFile       = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

func newVersion(mode, hash string) version {
	if mode == "000000" {
		return ""
	}
	return version(mode + " " + hash)
}

func (v version) mode() string {
	mode, _, _ := strings.Cut(string(v), " ")
	return mode
}

func (v version) hash() string {
	_, hash, _ := strings.Cut(string(v), " ")
	return hash
}

// A difference is one line of git's raw diff.
type difference struct{ before, after version }

// diff runs one of git's diff commands, and returns its differences by path.
func (t *Tree) diff(ctx context.Context, command string, args ...string) (map[string]difference, error) {
	options := []string{command, "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none"}
	output, err := t.Run(ctx, "", slices.Concat(options, args, []string{"--"})...)
	differences := map[string]difference{}
	for lines := fields(output); len(lines) >= 2; lines = lines[2:] {
		// A line has the modes, then the hashes, and then a letter. A merge has a mode and a hash for each parent.
		words := strings.Fields(strings.TrimLeft(lines[0], ":"))
		sides := len(words) / 2
		differences[lines[1]] = difference{
			before: newVersion(words[0], words[sides]),
			after:  newVersion(words[sides-1], words[2*sides-1]),
		}
	}
	return differences, err
}

// versionsIn returns the versions that some paths have in a git tree.
func (t *Tree) versionsIn(ctx context.Context, tree string, paths []string) (map[string]version, error) {
	versions := map[string]version{}
	if len(paths) == 0 {
		return versions, nil
	}
	args := []string{"--literal-pathspecs", "ls-tree", "-r", "-z", tree, "--"}
	if len(paths) <= 100 { // More might not fit a command line, so then the whole tree is listed.
		args = append(args, paths...)
	}
	output, err := t.Run(ctx, "", args...)
	for _, line := range fields(output) {
		about, path, _ := strings.Cut(line, "\t")
		words := strings.Fields(about)
		versions[path] = newVersion(words[0], words[2])
	}
	return versions, err
}

// An entry is a file that may have changed, with the version that it has in each place.
type entry struct {
	// path is from the top of the outermost tree, and in is the tree or the submodule that has the file.
	path string
	in   *Tree

	base, head, index, work version
	// pulled says that the file is in a submodule that has been moved to someone else's commit.
	pulled bool
}

// diskPath returns where the entry's file is.
func (e *entry) diskPath() string {
	return filepath.Join(e.in.Dir, strings.TrimPrefix(e.path, e.in.prefix))
}

// A listing has every path of a tree that git does not ignore.
type listing struct {
	known map[string]bool
	// unwatched are the paths whose changes git does not report: new files, and those that it was told to pass over.
	unwatched []string
}

func (t *Tree) list(ctx context.Context) (listing, error) {
	output, err := t.Run(ctx, "", "ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard")
	l := listing{known: map[string]bool{}}
	sparse := strings.Contains(output, "S ") && t.isSet(ctx, "core.sparseCheckout", false)
	for _, line := range fields(output) {
		tag, path := line[:1], strings.TrimSuffix(line[2:], "/")
		l.known[path] = true
		leftOutOfCheckout := sparse && strings.EqualFold(tag, "S") && !exists(filepath.Join(t.Dir, path))
		if tag != "H" && !leftOutOfCheckout {
			l.unwatched = append(l.unwatched, path)
		}
	}
	return l, err
}

// entries returns each file that may differ from a git tree in the last commit, the index or the work tree, and those
// in also. A changed submodule comes with the files in it.
func (t *Tree) entries(ctx context.Context, tree string, l listing, also []string) ([]*entry, error) {
	inWork, workErr := t.diff(ctx, "diff-index", tree)
	inIndex, indexErr := t.diff(ctx, "diff-index", "--cached", "--ita-invisible-in-index", tree)
	inHead, headErr := t.diff(ctx, "diff-tree", "-r", tree, t.Head)
	if err := errors.Join(workErr, indexErr, headErr); err != nil {
		return nil, err
	}
	reported := maps.Clone(inWork)
	maps.Copy(reported, inIndex)
	maps.Copy(reported, inHead)
	unreported := slices.DeleteFunc(slices.Concat(l.unwatched, also), func(path string) bool {
		_, found := reported[path]
		return found
	})
	versions, err := t.versionsIn(ctx, tree, unreported)
	if err != nil {
		return nil, err
	}
	for _, path := range unreported {
		reported[path] = difference{before: versions[path]}
	}
	var entries []*entry
	for _, path := range slices.Sorted(maps.Keys(reported)) {
		before := reported[path].before
		e := &entry{path: t.prefix + path, in: t, base: before, head: before, index: before}
		if d, found := inHead[path]; found {
			e.head = d.after
		}
		if d, found := inIndex[path]; found {
			e.index = d.after
		}
		entries = append(entries, e)
	}
	return entries, t.readWorkVersions(ctx, entries, l)
}

// readWorkVersions sets the version that each entry has in the work tree. Git's cached answer is not trusted.
func (t *Tree) readWorkVersions(ctx context.Context, entries []*entry, l listing) error {
	if len(entries) == 0 {
		return nil
	}
	honoursModes := t.isSet(ctx, "core.fileMode", true)
	sparse := t.isSet(ctx, "core.sparseCheckout", false)
	var files []*entry
	var names strings.Builder
	for _, e := range entries {
		path := strings.TrimPrefix(e.path, t.prefix)
		info, err := os.Lstat(e.diskPath())
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
			if sparse && t.isSkipped(ctx, path) {
				e.work = e.index
			}
		case err != nil:
			return err
		case info.IsDir():
			e.work = t.folderVersion(ctx, e, path)
		case !l.known[path]: // Git ignores it, so it is no longer part of the project.
		case info.Mode().Type() == fs.ModeSymlink:
			target, _ := os.Readlink(e.diskPath())
			hash, err := t.Run(ctx, filepath.ToSlash(target), "hash-object", "--stdin")
			if err != nil {
				return err
			}
			e.work = newVersion(modeLink, strings.TrimSpace(hash))
		case info.Mode().IsRegular():
			e.work = version(fileMode(info, e.index, honoursModes))
			files = append(files, e)
			names.WriteString(quote(path) + "\n")
		}
	}
	output, err := t.Run(ctx, names.String(), "hash-object", "--stdin-paths")
	hashes := strings.Fields(output)
	if err != nil || len(hashes) != len(files) {
		return fmt.Errorf("a changed file cannot be read: %w", err)
	}
	for i, e := range files {
		e.work = newVersion(e.work.mode(), hashes[i])
	}
	return nil
}

// isSkipped reports whether a sparse checkout leaves a file out.
func (t *Tree) isSkipped(ctx context.Context, path string) bool {
	line, _ := t.Line(ctx, "--literal-pathspecs", "ls-files", "-t", "--", path)
	return strings.HasPrefix(line, "S ")
}

// fileMode returns the mode that git would give a file. staged is its version in the index.
func fileMode(info fs.FileInfo, staged version, honoursModes bool) string {
	switch {
	case !honoursModes && staged != "":
		return staged.mode()
	case honoursModes && info.Mode()&0o100 != 0:
		return modeExecutable
	}
	return modeFile
}

// folderVersion returns the version of a path that is a folder. Only a submodule has one.
func (t *Tree) folderVersion(ctx context.Context, e *entry, path string) version {
	sub := t.submodule(ctx, path)
	switch {
	case sub != nil && !sub.isWorktreeOf(t):
		return newVersion(modeSubmodule, sub.Head)
	case sub == nil && e.index.mode() == modeSubmodule: // It is not checked out.
		return e.index
	}
	return ""
}

// inside returns the entries of the files in a submodule. known is false if they cannot be compared.
func (e *entry) inside(ctx context.Context) (entries []*entry, known bool, err error) {
	sub := e.in.submodule(ctx, strings.TrimPrefix(e.path, e.in.prefix))
	if sub == nil || e.work == "" {
		return nil, e.work == e.base, nil
	}
	empty, err := sub.Line(ctx, "hash-object", "-t", "tree", "--stdin")
	if err != nil {
		return nil, false, err
	}
	from := empty
	if sub.Head == "" {
		sub.Head = empty
	}
	if e.base.mode() == modeSubmodule {
		if from = sub.commit(ctx, e.base.hash()); from == "" {
			return nil, false, nil
		}
	}
	l, err := sub.list(ctx)
	if err != nil {
		return nil, false, err
	}
	if entries, err = sub.entries(ctx, from, l, nil); err != nil {
		return nil, false, err
	}
	// A commit that was fetched, and not made here, is a new version of a dependency. Nobody here wrote its lines.
	published, _ := sub.Line(ctx, "for-each-ref", "--count=1", "--contains", sub.Head, "refs/remotes")
	pulled := published != "" && !madeIn(sub.reflog(ctx, "HEAD"))[sub.Head]
	for _, inner := range entries {
		inner.pulled = pulled && inner.work == inner.head && inner.index == inner.head
	}
	return entries, true, nil
}
