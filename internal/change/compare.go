package change

import (
	"context"
	"maps"
	"slices"

	"github.com/ponder/ponder/events"
)

// A comparison fills in a survey.
type comparison struct {
	*Survey
	query      Query
	listing    listing
	protection *protection
	isTask     bool
}

// compareWith adds every file that differs from a base.
func (c *comparison) compareWith(ctx context.Context, b *base) error {
	dirty := c.dirty()
	also := slices.Concat(slices.Collect(maps.Keys(b.before)), c.protection.submodules)
	for path := range dirty {
		also = append(also, c.tree.outermost(path))
	}
	entries, opaque, err := c.tree.allEntries(ctx, b.tree, c.listing, also)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if before, overridden := b.before[e.path]; overridden {
			e.base = before
		}
		if other, found := b.either[e.path]; found && other == e.head {
			e.base = other
		}
		c.all = append(c.all, e)
		switch {
		case slices.Contains(c.query.Records, e.path):
		case slices.Contains(c.query.OtherRecords, e.path):
			editedBefore := dirty[e.path] != nil && dirty[e.path].Version == string(e.work)
			if e.base != "" && e.work != e.base && !editedBefore {
				c.touch(events.Touch{Path: e.path, Where: events.InWorkTree})
			}
		default:
			c.compare(e, dirty[e.path], slices.Contains(b.upstreamPaths, c.tree.outermost(e.path)))
		}
		delete(dirty, e.path)
	}
	for path := range dirty { // Only a file in a submodule can be left, and it is back at its committed version.
		if c.tree.Is(c.query.Start.Root) && !slices.Contains(c.query.Records, path) {
			c.discarded = append(c.discarded, path)
			c.touch(events.Touch{Path: path, Where: events.InWorkTree})
		}
	}
	for _, path := range opaque {
		c.Touched = append(c.Touched, c.protection.below(path)...)
	}
	return nil
}

// dirty returns the files that were dirty at the agreement, by their paths.
func (c *comparison) dirty() map[string]*events.FileState {
	dirty := map[string]*events.FileState{}
	for _, state := range c.query.Start.Dirty {
		dirty[state.Path] = &state
	}
	return dirty
}

// outermost returns the path of the submodule that holds a file, or the file's own path if it is in none.
func (t *Tree) outermost(path string) string {
	for i, b := range []byte(path) {
		if b == '/' && exists(t.Dir+"/"+path[:i]+"/.git") {
			return path[:i]
		}
	}
	return path
}

// compare decides what has become of one file. was is its state at the agreement, if it was dirty then.
func (c *comparison) compare(e *entry, was *events.FileState, upstreamChanged bool) {
	unchanged := []version{e.base}
	expected := e.base
	if was != nil {
		unchanged = append(unchanged, version(was.Version), version(was.Staged))
		// Another work tree never had those edits, unless they were carried over to it.
		if c.tree.Is(c.query.Start.Root) || e.work == version(was.Version) {
			expected = version(was.Version)
		}
	}
	if upstreamChanged && c.isBehind(e) {
		return
	}
	switch {
	case e.work != expected && e.work == e.base:
		c.discarded = append(c.discarded, e.path)
		c.touch(events.Touch{Path: e.path, Where: events.InWorkTree})
	case e.work != expected:
		if !e.pulled {
			c.files = append(c.files, e)
		}
		// Git has merged the earlier edits with upstream's, and only a hash of the earlier edits was kept.
		unsure := was != nil && upstreamChanged
		c.touch(events.Touch{Path: e.path, Where: events.InWorkTree, Unsure: unsure, Committed: e.work == e.head})
	case !slices.Contains(unchanged, e.head):
		c.hidden(e.path, events.InCommit)
	case !slices.Contains(unchanged, e.index):
		c.hidden(e.path, events.InIndex)
	case e.work != e.base && (!c.isTask || c.query.Base != "") && !e.pulled:
		c.files = append(c.files, e) // The user has asked for everything since a base.
	}
}

// isBehind reports whether an entry differs only because upstream has moved a submodule, and git has not checked the
// new commit out yet.
func (c *comparison) isBehind(e *entry) bool {
	outer := c.tree.outermost(e.path)
	i := slices.IndexFunc(c.all, func(other *entry) bool { return other.path == outer })
	if i < 0 || c.all[i].base.mode() != modeSubmodule {
		return false
	}
	link := c.all[i]
	return link.index == link.base && link.head == link.base && (e == link || e.pulled)
}

// hidden notes a file that is unchanged in the work tree, but changed where the next push would take it from.
func (c *comparison) hidden(path string, where events.Place) {
	c.touch(events.Touch{Path: path, Where: where})
	c.Unread = append(c.Unread, events.LeftOut{Path: path, Reason: string(where)})
}

// touch notes that a file has changed, for each pattern that protects it.
func (c *comparison) touch(touch events.Touch) {
	for _, touch.Pattern = range c.protection.covering(touch.Path) {
		c.Touched = append(c.Touched, touch)
	}
}

// widen adds the files that differ from a named base. If that is older than the task, the text starts there.
func (c *comparison) widen(ctx context.Context, commit string, isOlder bool) error {
	if commit == c.base.tree && len(c.base.before) == 0 {
		return nil
	}
	own := c.files
	c.files = nil
	if err := c.compareWith(ctx, &base{tree: commit}); err != nil {
		return err
	}
	if isOlder {
		c.files = append(c.files, own...)
	} else {
		c.files = append(own, c.files...)
	}
	return nil
}
