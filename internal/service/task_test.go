package service_test

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections/verify"
)

// A task is some work in a repository, with a judge that says met to whatever it is shown. It objects only to a
// change that says "It breaks request".
type task struct {
	testkit.Repo
	*service.Service
	t       testing.TB
	session string
	folder  *string       // where the service works
	reviews *atomic.Int64 // how often the judge was called
}

const module = "module example\n\ngo 1.21\n\n// one\n// two\n// three\n// four\n// five\n// last\n"

func newTask(t testing.TB) *task {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	repo := testkit.NewRepo(t, t.TempDir(), "go.mod", module, "main.go", "package main\n", ".gitignore",
		".env\n*.pyc\n")
	return openTask(t, repo)
}

// openTask opens a new log for a repository.
func openTask(t testing.TB, repo testkit.Repo) *task {
	k := &task{Repo: repo, t: t, folder: new(repo.Dir), reviews: new(atomic.Int64)}
	model := &testkit.Model{Script: func(ctx context.Context, r worker.Request) (string, error) {
		if r.Task != events.TaskVerify || strings.Contains(r.Turns[0], "It breaks request") {
			return testkit.Scoring(.9)(ctx, r)
		}
		k.reviews.Add(1)
		return alwaysMet(r.Turns[0]), nil
	}}
	k.Service = testkit.Must(service.Open(t.Context(), service.Config{
		Broker: broker.Options{DataDir: t.TempDir()},
		Models: func(events.Models) (worker.Models, error) {
			return worker.Models{Deep: model, Standard: model}, nil
		},
		Workspace: func(string) (workspace.Workspace, error) { return workspace.Workspace(*k.folder), nil },
	}))
	t.Cleanup(func() {
		if checked, err := admin.Of(k.Store).Audit(context.Background(), ""); err != nil || !checked.OK {
			t.Errorf("the audit: %+v, %v", checked, err)
		}
		k.Close()
	})
	return k
}

func alwaysMet(prompt string) string {
	evidence := ""
	for _, line := range verify.Lines(testkit.Between(prompt, "change")) {
		if line.Sign == '-' {
			line.Text = "-" + line.Text
		}
		if len(line.Text) > len(evidence) {
			evidence = line.Text
		}
	}
	var review events.Review
	for line := range strings.Lines(testkit.Between(prompt, "clauses")) {
		id := strings.TrimSuffix(strings.Fields(line)[0], ":")
		review.Clauses = append(review.Clauses,
			events.ClauseCheck{ID: id, Verdict: events.VerdictMet, Evidence: evidence})
	}
	review.TestEdits = testkit.Accounts(prompt)
	return testkit.JSON(review)
}

func (k *task) run(request service.Start) (service.Status, error) {
	checkpoint, err := k.Start(k.t.Context(), request)
	if err != nil {
		return service.Status{}, err
	}
	return k.Wait(k.t.Context(), checkpoint, nil)
}

// agree vets a clear request that protects some paths, and then makes a harmless edit.
func (k *task) agree(protected ...string) service.Status {
	request := "Retry 3 times."
	for _, path := range protected {
		request += " Do not touch " + path + "."
	}
	status := testkit.Must(k.run(service.Start{Protocol: events.Think, Input: request}))
	k.session = status.Session
	k.Write("retry.go", "const retries = 3\n")
	return status
}

// verify returns the outcome and the report, or else the refusal.
func (k *task) verify(request service.Start) string {
	request.Protocol = events.Verify
	if request.Record == nil {
		request.Session = k.session
	}
	status, err := k.run(request)
	if err != nil {
		return "refused: " + err.Error()
	}
	return describe(status)
}

func describe(status service.Status) string {
	if status.Completed == nil {
		return fmt.Sprint(status.Status, ": ", status.Error)
	}
	return fmt.Sprintf("%s: %s\n%s", status.Completed.Verify.Outcome, status.Report,
		status.HowToFix("", service.Advice{Again: "again", Accept: "accept"}))
}

// now returns what status says of the last verification.
func (k *task) now() string { return describe(testkit.Must(k.Status(k.t.Context(), k.session))) }

func (k *task) pullRequest() string {
	return testkit.Must(k.Draft(k.t.Context(), k.session, 0, workspace.Workspace(*k.folder))).PullRequest()
}

// record writes the record, and returns its path.
func (k *task) record() string {
	draft := testkit.Must(k.Draft(k.t.Context(), k.session, 0, workspace.Workspace(k.Dir)))
	testkit.Must(k.SaveDraft(k.t.Context(), draft, workspace.Workspace(k.Dir)))
	return draft.Path
}

// want checks that a text begins with the first phrase, and has the others. One that begins with "!" must be absent.
func (k *task) want(got string, phrases ...string) {
	k.t.Helper()
	for i, phrase := range phrases {
		phrase, absent := strings.CutPrefix(phrase, "!")
		if strings.Contains(got, phrase) == absent || i == 0 && !strings.HasPrefix(got, phrase) {
			k.t.Errorf("want %q (absent: %t) in:\n%s", phrase, absent, got)
		}
	}
}

func (k *task) editModule() { k.Write("go.mod", k.Read("go.mod")+"require x v1\n") }

// withUpstream moves the task to a clone, and returns the teammate's repository, which is its origin.
func (k *task) withUpstream() testkit.Repo {
	origin := k.Repo
	origin.Git("config", "receive.denyCurrentBranch", "updateInstead")
	k.Repo = origin.Clone(k.t.TempDir())
	*k.folder = k.Dir
	return origin
}

func upgrade(teammate testkit.Repo) {
	teammate.Replace("go.mod", "1.21", "1.22")
	teammate.Commit("theirs.go", "the teammate's line\n")
}

var plain service.Start
