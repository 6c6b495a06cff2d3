package service_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
)

const (
	decisionsFile = "docs/adr/0007-keep-it-small.md"
	decisions     = "# Keep it small\n\n## Clauses\n\n" +
		"- **D1**: It retries 3 times.\n  - Applies to: `retry/`\n" +
		"- **D2** (boundary, lasting): No new dependencies.\n  - Protected paths: `go.mod`\n" +
		"- **D3** (this task): Rename the flag.\n  - Applies to: `retry/`\n" +
		"- **D4**: The parser is fast.\n  - Check: `sh parse/bench.sh`\n  - Applies to: `docs/parser.md`\n" +
		"- **boundary**: main.go stays.\n  - Protected paths: `main.go`\n"
)

// newLaterTask returns a task on a branch of a repository that has recorded decisions, with an empty log.
func newLaterTask(t *testing.T) *task {
	t.Parallel()
	k := newTask(t)
	k.Commit(decisionsFile, decisions, "retry/retry.go", "const retries = 3\n", "parse/bench.sh", "true\n",
		"docs/adr/README.md", "# Index\n", "docs/adr/0001-old.md", "---\nstatus: superseded\n---\n"+decisions)
	k.Git("checkout", "-qb", "later")
	return k
}

func (k *task) amend(request service.Start) (service.Status, error) {
	request.Protocol = events.Amend
	request.Why = "The gateway is slower."
	return k.run(request)
}

func TestAChangeIsHeldToTheLastingClausesThatItTouches(t *testing.T) {
	k := newLaterTask(t)
	k.want(k.verify(plain), "refused: Nothing in force", "0001-old.md (withdrawn)", "README.md (lists no clauses)")
	k.Write("main.go", "package main // The old task's boundary is over.\n")
	k.want(k.verify(plain), "refused: Nothing in force")

	k.Git("mv", "retry", "again")
	k.want(k.verify(plain), "fits", "1 of 1", "0007/D1", "since it applies to retry/retry.go", "!D3")
	k.Commit("parse/bench.sh", "true # changed\n")
	k.want(k.verify(plain), "unproven", "0007/D4", "its check bears on parse/bench.sh", "has not run")
	k.editModule()
	k.want(k.verify(withNoModel(plain)), "broken", "0007/D2", "since it protects go.mod")

	// A task's own contract does not set them aside.
	k.Git("checkout", "go.mod")
	k.agree()
	k.want(k.verify(plain), "fits", "!0007")
	k.editModule()
	k.want(k.now(), "unproven", "stale")
	k.want(k.verify(plain), "broken", "0007/D2")
}

func TestAContractCountsInASessionThatBeganWithNone(t *testing.T) {
	k := newLaterTask(t)
	k.Write("retry/more.go", "const more = 3\n")
	k.session = testkit.Must(k.run(service.Start{Protocol: events.Verify})).Session
	testkit.Must(k.run(service.Start{Protocol: events.Think, Input: "Do not touch main.go.", Session: k.session}))
	k.Write("main.go", "package main // edited\n")
	k.want(k.verify(plain), "broken", "main.go")
}

func TestALastingClauseFollowsItsFilesThroughRenames(t *testing.T) {
	k := newLaterTask(t)
	k.Git("checkout", "-q", "main")
	for _, move := range [][]string{{"retry", "again"}, {"again/retry.go", "again/재시도.go"}} {
		k.Git("mv", move[0], move[1])
		k.Commit()
	}
	k.Git("checkout", "-qb", "months-later")
	k.Write("again/재시도.go", "package again\n")
	k.want(k.verify(plain), "fits", "0007/D1", "since it applies to again/재시도.go")
}

func TestAThousandRecordsCostOnlyWhatIsTouched(t *testing.T) {
	k := newLaterTask(t)
	for i := range 1000 {
		k.Write(fmt.Sprintf("docs/adr/%d-x.md", 1000+i),
			fmt.Sprintf("## Clauses\n- Rule %d.\n  - Applies to: p%[1]d/\n", i))
	}
	k.Commit()
	k.Git("branch", "-f", "main")
	k.Write("p1/a.go", "package one\n", "p50/a.go", "package two\n", "p999/a.go", "package three\n")
	k.want(k.verify(plain), "fits", "3 of 3")
	if k.reviews.Load() != 1 {
		t.Errorf("the judge was called %d times", k.reviews.Load())
	}
}

