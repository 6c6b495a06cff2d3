package change

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/ponder/ponder/events"
)

// A Start is what is known of the moment at which a task was agreed. Any of it may be missing.
type Start struct {
	events.Repository
	Time  time.Time
	Dirty []events.FileState
	// Noted is the state of the protected files that git ignores, or nil if none was taken.
	Noted *events.TreeNoted
}

// A base is what the project would hold if the task had done nothing: the agreed commit, with upstream's work.
type base struct {
	// tree names the git tree that has most of it, and commit is the newest commit that it holds.
	tree, commit string
	// before has the versions that differ from the tree's, because the task's own commits have reached upstream.
	before map[string]version
	// either has versions that count as unchanged too. They are from commits that the agreed branch had, and that
	// the present branch may or may not have been given.
	either map[string]version
	// upstream counts the commits that came from upstream, and upstreamPaths has the files that they changed.
	upstream      int
	upstreamPaths []string
}

// A namedBase is a base that the user gave.
type namedBase struct {
	commit string // the last that it shares with HEAD
	// branch is the name that the user gave, if it is that of some other branch than the task's own.
	branch string
}

const deepen = "A shallow clone lacks older commits: run git fetch --unshallow (in GitHub Actions, set " +
	"fetch-depth: 0). Otherwise name the branch to merge into (--base origin/main)"

// resolve finds the base that a user has named. The name need not be trusted.
func (t *Tree) resolve(ctx context.Context, name string) (namedBase, error) {
	if strings.HasPrefix(name, "-") || strings.HasPrefix(name, "^") || strings.ContainsFunc(name, unicode.IsControl) {
		return namedBase{}, invalid("%.80q cannot be a base; name a commit, a branch or a tag", name)
	}
	commit := t.commit(ctx, name)
	if commit == "" {
		return namedBase{}, notACommit(name)
	}
	named := namedBase{commit: t.mergeBase(ctx, commit, t.Head)}
	if named.commit == "" {
		return namedBase{}, invalid("the base %.80q shares no history with HEAD. %s", name, deepen)
	}
	ref, _ := t.Line(ctx, "rev-parse", "--symbolic-full-name", name) // A hash has no such name.
	isBranch := strings.HasPrefix(ref, "refs/heads/") || strings.HasPrefix(ref, "refs/remotes/")
	if isBranch && branchName(ref) != t.Branch {
		named.branch = name
	}
	return named, nil
}

func notACommit(name string) error {
	return invalid("the base %.80q is not a commit of this repository. It may be misspelt, rebased away, "+
		"or never fetched. %s", name, deepen)
}

// baseOf works out the base of a task. The commit of start must be a full hash.
func (t *Tree) baseOf(ctx context.Context, start Start, named namedBase) (*base, error) {
	agreed := start.Commit
	b := &base{tree: agreed, commit: agreed}
	if agreed == t.Head {
		return b, nil
	}
	shared := t.mergeBase(ctx, agreed, t.Head)
	if shared == "" {
		return nil, invalid("the agreed commit %.12s shares no history with HEAD. %s", agreed, deepen)
	}
	h := t.historySince(ctx, start)
	if upstream := h.lastUpstream(ctx, named); upstream != "" && !t.isAncestor(ctx, upstream, agreed) {
		if err := b.addUpstream(ctx, h, upstream); err != nil {
			return nil, err
		}
		shared = upstream
	}
	onOtherBranch := start.Branch == "" || start.Branch != t.Branch
	if onOtherBranch && !t.isAncestor(ctx, agreed, t.Head) {
		differences, err := t.diff(ctx, "diff-tree", "-r", shared, b.tree)
		if err != nil {
			return nil, err
		}
		b.either = map[string]version{}
		for path, d := range differences {
			b.either[path] = d.after
		}
		b.tree = shared
		b.commit = shared
	}
	return b, nil
}

// addUpstream brings upstream's commits into the base, but not those among them that the task made.
func (b *base) addUpstream(ctx context.Context, h *history, upstream string) error {
	agreed := h.start.Commit
	b.tree = upstream
	b.commit = upstream
	b.before = map[string]version{}
	if !h.isAncestor(ctx, agreed, upstream) {
		if err := b.merge(ctx, h.Tree, agreed, upstream); err != nil {
			return err
		}
	}
	// This leaves out the copies that a rebase has made of commits from before the agreement.
	listed, err := h.Line(ctx, "rev-list", "--reverse", "--topo-order", "--cherry-pick", "--right-only",
		agreed+"..."+upstream)
	if err != nil {
		return err
	}
	commits := strings.Fields(listed)
	isOwn := h.ownCommits(ctx)
	if err := h.addCopies(ctx, isOwn, commits); err != nil {
		return err
	}
	own := slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return !isOwn[commit] })
	b.upstream = len(commits) - len(own)
	if err := b.takeOut(ctx, h.Tree, own); err != nil {
		return err
	}
	differences, err := h.diff(ctx, "diff-tree", "-r", agreed, b.tree)
	maps.DeleteFunc(differences, func(path string, d difference) bool {
		before, overridden := b.before[path]
		return overridden && before == d.before
	})
	b.upstreamPaths = slices.Sorted(maps.Keys(differences))
	return err
}

