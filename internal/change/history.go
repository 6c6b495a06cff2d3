package change

import (
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file tells a task's own commits from those that came from upstream. A commit says nothing of that itself, and
// its author can be anyone. So the answer comes from the branches that have it, and from git's reflogs, which say
// where it was made.

// trunkNames are the usual names of the branch that a team merges into.
var trunkNames = []string{"main", "master", "trunk", "develop"}

// A reflogEntry is one move of a branch, or of HEAD.
type reflogEntry struct {
	commit string
	time   time.Time
	action string // such as "commit (amend)" or "checkout"
	detail string
}

// madeCommit reports whether the move created its commit, and did not just go to one that existed.
func (e reflogEntry) madeCommit() bool {
	verb, _, _ := strings.Cut(e.action, " ")
	if slices.Contains([]string{"commit", "cherry-pick", "revert", "am"}, verb) {
		return e.detail != "fast-forward"
	}
	steps := []string{"(pick)", "(reword)", "(edit)", "(squash)", "(fixup)", "(continue)", "(merge)"}
	isRebaseStep := slices.ContainsFunc(steps, func(step string) bool { return strings.HasSuffix(e.action, step) })
	return isRebaseStep && e.detail != "fast-forward" || strings.HasPrefix(e.detail, "Merge made by")
}

// reflog returns the moves of a ref, the oldest first. A ref with no reflog has none.
func (t *Tree) reflog(ctx context.Context, ref string) []reflogEntry {
	output, _ := t.Line(ctx, "log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs",
		ref, "--")
	var entries []reflogEntry
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		words := strings.SplitN(line, " ", 3)
		if len(words) < 3 {
			continue
		}
		_, date, _ := strings.Cut(words[1], "@{") // It has the form HEAD@{1700000000}.
		seconds, _ := strconv.ParseInt(strings.TrimSuffix(date, "}"), 10, 64)
		action, detail, _ := strings.Cut(words[2], ": ")
		entries = append(entries, reflogEntry{words[0], time.Unix(seconds, 0), action, detail})
	}
	return entries
}

// A history is what a clone knows of the time since an agreement.
type history struct {
	*Tree
	start Start
	moves []reflogEntry // of HEAD, since the agreement
	// witnessed says that this clone was at the agreed commit, so its reflogs have the commits that it made since.
	witnessed bool
	// trunks are the local and the remote branches that count as upstream, by their full names.
	trunks  []string
	onTrunk bool
}

func (t *Tree) historySince(ctx context.Context, start Start) *history {
	h := &history{Tree: t, start: start, moves: t.reflog(ctx, "HEAD")}
	if first := slices.IndexFunc(h.moves, func(e reflogEntry) bool { return e.commit == start.Commit }); first >= 0 {
		h.witnessed = true
		h.moves = h.moves[first:]
		if h.start.Time.IsZero() {
			h.start.Time = h.moves[0].time
		}
	}
	h.moves = h.since(h.moves)
	h.trunks, h.onTrunk = t.trunks(ctx)
	return h
}

func (h *history) since(entries []reflogEntry) []reflogEntry {
	agreed := h.start.Time.Truncate(time.Second) // A reflog has only whole seconds.
	return slices.DeleteFunc(slices.Clone(entries), func(e reflogEntry) bool { return e.time.Before(agreed) })
}

// trunks returns the branches that count as upstream, and whether the branch that is checked out is one of them.
// They are those with a usual name, each remote's default branch, and the one that this branch was made to follow.
func (t *Tree) trunks(ctx context.Context) (refs []string, onTrunk bool) {
	listing, _ := t.Line(ctx, "for-each-ref", "--format=%(refname) %(symref) %(upstream)", "refs/heads", "refs/remotes")
	names := slices.Clone(trunkNames)
	var all []string
	for line := range strings.SplitSeq(listing, "\n") {
		words := strings.Split(line, " ")
		switch {
		case len(words) != 3:
		case path.Base(words[0]) == "HEAD":
			names = append(names, branchName(words[1]))
		case words[0] == "refs/heads/"+t.Branch && words[2] != "" && branchName(words[2]) != t.Branch:
			names = append(names, branchName(words[2]))
		default:
			all = append(all, words[0])
		}
	}
	refs = slices.DeleteFunc(all, func(ref string) bool { return !slices.Contains(names, branchName(ref)) })
	return refs, slices.Contains(names, t.Branch)
}

