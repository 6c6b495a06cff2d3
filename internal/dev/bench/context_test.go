package bench_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/guard"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/check"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/mcpserver"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/internal/workspace"
)

// sentence stands for every text in a reply. It is as long as a model's sentences usually are.
const sentence = "The cache key leaves out the lock file, so a stale build is reused after an upgrade."

// A job is a piece of work for an agent that has no key, with the most that it may cost in brief mode.
type job struct {
	name      string
	start     service.Arguments
	signals   []events.SignalID
	calls     int
	maxLength int
}

// wholeTask goes on after think, in a repository: it makes a change, runs its check, verifies it and saves the record.
const wholeTask = "A whole task: three questions, a check, verify and record"

var (
	stuck = service.Arguments{
		Protocol: "unstuck",
		Input:    "TestSync fails one run in ten on CI, and never on a laptop.",
		Attempts: []string{"Added a sleep; it still fails.", "Doubled the timeout; it still fails."},
	}
	question  = service.Arguments{Protocol: "socratic", Input: "Should we retry failed payments?"}
	threeGaps = []events.SignalID{"S1a", "S1b", "S3a"}
	jobs      = []job{
		{"A clear, harmless request", think("Rename parseRow to parseLine in csv.go"), nil, 2, 6000},
		{"A vague request, three questions", think("Make the API faster"), threeGaps, 4, 13000},
		{wholeTask, think("Make the API faster"), threeGaps, 8, 18000},
		{"Socratic, one refinement", question, nil, 5, 12000},
		{"A debate", stuck, nil, 3, 11000},
		{"A debate with 25 KB of context", withContext(stuck, 25<<10), nil, 3, 11500},
	}
)

func think(request string) service.Arguments {
	return service.Arguments{Protocol: "think", Input: request}
}

func withContext(a service.Arguments, bytes int) service.Arguments {
	a.Context = strings.Repeat(sentence+"\n", bytes/len(sentence))
	return a
}

// replyTo returns a reply to a task. done is how many steps of that task the job has had before.
func (j job) replyTo(task string, done int) any {
	one := []string{sentence}
	switch events.Task(task) {
	case events.TaskScan:
		scan := events.Scan{ExecutionIntent: true, Signals: []events.Signal{}}
		for _, id := range j.signals {
			choice := events.Choice{Label: "Under 200 ms at p95", Consequence: sentence}
			scan.Signals = append(scan.Signals, events.Signal{
				ID: id, Evidence: "faster", Confidence: events.One, Stakes: events.StakesMedium, Question: sentence,
				Options: []events.Choice{choice, choice, choice},
			})
		}
		return scan
	case events.TaskConclude:
		goal := events.GoalContract{Outcome: sentence, Metric: sentence, Boundary: sentence, Priority: sentence}
		conclusion := events.Conclusion{
			ClarifiedIntent: sentence, ScopedPlan: sentence, GoalContract: goal, Assumptions: one, NextSteps: one,
		}
		if j.name == wholeTask {
			conclusion.Terms = []events.Term{{ID: "metric", Check: "git grep -q cache"}}
		}
		return conclusion
	case events.TaskVerify:
		var review events.Review
		for _, id := range []string{"D1", "D2", "D3", "outcome", "metric", "boundary", "priority"} {
			met := events.ClauseCheck{ID: id, Evidence: sentence, Reason: sentence, Verdict: events.VerdictMet}
			review.Clauses = append(review.Clauses, met)
		}
		return review
	case events.TaskScore:
		score := events.ScoreOf([]float64{.6, .9}[done])
		return events.Assessment{
			Critique: sentence, FollowUpQuestion: sentence,
			Depth: score, Coherence: score, Completeness: score, Practicality: score, Humility: score,
		}
	case events.TaskReframe:
		probes := []string{sentence, sentence, sentence}
		return events.Reframing{ProbeAnswers: probes, Diagnosis: sentence, NextMove: sentence, DiffersBecause: sentence}
	case events.TaskSynthesise:
		return events.Synthesis{
			Disagreements: []events.Disagreement{{Personas: events.Personas()[:2], Point: sentence}},
			Recommended:   []events.Pick{{Persona: "hacker", Reason: sentence}},
		}
	}
	return events.Answer{
		Analysis: sentence, CoreInsight: sentence, Summary: sentence,
		SupportingPoints: one, Limitations: one, FurtherExploration: one,
	}
}

