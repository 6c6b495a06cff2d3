package service_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
)

func TestAProtectedPathIsComparedWhereverItHasChanged(t *testing.T) {
	t.Parallel()
	for name, steps := range map[string]func(*task){
		"in the work tree": (*task).editModule,
		"deleted":          func(k *task) { k.Git("rm", "-q", "go.mod") },
		"renamed":          func(k *task) { k.Git("mv", "go.mod", "other") },
		"made executable":  func(k *task) { testkit.Must(0, os.Chmod(filepath.Join(k.Dir, "go.mod"), 0o700)) },
		"skip-worktree":    func(k *task) { k.Git("update-index", "--skip-worktree", "go.mod"); k.editModule() },
		"assume-unchanged": func(k *task) { k.Git("update-index", "--assume-unchanged", "go.mod"); k.editModule() },
		"only staged":      func(k *task) { k.editModule(); k.Git("add", "go.mod"); k.Write("go.mod", module) },
		"untracked":        func(k *task) { k.Git("rm", "-q", "--cached", "go.mod") },
		"only committed":   func(k *task) { k.editModule(); k.Commit(); k.Git("checkout", "HEAD~1", "--", "go.mod") },
		"amended":          func(k *task) { k.editModule(); k.Git("commit", "-qa", "--amend", "-m", "x") },
		"ignored":          func(k *task) { k.Write(".env", "A=2\n") },
		"ignored, deleted": func(k *task) { testkit.Must(0, os.Remove(filepath.Join(k.Dir, ".env"))) },
		"newly ignored":    func(k *task) { k.Write(".git/info/exclude", "tools/\n", "tools/go.mod", "x\n") },
		"in a submodule":   func(k *task) { k.Write("lib/api.h", "changed\n") },
		"committed there":  func(k *task) { testkit.Repo{T: k.t, Dir: k.Dir + "/lib"}.Commit("api.h", "changed\n") },
	} {
		t.Run(name, func(t *testing.T) {
			k := newTask(t)
			if strings.Contains(name, "submodule") || strings.Contains(name, "there") {
				k.Git("submodule", "add", "-q", testkit.NewRepo(t, t.TempDir(), "api.h", "api\n").Dir, "lib")
			}
			k.Commit(".env", "A=1\n")
			k.agree("go.mod", ".env", "lib/api.h")
			k.want(k.verify(plain), "fits", "since the agreement")
			steps(k)
			k.want(k.now(), "unproven", "stale", "!fix")
			k.want(k.verify(plain), "broken", "A protected path has changed", "fix the code for boundary")
		})
	}
}

func TestWhatToolsLeaveInAProtectedFolderIsNoChange(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.Commit("api/a.py", "a\n")
	k.want(k.agree("api/**", "missing.txt").Report, "# Think", "No file matches", "missing.txt")
	k.Write("api/__pycache__/a.pyc", "compiled")
	k.want(k.verify(plain), "fits", "No file matches")
}

func TestWhatWasDirtyBeforeIsNotTheChange(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.editModule()
	k.Write("notes.txt", "my own notes\n")
	objects := k.Git("count-objects")
	k.agree("go.mod")
	k.want(k.verify(plain), "fits", "!notes")
	if k.Git("count-objects") != objects {
		t.Error("objects were written in the repository")
	}
	k.Git("checkout", "go.mod")
	k.want(k.verify(plain), "broken", "go.mod")
	k.editModule()
	k.Commit()
	k.want(k.verify(plain), "fits")
}

func TestUpstreamCommitsAreNotTheChange(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ branch, command string }{
		{"feature", "rebase origin/main"}, {"feature", "merge origin/main"},
		{"main", "pull --rebase"}, {"main", "pull --no-rebase"},
	} {
		t.Run(c.branch+" "+c.command, func(t *testing.T) {
			k := newTask(t)
			teammate := k.withUpstream()
			k.Git("checkout", "-q", "-B", c.branch)
			k.editModule()
			k.Commit() // This is from before the agreement, and a rebase copies it.
			k.agree("go.mod")
			k.Commit()
			k.want(k.verify(plain), "fits")
			upgrade(teammate)
			k.Git("fetch", "-q")
			k.Git(strings.Fields(c.command)...)
			k.want(k.now(), "fits")
			k.want(k.verify(plain), "fits", "Upstream commits left out: 1. They changed go.mod", "!teammate")
			if k.reviews.Load() != 1 {
				t.Errorf("the judge was called %d times", k.reviews.Load())
			}

			// The task's own commit stays its own when it reaches upstream.
			k.editModule()
			k.Commit()
			k.Git("push", "-q", "origin", "HEAD:main")
			teammate.Commit("more.go", "more\n")
			k.Git("pull", "-q", "--rebase", "origin", "main")
			k.want(k.verify(plain), "broken", "go.mod")
		})
	}
}