func TestAChangeCannotWeakenARecord(t *testing.T) {
	for name, weaken := range map[string]func(*task){
		"reworded":   func(k *task) { k.Replace(decisionsFile, "3 times", "often") },
		"narrowed":   func(k *task) { k.Replace(decisionsFile, "`retry/`", "`elsewhere/`") },
		"this task":  func(k *task) { k.Replace(decisionsFile, "**D1**", "**D1** (this task)") },
		"deleted":    func(k *task) { k.Git("rm", "-rq", "docs") },
		"moved away": func(k *task) { k.Git("mv", decisionsFile, "notes.md") },
		"superseded": func(k *task) { k.Write(decisionsFile, "---\nstatus: superseded\n---\n"+decisions) },
		"proposed":   func(k *task) { k.Write(decisionsFile, "---\nstatus: proposed\n---\n"+decisions) },
		"no heading": func(k *task) { k.Replace(decisionsFile, "## Clauses", "## Notes") },
		"a forged amendment": func(k *task) {
			k.Replace(decisionsFile, "3 times.\n", "often.\n  - Superseded 2026-01-01: ~~It retries 3 times.~~ — why\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			k := newLaterTask(t)
			weaken(k)
			k.Commit()
			status := testkit.Must(k.run(service.Start{Protocol: events.Verify, NoModel: true}))
			k.want(describe(status), "unproven", "The contract has been edited", "0007/D1")
			accepted := testkit.Must(k.run(service.Start{Protocol: events.Verify, NoModel: true,
				AcceptEditsVia: events.ViaCommand}))
			if !status.Blocks() || accepted.Blocks() {
				t.Errorf("it blocks: %t, and once accepted: %t", status.Blocks(), accepted.Blocks())
			}
		})
	}
}

func TestARecordThatIsMovedOrCannotBeRead(t *testing.T) {
	k := newLaterTask(t)
	k.Git("mv", decisionsFile, "docs/adr/0008-small.md")
	k.want(k.verify(plain), "refused: Nothing in force")
	k.Write("docs/adr/0009-table.md", "## Clauses\n\n| a | b |\n")
	k.want(k.verify(plain), "unproven", "records that cannot be read", "0009-table.md")
}

func TestARecordReachesAnotherCloneWithItsPathsAndItsSeal(t *testing.T) {
	k := newLaterTask(t)
	k.session = testkit.Must(k.run(service.Start{Protocol: events.Think, Input: "Back off S1a"})).Session
	checkpoint := testkit.Must(k.Answer(t.Context(), k.session, rules.Answer{Question: "question_1", Option: "a"}))
	k.want(testkit.Must(k.Wait(t.Context(), checkpoint, nil)).Report, "# Think", "**Lasting**", "D1 (this)")
	path := k.record()
	k.Write(path, k.Read(path)+"\nA note of the user's.\n", "pause.go", "const pause = time.Second\n")
	k.want(k.verify(plain), "fits")
	k.want(k.record(), "docs/adr/0008-")
	k.want(k.Read(path), "---", "  - Applies to: `pause.go`", "A note of the user's")
	k.Commit()

	clone := openTask(t, k.Clone(t.TempDir()))
	inCI := service.Start{Base: "origin/main", NoModel: true}
	clone.want(clone.verify(inCI), "unproven", "which this change adds", "It is still for this change")
	clone.Write("pause.go", "const pause = 0\n")
	clone.want(clone.verify(inCI), "unproven", "It is **not** for this change")
	found := testkit.Must(clone.Recall(t.Context(), "back off", 0))
	if len(found) == 0 || found[0].Ref != "0008/D1" {
		t.Errorf("recall found %+v", found)
	}

	// Once the task is merged, only its lasting clause is left.
	k.Git("checkout", "-qB", "main")
	k.session = ""
	k.Write("other.go", "package other\n")
	k.want(k.verify(plain), "refused: Nothing in force", "has fitted and been merged")
	k.Write("pause.go", "const pause = 0\n")
	k.want(k.verify(plain), "fits", "1 of 1", "0008/D1")
}

func TestAJudgesObjectionStandsWithNoModelUntilTheCodeChanges(t *testing.T) {
	k := newTask(t)
	k.agree()
	k.Write("retry.go", "It breaks request\n")
	k.want(k.verify(plain), "broken")
	for range 2 {
		k.want(k.verify(withNoModel(plain)), "broken", "reason for request")
	}
	k.Write("retry.go", "It retries\n")
	k.want(k.verify(withNoModel(plain)), "unproven", "Nobody has judged it")
}