// merge makes the base hold both upstream's work and the commits from before the agreement. Where they conflict it has
// upstream's version, so whoever settled the conflict has changed the file.
func (b *base) merge(ctx context.Context, t *Tree, agreed, upstream string) error {
	objects, err := t.scratchPath("objects")
	if err == nil {
		err = os.MkdirAll(objects, 0o700)
	}
	if err != nil {
		return err
	}
	// From here on, the objects that git makes go into the temporary folder.
	t.Env = []string{"GIT_OBJECT_DIRECTORY=" + objects, t.alternates()}
	// It fails if there is a conflict, and still names the tree.
	output, _ := t.Run(ctx, "", "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", agreed, upstream)
	merged := fields(output)
	if len(merged) == 0 {
		return ctx.Err() // Git before 2.38 cannot do this. The earlier commits then count as part of the change.
	}
	b.tree = merged[0]
	theirs, err := t.versionsIn(ctx, upstream, merged[1:])
	for _, path := range merged[1:] {
		b.before[path] = theirs[path]
	}
	return err
}

// takeOut gives each file that some commits have changed the version that it had before them. They are in order.
func (b *base) takeOut(ctx context.Context, t *Tree, commits []string) error {
	net := map[string]difference{}
	for _, commit := range commits {
		// For a merge, -c lists only the files that differ from every parent.
		differences, err := t.diff(ctx, "diff-tree", "-r", "-c", "--no-commit-id", "--root", commit)
		if err != nil {
			return err
		}
		for path, d := range differences {
			if earlier, seen := net[path]; seen {
				d.before = earlier.before
			}
			net[path] = d
		}
	}
	for path, d := range net {
		if d.before != d.after {
			b.before[path] = d.before
		}
	}
	return nil
}

// bases returns the base of the task, and the one that the user has named. Either may be nil, but not both.
func (t *Tree) bases(ctx context.Context, q Query) (task *base, named namedBase, err error) {
	if t.Head == "" {
		return nil, named, invalid("the repository has no commit to compare with; make one, %s", orGiveADiff)
	}
	if q.Base != "" {
		if named, err = t.resolve(ctx, q.Base); err != nil {
			return nil, named, err
		}
	}
	start := q.Start
	if start.Commit != "" {
		start.Commit = t.commit(ctx, start.Commit)
	}
	if start.Commit != "" {
		task, err = t.baseOf(ctx, start, named)
		return task, named, err
	}
	// Only another branch can stand in for an agreed commit that was not fetched. A commit could hide the task's work.
	baseIsCommit := named.commit != "" && named.branch == ""
	if q.Start.Commit != "" && baseIsCommit && t.isShallow(ctx) {
		return nil, named, notACommit(q.Start.Commit)
	}
	if named.commit != "" {
		return nil, named, nil
	}
	// With no agreed commit to go by, the work on a branch is all that it adds to the trunk.
	if trunks, onTrunk := t.trunks(ctx); !onTrunk && len(trunks) > 0 || q.AnyWork {
		named.commit = t.lastMerged(ctx)
	}
	switch {
	case named.commit != "":
		return nil, named, nil
	case q.Start.Commit != "":
		return nil, named, cmp.Or(ctx.Err(), notACommit(q.Start.Commit))
	}
	return nil, named, invalid("nothing says where the change begins, so give a base, such as --base main")
}

// lastMerged returns the newest commit of HEAD that has been merged: into a trunk or, from the trunk itself, into its
// remote. If there is nowhere to merge to, that is HEAD. It returns "" if the two share no history.
func (t *Tree) lastMerged(ctx context.Context) string {
	trunks, onTrunk := t.trunks(ctx)
	trunks = slices.DeleteFunc(trunks, func(ref string) bool {
		return onTrunk && strings.HasPrefix(ref, "refs/heads/")
	})
	if len(trunks) == 0 {
		return t.Head
	}
	return t.mergeBase(ctx, append([]string{t.Head}, trunks...)...)
}

// HasMerged reports whether a change to each of some files has been merged since a commit.
func (t *Tree) HasMerged(ctx context.Context, since string, paths []string) bool {
	if since = t.commit(ctx, since); since == "" {
		return false
	}
	merged, err := t.diff(ctx, "diff-tree", "-r", since, t.lastMerged(ctx))
	return err == nil && !slices.ContainsFunc(paths, func(path string) bool { return merged[path] == difference{} })
}