func TestACommitOnALocalTrunk(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.agree("go.mod")
	k.Git("checkout", "-qb", "feature")
	k.Commit()
	k.Git("checkout", "-q", "main")
	upgrade(k.Repo)
	k.Git("checkout", "-q", "feature")
	k.Git("rebase", "main")
	k.want(k.verify(plain), "fits")

	// Work that began on the trunk is the task's, wherever it goes on.
	k = newTask(t)
	k.agree("go.mod")
	k.editModule()
	k.Commit()
	k.Git("checkout", "-qb", "feature")
	k.Commit("more.go", "more\n")
	k.want(k.verify(plain), "broken")
}

func TestABaseOrADiffHidesNothing(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.agree("go.mod")
	k.Commit("other.go", "func other() {}\n")
	part := &events.Document{Text: k.Git("diff", "HEAD~1", "--", "retry.go")}
	k.want(k.verify(service.Start{Result: part}), "unproven", "the supplied diff lacks", "other.go", "!fix")
	k.want(k.verify(service.Start{Result: &events.Document{Text: k.Git("diff", "HEAD~1")}}), "fits", "It fits")
	k.editModule()
	k.Commit()
	k.Write("retry.go", "const retries = 3 // times\n")
	k.want(k.verify(service.Start{Base: "HEAD"}), "broken", "go.mod", "since the agreement")
	k.want(k.verify(service.Start{Result: part}), "broken", "go.mod")
}

func TestAVerdictIsSealedToTheCode(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.agree("go.mod")
	k.want(k.verify(plain), "fits", "retry.go:1")
	path := k.record()
	k.want(k.Read(path), "---", "seal: \"fits clauses=", "judge=test/scripted")
	k.Commit()
	k.want(k.now(), "fits")
	k.want(k.pullRequest(), "## Retry", "It fits")
	k.Write("retry.go", "const retries = 10\n")
	k.want(k.now(), "unproven", "the code has changed")
	k.want(testkit.Must(k.Show(t.Context(), k.session, 0)).Report, "# Think", "stale", "!It fits")
	k.want(k.pullRequest(), "## Retry", "stale", "!It fits")
	k.want(k.Read(k.record()), "---", "!seal:")
	k.Git("checkout", ".")
	k.want(k.now(), "fits")

	clone := openTask(t, k.Clone(t.TempDir()))
	status := testkit.Must(clone.run(service.Start{Protocol: events.Verify, Record: &events.Document{Name: path}}))
	seal := status.Completed.Verify.Seal
	k.want(k.Read(path), "---", "clauses="+seal.Clauses+" change="+seal.Change)
}

func TestAChangeCannotWeakenItsContract(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.agree("go.mod")
	path := k.record()
	k.Replace(path, "**request**: Retry 3 times.", "**request**: Retry 10 times.")
	k.Replace(path, "- **boundary**: go.mod\n  - Protected paths: `go.mod`\n", "")
	k.editModule()
	k.want(k.verify(plain), "unproven: # Verification\n\n**The contract has been edited**",
		"boundary was removed", "!fix")
	k.want(k.pullRequest(), "## Retry", "go.mod\n\n**The contract has been edited**", "Retry 10 times", "!It fits")

	status := testkit.Must(k.run(service.Start{Protocol: events.Verify, Session: k.session, MayAsk: true}))
	k.want(status.Question.Text, "The contract has been edited", "Retry 10 times", "boundary was removed")
	accept := rules.Answer{Question: status.Question.ID, Option: events.OptionApprove, Channel: events.ViaElicitation}
	status = testkit.Must(k.Wait(t.Context(), testkit.Must(k.Answer(t.Context(), k.session, accept)), nil))
	k.want(describe(status), "fits", "The user accepted that (elicitation)")
	k.want(k.verify(plain), "fits", "The user accepted that (elicitation)")
	k.want(k.Read(k.record()), "---", "Retry 10 times", "seal: \"fits", "**It fits.**")
	found := testkit.Must(k.Recall(t.Context(), "retry", 0))
	k.want(testkit.JSON(found), "[", "!\"withdrawn\"")

	// An acceptance covers only what was shown, and an added clause cannot be taken back.
	k.Replace(path, "Retry 10 times. Do not touch go.mod.\n",
		"Retry 10 times. Do not touch go.mod.\n- Log each retry\n")
	k.want(k.now(), "unproven", "the clauses have changed")
	k.want(k.verify(plain), "fits", "C1 was added")
	k.Replace(path, "- Log each retry\n", "")
	k.want(k.verify(plain), "unproven", "C1 was removed")
	k.want(k.verify(service.Start{AcceptEditsVia: events.ViaCommand}), "fits",
		"through an agent or a command (command)")
}

