package change

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// A Snapshot is the state of all the files that git does not ignore. It holds none of their text.
type Snapshot struct {
	Commit string `json:"commit"`
	// Dirty has the version of each file that differs from that commit. That of a deleted file is empty.
	Dirty map[string]string `json:"dirty,omitempty"`
}

// Digest returns a short hash of the snapshot.
func (s Snapshot) Digest() string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%s %q", s.Commit, s.Dirty)))
}

// Snapshot returns the state of the work tree.
func (t *Tree) Snapshot(ctx context.Context) (Snapshot, error) {
	if t.Head == "" {
		return Snapshot{}, invalid("the repository has no commit yet; make one first")
	}
	snapshot := Snapshot{Commit: t.Head, Dirty: map[string]string{}}
	l, err := t.list(ctx)
	if err != nil {
		return snapshot, err
	}
	entries, _, err := t.allEntries(ctx, t.Head, l, nil)
	for _, e := range entries {
		if e.work != e.base {
			snapshot.Dirty[e.path] = string(e.work)
		}
	}
	return snapshot, err
}

// A Drift is a file that is no longer as a snapshot has it.
type Drift struct {
	Path string
	// Tracked says that git has the file: in the snapshot's commit, in the last one, or in the index.
	Tracked bool
	// Existed and Exists say whether a file that is not tracked was there then, and whether it is there now.
	Existed, Exists bool
}

// Since returns the files whose content has changed since a snapshot. Staging and committing change no content.
func (t *Tree) Since(ctx context.Context, then Snapshot) ([]Drift, error) {
	commit := t.commit(ctx, then.Commit)
	if commit == "" {
		return nil, notACommit(then.Commit)
	}
	l, err := t.list(ctx)
	if err != nil {
		return nil, err
	}
	entries, _, err := t.allEntries(ctx, commit, l, nil)
	var drifts []Drift
	unseen := maps.Clone(then.Dirty)
	for _, e := range entries {
		was := e.base
		if dirty, found := unseen[e.path]; found {
			was = version(dirty)
			delete(unseen, e.path)
		}
		if e.work != was {
			tracked := e.base+e.head+e.index != ""
			drifts = append(drifts, Drift{Path: e.path, Tracked: tracked, Existed: was != "", Exists: e.work != ""})
		}
	}
	// These no longer differ from the commit. Either they are back at its version, or they were new and are gone.
	for _, path := range slices.Sorted(maps.Keys(unseen)) {
		isBack := exists(t.Dir + "/" + path)
		drifts = append(drifts, Drift{Path: path, Tracked: isBack, Existed: true, Exists: isBack})
	}
	return drifts, err
}