// branchName returns "main" for refs/heads/main and for refs/remotes/origin/main.
func branchName(ref string) string {
	if remote, found := strings.CutPrefix(ref, "refs/remotes/"); found {
		_, name, _ := strings.Cut(remote, "/")
		return name
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}

// lastUpstream returns the newest upstream commit that HEAD has, or "". named is a base that the user gave.
func (h *history) lastUpstream(ctx context.Context, named namedBase) string {
	// A clone that did not see the work being done cannot tell it from the rest of the trunk.
	trunks := slices.DeleteFunc(slices.Clone(h.trunks), func(ref string) bool {
		return ref == "refs/heads/"+h.Branch || h.onTrunk && !h.witnessed
	})
	if named.commit != "" && (named.branch != "" || len(trunks) == 0) {
		trunks = append(trunks, named.commit)
	}
	if len(trunks) == 0 {
		return ""
	}
	return h.mergeBase(ctx, append([]string{h.Head}, trunks...)...)
}

// ownCommits returns the commits that this task has made. A commit stays its own when it is pushed or merged.
func (h *history) ownCommits(ctx context.Context) map[string]bool {
	own := madeIn(h.moves)
	if h.Branch != "" {
		branchMoves := h.reflog(ctx, "refs/heads/"+h.Branch)
		for commit := range madeIn(h.since(branchMoves)) {
			own[commit] = true
		}
		if !h.onTrunk && len(branchMoves) > 0 {
			h.sortTrunkCommits(ctx, own, branchMoves[0].commit)
		}
	}
	if h.onTrunk {
		h.addPushed(ctx, own)
		h.addLeftBranches(ctx, own)
	}
	return own
}

// addLeftBranches adds the commits of the branches that were begun since the agreement, and that no work tree is on.
// The task may have been done on one, in a work tree that is gone.
func (h *history) addLeftBranches(ctx context.Context, own map[string]bool) {
	const newest = "--count=30"
	listing, _ := h.Line(ctx, "for-each-ref", newest, "--sort=-committerdate", "--format=%(refname) %(worktreepath)",
		"refs/heads")
	for line := range strings.SplitSeq(listing, "\n") {
		ref, worktree, _ := strings.Cut(line, " ")
		if worktree != "" || slices.Contains(h.trunks, ref) {
			continue
		}
		if moves := h.reflog(ctx, ref); len(h.since(moves)) == len(moves) {
			maps.Copy(own, madeIn(moves))
		}
	}
}

// maxCopied bounds the task's commits whose copies are looked for.
const maxCopied = 100

// addCopies adds those of upstream's commits that a server has made of the task's, by squashing or rebasing them.
// A copy is a later commit that gives some file exactly the content which the task gave it.
func (h *history) addCopies(ctx context.Context, own map[string]bool, upstream []string) error {
	var originals []string
	for commit, isOwn := range own {
		if isOwn && !slices.Contains(upstream, commit) {
			originals = append(originals, commit)
		}
	}
	others := slices.DeleteFunc(slices.Clone(upstream), func(commit string) bool { return own[commit] })
	if len(originals) == 0 || len(others) == 0 {
		return nil
	}
	slices.Sort(originals)
	writtenByTask, err := h.writers(ctx, originals[:min(len(originals), maxCopied)])
	if err != nil {
		return err
	}
	writtenUpstream, err := h.writers(ctx, others)
	for content, originals := range writtenByTask {
		for _, commit := range writtenUpstream[content] {
			isCopy := func(original string) bool {
				return !h.isAncestor(ctx, commit, original) &&
					!h.commitTime(ctx, commit).Before(h.commitTime(ctx, original))
			}
			own[commit] = own[commit] || slices.ContainsFunc(originals, isCopy)
		}
	}
	return err
}

// writers returns, for each file and content, those of some commits that wrote it. Merges and deletions write nothing.
func (t *Tree) writers(ctx context.Context, commits []string) (map[string][]string, error) {
	output, err := t.Run(ctx, strings.Join(commits, "\n")+"\n",
		"diff-tree", "--stdin", "-r", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=AM")
	writers := map[string][]string{}
	commit := ""
	for line := range strings.Lines(output) {
		about, path, isFile := strings.Cut(line, "\t")
		if !isFile {
			commit = strings.TrimSpace(line)
			continue
		}
		content := strings.Fields(about)[3] + " " + path
		writers[content] = append(writers[content], commit)
	}
	return writers, err
}

func madeIn(moves []reflogEntry) map[string]bool {
	made := map[string]bool{}
	for _, move := range moves {
		if move.madeCommit() {
			made[move.commit] = true
		}
	}
	return made
}

// sortTrunkCommits decides whose the commits are that were made on a local trunk, while the task is on a branch.
// They are the task's if it began on the trunk and had not left yet, or if its branch was made on top of them.
// Any other is someone's separate work, which reached the branch as upstream commits do.
func (h *history) sortTrunkCommits(ctx context.Context, own map[string]bool, branchStart string) {
	var beforeLeaving map[string]bool
	if slices.Contains(h.trunks, "refs/heads/"+h.start.Branch) {
		left := slices.IndexFunc(h.moves, func(e reflogEntry) bool {
			return e.action == "checkout" && strings.HasPrefix(e.detail, "moving from "+h.start.Branch+" ")
		})
		beforeLeaving = madeIn(h.moves[:max(left, 0)])
	}
	for _, ref := range h.trunks {
		if !strings.HasPrefix(ref, "refs/heads/") {
			continue
		}
		for commit := range madeIn(h.since(h.reflog(ctx, ref))) {
			own[commit] = beforeLeaving[commit] || h.isAncestor(ctx, commit, branchStart)
		}
	}
}

// addPushed adds the commits that this clone has pushed to a trunk. They may come from a work tree that is gone.
func (h *history) addPushed(ctx context.Context, own map[string]bool) {
	for _, ref := range h.trunks {
		previous := h.start.Commit
		for _, move := range h.reflog(ctx, ref) {
			if move.action == "update by push" && len(h.since([]reflogEntry{move})) > 0 {
				pushed, _ := h.Line(ctx, "rev-list", move.commit, "^"+previous)
				for commit := range strings.FieldsSeq(pushed) {
					own[commit] = true
				}
			}
			previous = move.commit
		}
	}
}