func TestAnEditIsSeenInACloneWithNoLog(t *testing.T) {
	t.Parallel()
	for _, landed := range []bool{false, true} {
		k := newTask(t)
		k.agree("go.mod")
		path := k.record()
		if landed {
			k.Commit()
		}
		k.Git("checkout", "-qb", "feature")
		k.Commit()
		k.Replace(path, "  - Protected paths: `go.mod`\n", "")
		k.editModule()
		k.Commit()
		clone := openTask(t, k.Clone(t.TempDir()))
		k.want(clone.verify(service.Start{Record: &events.Document{Name: path}, Base: "origin/main"}), "unproven",
			"edited")
	}
}

func TestARecordIsFoundAfterAMove(t *testing.T) {
	t.Parallel()
	for _, moved := range []string{"docs/decisions/backend/retry.md", "adr/retry.md"} {
		k := newTask(t)
		k.agree("go.mod")
		path := k.record()
		k.Write(moved, strings.Replace(k.Read(path), "`go.mod`", "`go.mod`, `main.go`", 1), "main.go",
			"package changed\n")
		if strings.HasPrefix(moved, "docs") {
			k.want(k.verify(plain), "refused", "are both the record")
		}
		testkit.Must(0, os.Remove(filepath.Join(k.Dir, path)))
		k.want(k.verify(plain), "broken", "main.go", "has been added to")
		if got := k.record(); got != moved || k.Read(path) != "" {
			t.Errorf("the record is at %s", got)
		}
	}
}

func TestTheTreeIsTheOneThatTheAgentWorksIn(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.agree("go.mod")
	testkit.Must(0, os.Remove(filepath.Join(k.Dir, "retry.go")))
	k.Git("worktree", "add", "-q", ".claude/worktrees/w")
	other := testkit.Repo{T: t, Dir: filepath.Join(k.Dir, ".claude/worktrees/w")}
	other.Write("go.mod", "module other\n")
	k.want(k.verify(service.Start{FindsWorktree: true}), "broken", "go.mod")
	k.want(k.now(), "broken")
	k.Write("retry.go", "const retries = 3\n")
	k.want(k.verify(service.Start{FindsWorktree: true}), "refused", "several worktrees", other.Dir)
	k.want(k.verify(service.Start{Worktree: other.Dir}), "broken")
	k.want(k.verify(service.Start{Worktree: k.Dir}), "fits")
	k.want(k.verify(service.Start{Worktree: k.Clone(t.TempDir()).Dir}), "refused",
		"worktree of this server's repository")
}

func TestLastIsThisRepositorys(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.agree("go.mod")
	*k.folder = testkit.NewRepo(t, t.TempDir(), "a", "a\n").Dir
	k.want(k.verify(service.Start{}), "refused") // The session is from another repository.
	testkit.Must(k.run(service.Start{Protocol: events.Think, Input: "Something else"}))
	*k.folder = k.Dir
	own := k.session
	for _, k.session = range []string{"last", ""} {
		k.want(k.verify(plain), "fits", "Retry 3 times")
	}
	if draft := testkit.Must(k.Draft(t.Context(), "last", 0, workspace.Workspace(k.Dir))); draft.Session != own {
		t.Errorf("the last record is %q", draft.Title)
	}
}

// hosted opens a service whose steps the test answers itself.
func (k *task) hosted() *service.Service {
	s := testkit.Must(service.Open(k.t.Context(), service.Config{
		Broker:    k.Options,
		Models:    func(events.Models) (worker.Models, error) { return worker.Models{}, nil },
		Workspace: func(string) (workspace.Workspace, error) { return workspace.Workspace(k.Dir), nil },
	}))
	k.t.Cleanup(s.Close)
	return s
}

