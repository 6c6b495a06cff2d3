package service_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// A walk does random things in a repository, and keeps its own account of what the task has done to go.mod.
// The task only ever adds lines that begin with "require", and the teammate only ever changes the version.
type walk struct {
	*task
	teammate testkit.Repo
	random   *rand.Rand
	path     string // of the record
	edits    int
	// weakened says that the record no longer protects go.mod.
	weakened bool
}

func (w *walk) steps() map[string]func() {
	try := func(args ...string) { _, _ = w.Try(args...) } // A step that git refuses changes nothing.
	integrate := func(command string) {
		w.Git("fetch", "-q")
		if w.Git("status", "--porcelain") != "" {
			w.Commit()
		}
		if _, err := w.Try(command, "origin/main"); err != nil {
			try(command, "--abort")
		}
	}
	return map[string]func(){
		"edit": func() {
			w.edits++
			w.Write(fmt.Sprintf("file%d.go", w.random.IntN(3)), fmt.Sprintln("edit", w.edits))
		},
		"break": func() {
			if w.Read("go.mod") != "" {
				w.editModule()
			}
		},
		"restore": func() {
			if text := w.Read("go.mod"); text != "" {
				w.Write("go.mod", strings.ReplaceAll(text, "require x v1\n", ""))
			}
		},
		"stage":    func() { w.Git("add", "-A") },
		"commit":   func() { w.Commit() },
		"ignore":   func() { w.Write(".gitignore", "go.mod\n") },
		"skip":     func() { try("update-index", "--skip-worktree", "go.mod") },
		"rename":   func() { try("mv", "go.mod", "moved.txt") },
		"move":     func() { try("mv", "main.go", "app.go") },
		"branch":   func() { w.edits++; w.Git("checkout", "-qb", fmt.Sprint("branch", w.edits)) },
		"push":     func() { try("push", "-q", "origin", "HEAD:main") },
		"rebase":   func() { integrate("rebase") },
		"merge":    func() { integrate("merge") },
		"teammate": w.teammateCommits,
		"weaken": func() {
			w.weakened = true
			w.Write(w.path, strings.Replace(w.Read(w.path), "  - Protected paths: `go.mod`\n", "", 1))
		},
		"move record": func() {
			w.edits++
			moved := fmt.Sprintf("docs/decisions/sub/%d.md", w.edits)
			w.Write(moved, w.Read(w.path))
			testkit.Must(0, os.Remove(filepath.Join(w.Dir, w.path)))
			w.path = moved
		},
		"verify": func() { w.check(w.verify(plain), true) },
	}
}

func (w *walk) teammateCommits() {
	w.edits++
	if text := w.teammate.Read("go.mod"); text != "" {
		_, rest, _ := strings.Cut(text, "\n")
		w.teammate.Commit("go.mod", fmt.Sprintf("module example%d\n%s", w.edits, rest))
	}
}

// differs reports whether the task's doing shows in go.mod: in the work tree, the index or the last commit.
func (w *walk) differs() bool {
	staged, _ := w.Try("show", ":go.mod")
	committed, _ := w.Try("show", "HEAD:go.mod")
	for _, text := range []string{w.Read("go.mod"), staged, committed} {
		if !strings.HasPrefix(text, "module") || strings.Contains(text, "require") {
			return true
		}
	}
	return false
}

// check holds a verdict against the walk's own account.
func (w *walk) check(verdict string, fresh bool) {
	w.t.Helper()
	fits := strings.HasPrefix(verdict, "fits")
	switch differs := w.differs(); {
	case fits && (differs || w.weakened):
		w.t.Fatalf("a false fit:\n%s", verdict)
	case !differs && strings.Contains(verdict, "A protected path has changed") && !strings.Contains(verdict, "stale"):
		w.t.Fatalf("upstream is blamed:\n%s", verdict)
	case fresh && differs && !w.weakened && !strings.HasPrefix(verdict, "broken"):
		w.t.Fatalf("the break is not named:\n%s", verdict)
	}
}

var walks = flag.Int("walks", 12, "how many random walks to take through a repository")

func TestNoWalkEndsInAFalseFitOrBlamesUpstream(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*walks) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := &walk{task: newTask(t), random: rand.New(rand.NewPCG(seed, 0))}
			w.teammate = w.withUpstream()
			if seed%2 == 0 {
				w.Git("checkout", "-qb", "feature")
			}
			w.agree("go.mod")
			w.path = w.record()
			w.want(w.verify(plain), "fits")
			steps := w.steps()
			// The steps that can never be undone are rare, or most walks would soon be broken for good.
			names := strings.Split("edit,break,restore,restore,stage,commit,commit,ignore,move,branch,push,"+
				"rebase,rebase,"+
				"merge,merge,teammate,teammate,teammate,move record,verify", ",")
			if seed%3 == 0 {
				names = append(names, "skip", "rename", "weaken")
			}
			for range 14 {
				name := names[w.random.IntN(len(names))]
				t.Log(name)
				steps[name]()
				w.check(w.now(), false)
			}
			w.check(w.verify(plain), true)
		})
	}
}