func TestAmendingOneClause(t *testing.T) {
	k := newLaterTask(t)
	k.Write(decisionsFile, "\ufeff"+strings.ReplaceAll(decisions+"\n## Confirmation\n\nIt fits.\n", "\n", "\r\n"))
	k.editModule()
	k.want(k.verify(plain), "broken")

	asked := testkit.Must(k.amend(service.Start{Clause: "0007/d2", Input: "Only ~x~ may be added."}))
	k.want(asked.Question.Text, "May the clause D2 be replaced?", "No new dependencies", "gateway")
	answer := func(status service.Status, option string) service.Status {
		given := rules.Answer{Question: status.Question.ID, Option: option, Channel: events.ViaMCP}
		return testkit.Must(k.Wait(t.Context(), testkit.Must(k.Answer(t.Context(), status.Session, given)), nil))
	}
	k.want(answer(asked, "reconsider").Report, "# Amendment", "Not amended")
	k.want(k.verify(plain), "broken")

	answer(testkit.Must(k.amend(service.Start{Clause: "0007/D2", Input: "Only ~x~ may be added."})), "approve")
	k.want(k.Read(decisionsFile), "# Keep", "**D2 was amended after this check.**\r\n\r\nIt fits.",
		"- **D1**: It retries 3 times.\r\n",
		"~~No new dependencies.~~ — The gateway")
	k.want(k.verify(plain), "fits", "accepted through an agent", "since it applies to go.mod")

	record := &events.Document{Name: decisionsFile}
	testkit.Must(k.amend(service.Start{Record: record, Clause: "D2", AcceptEditsVia: events.ViaCommand}))
	k.want(k.verify(plain), "fits", "0007/D2 was removed")
	_, why, err := k.Explain(t.Context(), "dependencies", nil)
	k.want(testkit.Must(why, err).Report(""), "# Only", "Not in force", "“No new dependencies.”", "Withdrawn")
	if _, err := k.amend(service.Start{Record: record, Clause: "D2"}); err == nil {
		t.Error("a clause was withdrawn twice")
	}
}

func TestAnAmendmentSaysWhatItMasked(t *testing.T) {
	k := newLaterTask(t)
	status := testkit.Must(k.amend(service.Start{
		Clause: "0007/D1", Input: "It logs in with DB_PASSWORD=hunter22", AcceptEditsVia: events.ViaCommand,
	}))
	k.want(k.Read(decisionsFile), "# Keep", "[masked password]", "!hunter22")
	if len(status.Masked) != 1 {
		t.Errorf("it lists %q as masked", status.Masked)
	}
}

func TestAmendingAContractThatHasNoRecord(t *testing.T) {
	t.Parallel()
	k := newTask(t)
	k.agree("go.mod")
	k.editModule()
	k.want(k.verify(plain), "broken")
	testkit.Must(k.amend(service.Start{Session: k.session, Clause: "boundary", AcceptEditsVia: events.ViaCommand}))
	k.want(k.verify(plain), "fits", "1 of 1", "boundary was removed")
	k.want(k.Read(k.record()), "---", "!Protected paths")
}

func TestReplacingAContradictedClause(t *testing.T) {
	k := newLaterTask(t)
	status := testkit.Must(k.run(service.Start{Protocol: events.Think, Input: "Add regex, S1c against 0007/D2"}))
	if q := status.Question; q.Contradicts != "0007/D2" || !strings.Contains(q.Option("keep").Label, "No new dep") {
		t.Fatalf("%+v", q)
	}
	answer := rules.Answer{Question: "question_1", Option: "replace", Channel: events.ViaTerminal}
	for range 2 {
		testkit.Must(k.Wait(t.Context(), testkit.Must(k.Answer(t.Context(), status.Session, answer)), nil))
	}
	if record := k.Read(decisionsFile); strings.Count(record, "Superseded") != 1 ||
		!strings.Contains(record, "lasting): this") {
		t.Error(record)
	}
	k.editModule()
	k.want(k.verify(plain), "fits", "The user accepted that (terminal)")
}

func TestProseIsDrawnOutOnceAndConfirmed(t *testing.T) {
	k := newLaterTask(t)
	const plan = "# Plan\n\nIt must pause between tries.\n"
	k.Commit("plan.md", plan, "pause.go", "const pause = time.Second\n")
	request := service.Start{Protocol: events.Verify, Record: &events.Document{Name: "plan.md"}}
	k.want(k.verify(withNoModel(request)), "refused: plan.md", "has a model draw them out")
	status := testkit.Must(k.run(request))
	k.want(status.Question.Text, "Is this what plan.md demands?", "C1: It must pause")
	testkit.Must(k.Answer(t.Context(), status.Session, rules.Answer{Question: "question_1", Option: "approve"}))
	k.want(k.verify(request), "fits", "1 of 1")
	request.Record = &events.Document{Name: "stdin", Text: "\ufeff" + strings.ReplaceAll(plan, "\n", "\r\n")}
	k.want(k.verify(request), "fits")
	read := testkit.Must(k.Clauses(t.Context(), *request.Record, workspace.Workspace(k.Dir)))
	if len(read.Clauses) != 1 || k.Read("plan.md") != plan {
		t.Errorf("%+v", read)
	}
	request.Record.Text += "It need not."
	k.want(k.verify(request), "waiting")
}