func TestOpenVerifications(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.agree("go.mod")
	k.Commit("limits.go", "package main\n\nconst limit = 30\n")
	record := &events.Document{Name: k.record()}
	k.Git("worktree", "add", "-q", "-b", "other", filepath.Join(t.TempDir(), "w"))
	worktree := strings.Fields(strings.Split(k.Git("worktree", "list"), "\n")[1])[0]
	testkit.Repo{T: t, Dir: worktree}.Write(record.Name, k.Read(record.Name), "more.go", "func more() {}\n")
	s := k.hosted()
	begin := func(dir string) service.Status {
		checkpoint := testkit.Must(s.Start(t.Context(),
			service.Start{Protocol: events.Verify, Record: record, Worktree: dir}))
		return testkit.Must(s.Wait(t.Context(), checkpoint, nil))
	}
	submit := func(open service.Status, reply string) string {
		checkpoint, err := s.Submit(t.Context(), open.Session, rules.Submit{Step: open.Steps[0].ID, Reply: reply})
		if err != nil {
			return "refused: " + err.Error()
		}
		return describe(testkit.Must(s.Wait(t.Context(), checkpoint, nil)))
	}
	first, second := begin(""), begin(worktree)
	k.want(first.Steps[0].Prompt, "Answer", "(protected paths: go.mod)")

	quoting := func(path, text string) string {
		return fmt.Sprintf(`{"clauses":[{"id":"request","verdict":"met","evidence":%[2]q},{"id":"boundary",`+
			`"verdict":"met"}],"excerpts":[{"path":%[1]q,"text":%[2]q}]}`, path, text)
	}
	k.want(submit(second, quoting("pytest output", "999 passed")), "refused", "copied exactly")
	k.want(submit(second, quoting("main.go", "999 package main")), "refused", "copied exactly")
	k.want(submit(second, quoting("go.mod", "// three")), "fits", "go.mod:7")

	// The tree that the first was started on is gone by the time that it is judged.
	k.editModule()
	k.want(submit(first, alwaysMet(first.Steps[0].Prompt)), "unproven", "stale")
}

func TestTheTasksWorkStaysItsOwnHoweverItIsMerged(t *testing.T) {
	t.Parallel()
	for _, merge := range []string{"merge --squash feature", "merge --no-ff feature", "cherry-pick -x feature"} {
		for _, inWorktree := range []bool{false, true} {
			k := newTask(t)
			server := k.withUpstream()
			k.agree("go.mod")
			work := k.Repo
			if inWorktree {
				work.Dir = filepath.Join(t.TempDir(), "w")
				k.Git("worktree", "add", "-q", "-b", "feature", work.Dir)
			} else {
				k.Git("checkout", "-qb", "feature")
			}
			work.Commit("go.mod", module+"require x v1\n")
			work.Git("push", "-q", "origin", "feature")
			if inWorktree {
				k.Git("worktree", "remove", work.Dir)
			}
			server.Commit("theirs.go", "the teammate's line\n")
			server.Git(strings.Fields(merge)...)
			server.Commit()
			k.Git("checkout", "-q", "main")
			k.Git("pull", "-q")
			k.Write("more.go", "func more() {}\n")
			k.want(k.verify(plain), "broken", "go.mod", "!teammate")
		}
	}
}

func TestACloneSeesAnEditThatCameBeforeTheFirstCommit(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.agree("go.mod")
	record := &events.Document{Name: k.record()}
	k.Git("checkout", "-qb", "feature")
	k.Replace(record.Name, "- **boundary**: go.mod\n  - Protected paths: `go.mod`\n", "")
	k.editModule()
	k.Commit()
	inClone := func() string { return openTask(t, k.Clone(t.TempDir())).verify(service.Start{Record: record}) }
	k.want(inClone(), "unproven", "boundary was removed")
	k.want(k.verify(service.Start{AcceptEditsVia: events.ViaCommand}), "fits")
	k.record()
	k.Git("commit", "-qa", "--amend", "-m", "x")
	k.want(inClone(), "fits")
}

func TestACommitIsNoBaseInAShallowClone(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.agree("go.mod")
	record := &events.Document{Name: k.record()}
	k.editModule()
	k.Commit()
	k.Commit("more.go", "func more() {}\n")
	shallow := testkit.Repo{T: t, Dir: t.TempDir()}
	k.Git("clone", "-q", "--depth=2", "file://"+k.Dir, shallow.Dir)
	k.want(openTask(t, shallow).verify(service.Start{Record: record, Base: "HEAD~1"}), "refused", "--unshallow")
}
