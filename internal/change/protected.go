package change

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
)

// builtFolders hold what tools make. If git ignores one, a pattern reaches into it only by naming it. Otherwise
// running the tests would break a boundary.
var builtFolders = []string{
	"node_modules", "__pycache__", ".venv", "venv", ".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".cache",
	".gradle", ".next", ".nuxt", ".terraform", "build", "coverage", "dist", "obj", "out", "target", ".ds_store",
}

// A protection is the protected paths of one work tree.
type protection struct {
	patterns []Pattern
	// unmatched has the patterns that match no file.
	unmatched []string
	// ignored has the protected files that git does not list, and submodules has those with a protected file in them.
	ignored, submodules []string
}

// protect finds the files that a query protects.
func (t *Tree) protect(q Query, l listing) (*protection, error) {
	p := &protection{}
	if len(q.Protected) == 0 {
		return p, nil
	}
	files := make([]string, 0, len(l.known))
	for file := range l.known {
		files = append(files, fold(file))
	}
	var unlisted []Pattern
	for _, pattern := range q.patterns(t.Dir) {
		// A path that is not there from the top may have been meant from some folder below it.
		if !slices.ContainsFunc(files, pattern.covers) {
			pattern = pattern.atAnyDepth()
		}
		if !slices.ContainsFunc(files, pattern.covers) {
			unlisted = append(unlisted, pattern)
		}
		p.patterns = append(p.patterns, pattern)
	}
	if err := p.findIgnored(t, l); err != nil {
		return nil, err
	}
	for _, pattern := range unlisted {
		if !slices.ContainsFunc(p.ignored, pattern.Covers) {
			p.unmatched = append(p.unmatched, pattern.Text)
		}
	}
	p.unmatched = slices.Compact(p.unmatched)
	return p, nil
}

// covering returns the patterns that protect a file.
func (p *protection) covering(file string) (patterns []string) {
	for _, pattern := range p.patterns {
		if pattern.Covers(file) {
			patterns = append(patterns, pattern.Text)
		}
	}
	return patterns
}

// below returns an unsure touch for each pattern that names something in a submodule whose files cannot be compared.
func (p *protection) below(submodule string) (touches []events.Touch) {
	for _, pattern := range p.patterns {
		if pattern.leadsInto(submodule) && !pattern.Covers(submodule) {
			touch := events.Touch{Pattern: pattern.Text, Path: submodule, Where: events.InSubmodule, Unsure: true}
			touches = append(touches, touch)
		}
	}
	return touches
}

// findIgnored walks the work tree for protected files that git does not list.
func (p *protection) findIgnored(t *Tree, l listing) error {
	err := fs.WalkDir(os.DirFS(t.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
			return nil // What the user cannot read, their agent cannot have changed.
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name() == ".git" || p.passesOver(name) || isWorktree(t.Dir, name)):
			return fs.SkipDir
		case entry.IsDir() || l.known[name] || entry.Name() == ".git" || p.passesOver(name):
		case len(p.covering(name)) > 0:
			p.ignored = append(p.ignored, name)
			if outer := t.outermost(name); outer != name && l.known[outer] {
				p.submodules = append(p.submodules, outer)
			}
		}
		return nil
	})
	p.submodules = sortedOnce(p.submodules)
	return err
}

// passesOver reports whether a file or a folder is one that tools make, and no pattern names it.
func (p *protection) passesOver(name string) bool {
	base := strings.ToLower(path.Base(name))
	return slices.Contains(builtFolders, base) && !slices.ContainsFunc(p.patterns, func(pattern Pattern) bool {
		return slices.Contains(strings.Split(fold(pattern.Text), "/"), base)
	})
}

// isWorktree reports whether a folder is a second work tree that someone has put inside the first.
func isWorktree(top, folder string) bool {
	link, _ := os.ReadFile(filepath.Join(top, folder, ".git")) // Most folders have no such file.
	return strings.Contains(filepath.ToSlash(string(link)), "/worktrees/") &&
		!strings.Contains(string(link), "/modules/")
}

// withoutSubmoduleFiles returns the ignored files, without those that a submodule's own git lists.
func (p *protection) withoutSubmoduleFiles(ctx context.Context, t *Tree) []string {
	files := slices.Clone(p.ignored)
	for _, name := range p.submodules {
		sub := t.submodule(ctx, name)
		if sub == nil {
			continue
		}
		listed, _ := sub.Run(ctx, "", "ls-files", "-z", "--recurse-submodules") // Without it, they are all compared.
		known := map[string]bool{}
		for _, file := range fields(listed) {
			known[sub.prefix+file] = true
		}
		files = slices.DeleteFunc(files, func(file string) bool { return known[file] })
	}
	return files
}

// NoteProtected returns the state of the protected files that git does not watch, for a survey to compare with.
func (t *Tree) NoteProtected(ctx context.Context, q Query) (*events.TreeNoted, error) {
	l, err := t.list(ctx)
	if err != nil {
		return nil, err
	}
	p, err := t.protect(q, l)
	if err != nil {
		return nil, err
	}
	noted := &events.TreeNoted{Unmatched: p.unmatched}
	files := p.withoutSubmoduleFiles(ctx, t)
	if len(files) > maxNoted {
		return noted, nil // No pattern is noted, so these files are judged by their times.
	}
	noted.Patterns = q.Protected
	for _, file := range files {
		noted.Files = append(noted.Files, events.FileState{Path: file, Version: t.contentHash(file)})
	}
	return noted, nil
}

// contentHash returns a hash of a file, or of where a link leads. It is "" if there is no such file.
func (t *Tree) contentHash(name string) string {
	name = filepath.Join(t.Dir, name)
	info, err := os.Lstat(name)
	if err != nil {
		return ""
	}
	sum := sha256.New()
	if target, err := os.Readlink(name); err == nil {
		fmt.Fprintln(sum, target)
		info, _ = os.Stat(name)
	}
	if info != nil && info.Mode().IsRegular() {
		file, err := os.Open(name)
		if err != nil {
			return "unreadable"
		}
		defer file.Close()
		_, _ = io.Copy(sum, file) // A read that fails gives another hash, and so counts as a change.
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}

// compareIgnored compares the protected files that git does not list with what was noted of them. If nothing was, a
// file that has been written since the agreement may or may not have changed.
func (c *comparison) compareIgnored(ctx context.Context) error {
	start := c.query.Start
	files := c.protection.withoutSubmoduleFiles(ctx, c.tree)
	was := map[string]string{}
	var notedPatterns []string
	if start.Noted != nil {
		for _, state := range start.Noted.Files {
			was[state.Path] = state.Version
		}
		if c.tree.Is(start.Root) {
			notedPatterns = start.Noted.Patterns
			files = sortedOnce(append(files, slices.Collect(maps.Keys(was))...))
		}
	}
	if len(files) > 0 && start.Time.IsZero() {
		start.Time = c.tree.commitTime(ctx, c.base.commit)
	}
	dirty := c.dirty()
	for _, file := range files {
		isNoted := slices.ContainsFunc(c.protection.covering(file), func(pattern string) bool {
			return slices.Contains(notedPatterns, pattern)
		})
		info, err := os.Lstat(filepath.Join(c.tree.Dir, file))
		switch {
		case dirty[file] != nil || slices.Contains(c.query.Records, file): // Git listed it then, and compares it.
		case !isNoted && (err != nil || info.ModTime().Before(start.Time)):
		case c.tree.contentHash(file) != was[file]:
			c.touch(events.Touch{Path: file, Where: events.InIgnored, Unsure: !isNoted})
		}
	}
	return ctx.Err()
}
