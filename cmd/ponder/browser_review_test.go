package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
)

const retryRecord = `# Retry

## Clauses

- **D1**: Try \<b>three\</b> times.
  - Applies to: ` + "`retry.go`" + `
  - Check: ` + "`sh test.sh`" + `
- **D2** (boundary, lasting): The API stays as it is.
  - Protected paths: ` + "`api/**`" + `
- **D3** (this task): Only for now.
`

// newRetryRepo makes a repository with a lasting check, which adds a line to a file whenever it runs.
func newRetryRepo(t *testing.T, tally string) testkit.Repo {
	return testkit.NewRepo(t, t.TempDir(),
		"go.mod", "module retry\n",
		"api/v1/orders.go", "package v1\n",
		"retry.go", "package retry\n\nconst tries = 1\n",
		"cases/retry_test.go", "package cases\n\nfunc TestRetry(t *testing.T) {\n\tt.Log(1)\n}\n",
		"test.sh", "echo ran >> '"+tally+"'\ngrep -q 'tries = 3' retry.go || { echo '<b>too few</b>'; exit 1; }\n",
		"docs/decisions/0000-old.md", "---\nstatus: superseded\n---\n# Old\n\n## Clauses\n\n- **D1**: Never retry.\n",
		"docs/decisions/0001-retry.md", retryRecord,
	)
}

func TestThePageShowsAReviewerWhatHolds(t *testing.T) {
	t.Parallel()
	browser := newBrowserTest(t, "review.ts")
	u := newUser(t).withModel(testkit.Scoring(.9))
	tally := filepath.Join(t.TempDir(), "tally")
	repo := newRetryRepo(t, tally)
	ponder := func(code int, args ...string) string {
		t.Helper()
		command := u.command(args...)
		command.Dir = repo.Dir
		output, err := command.CombinedOutput()
		if testkit.ExitCode(err) != code {
			t.Errorf("ponder %v: %v, want exit code %d\n%s", args, err, code, output)
		}
		return string(output)
	}
	ponder(3, "think", "Retry S1a. Do not touch go.mod.")
	session := u.status(0, "answer", "last", "question_1", "a").Session
	ponder(0, "record", "last", "--write")
	record := "docs/decisions/" + testkit.Must(os.ReadDir(filepath.Join(repo.Dir, "docs/decisions")))[2].Name()
	var runs string // what the tally was when a command in the user's shell had last run the check
	verify := func(code int, args ...string) {
		if before, _ := os.ReadFile(tally); string(before) != runs {
			t.Error("the page has run a check")
		}
		ponder(code, append([]string{"verify"}, args...)...)
		runs = string(testkit.Must(os.ReadFile(tally)))
	}
	browser.run(map[string]func(){
		"verify a wrong change": func() {
			repo.Write("retry.go", "package retry\n\nconst tries = 2\n// <img src=x> breaks D1\n")
			repo.Write("go.mod", "module renamed\n", "cases/retry_test.go", "package cases\n")
			verify(5, "--exec")
		},
		"verify a right change": func() {
			repo.Git("checkout", "go.mod", "cases")
			repo.Write("retry.go", "package retry\n\nconst tries = 3\n")
			verify(0, "--exec")
		},
		"verify it again": func() { verify(0) },
		"edit the code":   func() { repo.Replace("retry.go", "= 3", "= 3 // enough") },
		"verify a supplied diff": func() {
			diff := filepath.Join(t.TempDir(), "change.diff")
			repo.Git("checkout", "retry.go")
			const lines = "--- a/b.go\n+++ b/b.go\n@@ -1 +1 @@\n-var b = 1\n+var b = 2\n"
			testkit.Must(0, os.WriteFile(diff, []byte(lines), 0o600))
			verify(0, record, "--result", diff)
		},
		"weaken the contract and verify": func() {
			repo.Replace("retry.go", "= 1", "= 3")
			repo.Write(record, strings.ReplaceAll(repo.Read(record), "→ this", "→ anything"))
			verify(5, "--exec")
		},
		"accept the edit": func() { verify(0, "--accept-edits") },
		"amend a clause": func() {
			ponder(0, "amend", "0001/D1", "--text", "Try five times.", "--why", "The gateway is slow")
		},
		"adopt a plan": func() {
			repo.Write("PLAN.md", "# Plan\n\nIt must wait between tries.\n")
			verify(3, "PLAN.md")
			ponder(0, "answer", "last", "question_1", "approve")
		},
	}, u.serve("--workspace", repo.Dir).link(), u.serve("--pool", "outside").link(), session)
}
