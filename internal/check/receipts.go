package check

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/secret"
	"github.com/ponder/ponder/internal/store"
)

// Receipts keeps the latest run of each command in each work tree. They are files, so a run needs no log.
type Receipts struct{ Spool store.Spool }

// A receipt is a run, with the tree that it ran on.
type receipt struct {
	Run      events.CheckRun `json:"run"`
	Snapshot change.Snapshot `json:"snapshot"`
	// LeftBehind has the files that the run wrote and that are no source, such as caches.
	LeftBehind []string `json:"left_behind,omitempty"`
}

func hash(text string) string { return fmt.Sprintf("%.10x", sha256.Sum256([]byte(text))) }

func fileName(tree *change.Tree, command string) string { return hash(tree.Dir) + "-" + hash(command) }

// save writes a receipt to the first spool that takes it.
func (r Receipts) save(tree *change.Tree, saved receipt) (err error) {
	name := fileName(tree, saved.Run.Command)
	saved.Run.Command, _ = secret.Mask(saved.Run.Command)
	// A cache that the last run left behind is still one, even if this run did not touch it.
	saved.LeftBehind = append(saved.LeftBehind, r.inTree(tree)[name].LeftBehind...)
	slices.Sort(saved.LeftBehind)
	saved.LeftBehind = slices.Compact(saved.LeftBehind)
	for _, spool := range r.Spool.WithFallbacks() {
		spool.Tidy()
		problem := spool.Write(name, store.Run, saved)
		if problem == nil {
			return nil
		}
		err = errors.Join(err, problem)
	}
	return err
}

// inTree returns the latest receipt of each command in a work tree, by the name of its file.
func (r Receipts) inTree(tree *change.Tree) map[string]receipt {
	all := map[string]receipt{}
	for _, spool := range r.Spool.WithFallbacks() {
		for _, name := range spool.Names(store.Run) {
			var read receipt
			isHere := strings.HasPrefix(name, hash(tree.Dir))
			if isHere && spool.Read(name, store.Run, &read) && !read.Run.Started.Before(all[name].Run.Started) {
				all[name] = read
			}
		}
	}
	return all
}

// Checks returns the runs of some checks that were made on the tree as it is now. Changes to the records, and to what
// any run has left behind, make no difference.
func (r Receipts) Checks(ctx context.Context, tree *change.Tree, commands, records []string) []events.CheckRun {
	return r.current(ctx, tree, commands, func(drift change.Drift) bool { return slices.Contains(records, drift.Path) })
}

// Probes is like Checks, for a judge's own commands. A probe may have had files of its own, which are gone now.
func (r Receipts) Probes(ctx context.Context, tree *change.Tree, commands []string) []events.CheckRun {
	return r.current(ctx, tree, commands, func(drift change.Drift) bool { return !drift.Tracked && !drift.Exists })
}

func (r Receipts) current(
	ctx context.Context, tree *change.Tree, commands []string, isHarmless func(change.Drift) bool,
) (runs []events.CheckRun) {
	if tree == nil || len(commands) == 0 {
		return nil
	}
	all := r.inTree(tree)
	leftBehind := map[string]bool{}
	for _, other := range all {
		for _, path := range other.LeftBehind {
			leftBehind[path] = true
		}
	}
	for _, command := range commands {
		found, ok := all[fileName(tree, canonical(withoutWitness(Words(command))))]
		if !ok {
			continue
		}
		drifts, err := tree.Since(ctx, found.Snapshot)
		matters := func(drift change.Drift) bool {
			return !isHarmless(drift) && (drift.Tracked || !leftBehind[drift.Path])
		}
		if err == nil && !slices.ContainsFunc(drifts, matters) {
			found.Run.Command = command
			runs = append(runs, found.Run)
		}
	}
	return runs
}

// withoutWitness returns the command that a line of ponder witness runs. Any other is returned as it is.
func withoutWitness(words []string) []string {
	if len(words) > 3 && slices.Equal(words[:3], []string{"ponder", "witness", "--"}) {
		return words[3:]
	}
	return words
}