// play does the job through a real MCP client. It returns the length of each result's text.
func (j job) play(t testing.TB, brief bool) (lengths []int) {
	var repo testkit.Repo
	if j.name == wholeTask {
		repo = testkit.NewRepo(t, t.TempDir(), "go.mod", "module example\n", "api.go", "package api\n")
	}
	dataDir := t.TempDir()
	opened := testkit.Must(service.Open(t.Context(), service.Config{
		Workspace: func(string) (workspace.Workspace, error) { return workspace.Workspace(repo.Dir), nil },
		Broker:    broker.Options{DataDir: dataDir},
		Models:    func(events.Models) (worker.Models, error) { return worker.Models{}, nil },
	}))
	defer opened.Close()
	open := func(context.Context) (*service.Service, error) { return opened, nil }
	clientEnd, serverEnd := mcp.NewInMemoryTransports()
	testkit.Must(mcpserver.New(mcpserver.Options{Service: open, Brief: brief}).Connect(t.Context(), serverEnd, nil))
	host := testkit.Connect(t, clientEnd, "", nil)
	host.Brief = brief
	call := func(tool, arguments string) gjson.Result {
		result := host.Call(tool, arguments)
		lengths = append(lengths, utf8.RuneCountInString(result.Raw))
		return result
	}
	j.finish(t, call, call("start", testkit.JSON(j.start)))
	if j.name == wholeTask {
		repo.Write("api.go", "package api\n\n// "+sentence+"\n")
		runner := check.Runner{Tree: testkit.Must(change.Open(t.Context(), repo.Dir))}
		runner.Receipts.Spool = store.SpoolIn(dataDir)
		testkit.Must(runner.Exec(t.Context(), "git grep -q cache", time.Minute, guard.Options{}))
		if status := j.finish(t, call, call("start", `{"protocol":"verify"}`)); !status.Get("result.fits").Bool() {
			t.Fatal(status.Raw)
		}
		call("record", "{}")
	}
	return lengths
}

// finish replies and answers until a run has completed, and returns its last status.
func (j job) finish(t testing.TB, call func(tool, arguments string) gjson.Result, status gjson.Result) gjson.Result {
	done := map[string]int{}
	for status.Get("status").Str == "waiting" {
		var replies, answers []string
		for _, step := range status.Get("steps").Array() {
			task := step.Get("task").Str
			reply := testkit.JSON(j.replyTo(task, done[task]))
			replies = append(replies, fmt.Sprintf(`{"step":%s,"reply":%s}`, step.Get("id").Raw, reply))
			done[task]++
		}
		for _, question := range status.Get("questions").Array() {
			answers = append(answers, fmt.Sprintf(`{"question":%s,"option":"a"}`, question.Get("id").Raw))
		}
		status = call("submit", fmt.Sprintf(`{"replies":[%s],"answers":[%s]}`,
			strings.Join(replies, ","), strings.Join(answers, ",")))
	}
	if status.Get("status").Str != "completed" {
		t.Fatalf("%s: %s", j.name, status.Raw)
	}
	return status
}

func total(lengths []int) (sum int) {
	for _, length := range lengths {
		sum += length
	}
	return sum
}

func TestBriefRunsStayWithinTheirSizes(t *testing.T) {
	for _, j := range jobs {
		lengths := j.play(t, true)
		if len(lengths) > j.calls || total(lengths) > j.maxLength || slices.Max(lengths) >= 8000 {
			t.Errorf("%s: results of %v characters; the limit is %d calls and %d",
				j.name, lengths, j.calls, j.maxLength)
		}
	}
}

// BenchmarkContext prints the table of docs/performance.md.
func BenchmarkContext(b *testing.B) {
	fmt.Println("\n| Job, with no key | Calls | Characters | With `--brief=false` |\n|---|---|---|---|")
	for _, j := range jobs {
		brief := j.play(b, true)
		fmt.Printf("| %s | %d | %d | %d |\n", j.name, len(brief), total(brief), total(j.play(b, false)))
	}
}
