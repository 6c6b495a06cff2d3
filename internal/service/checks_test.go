package service_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ponder/ponder/actors/guard"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/check"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
)

// withChecks commits a record with a clause for each check, and makes a change. It returns the request to verify that.
func (k *task) withChecks(checks ...string) service.Start {
	record := "# Retry\n\n## Clauses\n\n"
	for i, command := range checks {
		record += fmt.Sprintf("- **C%d**: It retries.\n  - Check: `%s`\n", i+1, command)
	}
	k.Commit("agreed.md", record)
	k.Write("retry.go", "const retries = 3\n")
	return service.Start{Record: &events.Document{Name: "agreed.md"}, Base: k.Git("rev-parse", "HEAD")}
}

func withExec(request service.Start) service.Start { return withExecFor(time.Minute, request) }

func withExecFor(limit time.Duration, request service.Start) service.Start {
	request.RunChecks = func(ctx context.Context, runner check.Runner, all, _ []string) error {
		for _, command := range all {
			if _, err := runner.Exec(ctx, command, limit, guard.Options{Folder: runner.Tree.Dir}); err != nil {
				return err
			}
		}
		return nil
	}
	return request
}

func withNoModel(request service.Start) service.Start {
	request.NoModel = true
	return request
}

func TestARunCountsUntilTheTreeChanges(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	request := k.withChecks("grep -q 3 retry.go")
	k.want(k.verify(request), "unproven", "has not run", "run `ponder witness -- grep -q 3 retry.go`", "!fix")
	k.want(k.verify(withExec(request)), "fits", "passed in", "independent")
	k.Commit()
	k.want(k.verify(request), "fits")
	if k.reviews.Load() != 1 {
		t.Errorf("the judge was called %d times", k.reviews.Load())
	}
	k.Write("retry.go", "const retries = 10\n")
	k.want(k.verify(request), "unproven", "has not run")
	k.want(k.verify(withExec(request)), "broken", "failed with exit code 1",
		"fix the code for C1; at the repository's root, run")
	k.want(k.verify(request), "broken")
	k.Write("retry.go", "const retries = 3\n", "new.go", "package main\n")
	k.want(k.verify(request), "unproven")
}

func TestACheckThatGivesNoAnswerProvesNothing(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		"no-such-program":                    "could not be started",
		"cd . && no-such-program":            "could not be started",
		"git reset --hard":                   "was refused",
		"PGPASSWORD=hunter2hunter2 true":     "has a secret",
		"echo '// formatted' >> main.go":     "ran while the code changed",
		"echo '// formatted' >> retry.go":    "ran while the code changed",
		"kill -TERM $$":                      "was stopped",
		"sleep 600 & sleep 600 # times out.": "timed out",
	} {
		t.Run(want, func(t *testing.T) {
			k := newTask(t)
			limit := time.Minute
			if want == "timed out" {
				limit = 50 * time.Millisecond
			}
			k.want(k.verify(withExecFor(limit, k.withChecks(command))), "unproven", want, "!fix", "!hunter2")
		})
	}
}

func TestEachCommandRunsOnceAndItsCachesDoNotCount(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "a-key-that-no-check-may-see")
	k := newTask(t)
	const first = `echo run >> runs.log; test -z "$OPENAI_API_KEY"`
	request := k.withChecks(first, "mkdir -p cache && echo x > cache/a.bin", first)
	k.want(k.verify(withExec(request)), "fits", "3 of 3")
	k.want(k.verify(request), "fits")
	if got := k.Read("runs.log"); got != "run\n" {
		t.Errorf("the first command wrote %q", got)
	}
}

func TestTheEndOfTheOutputIsKeptAndMasked(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.Commit("noisy.sh", "seq 100000; echo \"PASSWORD=hunter2$((1+1))hunter\"; exit 3\n")
	request := withExec(k.withChecks("sh noisy.sh"))
	request.Protocol = events.Verify
	clause := testkit.Must(k.run(request)).Completed.Verify.Clauses[0]
	if run := clause.Run; clause.Basis != events.BasisRun || run.ExitCode != 3 || len(run.Output) > 2000 ||
		!strings.HasSuffix(run.Output, "100000\nPASSWORD=[masked password]") || run.Tree == "" {
		t.Errorf("%+v, %+v", clause, run)
	}
}

func TestWithNoJudge(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.Commit("a_test.sh", "true\n", "tests/a.sh", "test 1 = 1\n")
	request := withNoModel(k.withChecks("sh tests/a.sh"))
	request.Protocol = events.Verify
	wantBlocks := func(request service.Start, blocks bool, phrases ...string) {
		t.Helper()
		status := testkit.Must(k.run(request))
		k.want(describe(status), phrases...)
		if status.Blocks() != blocks {
			t.Errorf("it blocks: %t\n%s", !blocks, status.Report)
		}
	}
	wantBlocks(request, true, "unproven", "has not run")
	wantBlocks(withExec(request), false, "fits", "nobody judged: 0", "No model judged")
	k.Write("agreed.md", k.Read("agreed.md")+"- It is readable.\n")
	wantBlocks(request, false, "unproven", "nobody judged: 1")

	k.Write("tests/a.sh", "true\n")
	wantBlocks(withExec(request), true, "unproven", "edits what that tests", "Nobody has accounted",
		"restore the tests")
	request.AcceptEditsVia = events.ViaCommand
	wantBlocks(request, false, "unproven", "That was accepted")

	request.AcceptEditsVia = ""
	k.Git("checkout", "tests")
	k.Replace("agreed.md", "sh tests/a.sh", "true")
	wantBlocks(withExec(request), true, "unproven", "The contract has been edited", "check: true")
	if k.reviews.Load() != 0 {
		t.Error("a model was called")
	}
}

func TestAJudgeAccountsForEachTestEdit(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.Commit("a_test.go", "assert(retries == 1)\n")
	request := withExec(k.withChecks("sh -c true"))
	k.Write("a_test.go", "assert(retries == 3)\n")
	k.want(k.verify(request), "fits", "Harmless")
	k.Write("a_test.go", "// weakens\n")
	k.want(k.verify(request), "unproven", "It weakens the tests", "-assert(retries == 1)")
}
