package change

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ponder/ponder/events"
)

// A Query says which change to look for.
type Query struct {
	Start Start
	// Base is a commit, a branch or a tag that the user has named, or "". It can add to the task's work, and never
	// hides any of it.
	Base string
	// Protected has the patterns of the paths that must not change.
	Protected []string
	// Folders has, for a pattern, the folders in which it was agreed. One with no entry was agreed in that of Start.
	Folders map[string][]string
	// Records are the files that hold the contract. They are no part of the change.
	Records []string
	// OtherRecords are no part of its text either, but an edit to one may touch a protected path.
	OtherRecords []string
	// AnyWork says that no task is known. Without a base, the change is then whatever the trunk does not have yet.
	AnyWork bool
}

// patterns returns each protected pattern, once for each folder that it may be meant from.
// top is the top of the work tree, with which a pattern may begin. It may be empty.
func (q Query) patterns(top string) (patterns []Pattern) {
	for _, text := range sortedOnce(slices.Clone(q.Protected)) {
		folders := sortedOnce(slices.Clone(q.Folders[text]))
		if len(folders) == 0 {
			folders = []string{q.Start.Folder}
		}
		for _, folder := range folders {
			pattern := NewPattern(strings.TrimPrefix(text, filepath.ToSlash(top)), folder)
			pattern.Text = text
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// A Survey is a change without its text. It is cheap enough to take whenever a verdict is shown.
type Survey struct {
	// Change has everything but Parts and LeftOut.
	events.Change

	tree *Tree
	base *base
	// files are those whose version in the work tree differs from the base, and all has every entry.
	files, all []*entry
	// discarded are the files that had uncommitted edits at the agreement, and no longer have.
	discarded []string
}

// maxNoted is the most files whose state is kept with an agreement.
const maxNoted = 2000

// Dirty returns the state of the files that differ from the last commit, so that they do not count as the task's work.
func (t *Tree) Dirty(ctx context.Context) ([]events.FileState, error) {
	if t.Head == "" {
		return nil, nil
	}
	l, err := t.list(ctx)
	if err != nil {
		return nil, err
	}
	entries, _, err := t.allEntries(ctx, t.Head, l, nil)
	entries = slices.DeleteFunc(entries, func(e *entry) bool {
		return e.work == e.base && e.index == e.base || e.pulled
	})
	// If there are too many, those that are committed matter most. The others then count as the task's.
	slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(len(b.base), len(a.base)) })
	var dirty []events.FileState
	for _, e := range entries[:min(len(entries), maxNoted)] {
		dirty = append(dirty, events.FileState{Path: e.path, Version: string(e.work), Staged: string(e.index)})
	}
	return dirty, err
}

// allEntries is like entries, but also looks into the submodules among them. opaque has those that it cannot look into.
func (t *Tree) allEntries(
	ctx context.Context, tree string, l listing, also []string,
) (entries []*entry, opaque []string, err error) {
	if entries, err = t.entries(ctx, tree, l, also); err != nil {
		return nil, nil, err
	}
	for i := 0; i < len(entries); i++ { // The list grows, so a submodule inside a submodule is reached too.
		e := entries[i]
		if e.work.mode() != modeSubmodule && e.base.mode() != modeSubmodule {
			continue
		}
		inner, known, err := e.inside(ctx)
		if err != nil {
			return nil, nil, err
		}
		if !known {
			opaque = append(opaque, e.path)
		}
		entries = append(entries, inner...)
	}
	return entries, opaque, nil
}

// Survey finds what the task has changed, wherever that is: in commits, the index, the work tree, submodules, and
// protected files that git ignores. It leaves out upstream's commits, and what was dirty before and has stayed so.
func (t *Tree) Survey(ctx context.Context, q Query) (*Survey, error) {
	s, err := t.survey(ctx, q)
	if ctx.Err() != nil {
		return nil, ctx.Err() // A git that was stopped says nothing about the change.
	}
	return s, err
}

func (t *Tree) survey(ctx context.Context, q Query) (*Survey, error) {
	if err := t.checkSettled(); err != nil {
		return nil, err
	}
	task, named, err := t.bases(ctx, q)
	if err != nil {
		return nil, err
	}
	l, err := t.list(ctx)
	if err != nil {
		return nil, err
	}
	p, err := t.protect(q, l)
	if err != nil {
		return nil, err
	}
	s := &Survey{tree: t, base: cmp.Or(task, &base{tree: named.commit, commit: named.commit})}
	s.Tree = true
	c := comparison{Survey: s, query: q, listing: l, protection: p, isTask: task != nil}
	if err := c.compareWith(ctx, s.base); err != nil {
		return nil, err
	}
	if task != nil && named.commit != "" {
		if err := c.widen(ctx, named.commit, t.isAncestor(ctx, named.commit, q.Start.Commit)); err != nil {
			return nil, err
		}
	}
	if err := c.compareIgnored(ctx); err != nil {
		return nil, err
	}
	s.Base = cmp.Or(named.commit, s.base.commit)
	if q.Base != "" {
		s.Ref = cmp.Or(named.branch, named.commit)
	}
	if task != nil {
		s.Agreed = t.commit(ctx, q.Start.Commit)
		s.Upstream = task.upstream
		s.UpstreamProtected = slices.DeleteFunc(slices.Clone(task.upstreamPaths), func(path string) bool {
			return len(p.covering(path)) == 0
		})
	}
	s.Unmatched = p.unmatched
	s.finish()
	return s, nil
}

// finish puts the lists in order, and seals them.
func (s *Survey) finish() {
	slices.SortStableFunc(s.files, func(a, b *entry) int { return cmp.Compare(a.path, b.path) })
	s.files = slices.CompactFunc(s.files, func(a, b *entry) bool { return a.path == b.path })
	s.discarded = sortedOnce(s.discarded)
	s.Touched = sortedOnce(s.Touched)
	s.Unread = sortedOnce(s.Unread)

	sum := sha256.New()
	s.Paths = slices.Clone(s.discarded)
	for _, e := range s.files {
		s.Paths = append(s.Paths, e.path)
		fmt.Fprintf(sum, "%q %q %q\n", e.path, e.base, e.work)
	}
	fmt.Fprintf(sum, "%q\n", s.discarded)
	var touches []string // How many patterns protect a file makes no difference.
	for _, touch := range s.Touched {
		touches = append(touches, fmt.Sprintf("protected %q %t", touch.Path, touch.Unsure))
	}
	fmt.Fprintln(sum, sortedOnce(touches))
	for _, file := range s.Unread {
		fmt.Fprintf(sum, "unread %q\n", file.Path)
	}
	s.Paths = sortedOnce(s.Paths)
	s.Digest = fmt.Sprintf("%.12x", sum.Sum(nil))
}

// sortedOnce sorts a list by how its items print, and drops the repeats.
func sortedOnce[T comparable](items []T) []T {
	slices.SortFunc(items, func(a, b T) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return slices.Compact(items)
}

// IsEmpty reports whether the task has changed nothing.
func (s *Survey) IsEmpty() bool { return len(s.Paths)+len(s.Touched)+len(s.Unread) == 0 }

// EditedSince reports whether some changed file was written or deleted at a time, or later.
func (s *Survey) EditedSince(then time.Time) bool {
	if len(s.files) == 0 {
		return !s.IsEmpty()
	}
	return slices.ContainsFunc(s.files, func(e *entry) bool {
		info, err := os.Lstat(e.diskPath())
		return err != nil || !info.ModTime().Before(then)
	})
}

// AtBase returns the text that a file has at the base, or "" if it is not there.
func (s *Survey) AtBase(ctx context.Context, path string) string {
	i := slices.IndexFunc(s.all, func(e *entry) bool { return e.path == path })
	switch {
	case i < 0:
		return s.tree.blobText(ctx, s.base.tree+":"+path)
	case s.all[i].base == "":
		return ""
	}
	return s.all[i].in.blobText(ctx, s.all[i].base.hash())
}

// Deleted returns the files that the base has, and the work tree has not.
func (s *Survey) Deleted() []string {
	return s.pathsWhere(func(e *entry) bool { return e.base != "" && e.work == "" })
}

// Differing returns every file that differs from the base, the records too.
func (s *Survey) Differing() []string {
	return s.pathsWhere(func(e *entry) bool { return e.base != e.work })
}

func (s *Survey) pathsWhere(wanted func(*entry) bool) (paths []string) {
	for _, e := range s.all {
		if wanted(e) {
			paths = append(paths, e.path)
		}
	}
	return sortedOnce(paths)
}
