package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

func TestHostModePlaysThroughFiles(t *testing.T) {
	t.Chdir(buildPonder(t))
	// The third question is too long to be sampled.
	write(t, "bbeh.jsonl", "\ufeff"+`{"id":"a","input":"A?","target":"(B)"}`+"\r\n\r\n"+
		`{"id":"b","input":"B?","target":"zebra"} {"id":"c","input":"A long one?","target":"zebra"}`)
	write(t, "think.jsonl", `{"id":"zebra-1","request":"S0a","context":"맥락","gap":true,"half":"tune"}
		{"id":"zebra-2","request":"-list","gap":false,"half":"Test"}`)
	invoke := func() string {
		var out strings.Builder
		args := "-ponder ./ponder -out out -bbeh bbeh.jsonl -max-length 5 -think think.jsonl"
		testkit.Must(0, hostMain(t.Context(), strings.Fields(args), &out))
		return out.String()
	}
	if got := invoke(); !strings.HasPrefix(got, "4 open, 0 ") {
		t.Fatal(got)
	}
	first := testkit.Must(filepath.Glob("out/steps/thinker/*.md"))[0]
	write(t, strings.TrimSuffix(first, "md")+"json", "{}")
	got := invoke()
	if step := string(testkit.Must(os.ReadFile(first))); !strings.Contains(step, "core_insight is missing") {
		t.Fatal(got, step)
	}
	for turn := 0; turn < 10 && !strings.HasPrefix(got, "0 open"); turn++ {
		for _, path := range testkit.Must(filepath.Glob("out/steps/*/*.md")) {
			replyTo(t, path)
		}
		got = invoke()
	}
	for _, want := range []string{
		"| Right | 1/2 (9–91%) |",
		"| Brier score of confidence | 0.410 (0.010–0.810), on 2 |",
		"| Rejected replies | 1 |",
		"| Asked, of those with a gap | 1/1 (21–100%) | no rows |",
		"| Asked, of the clear | no rows | 0/1 (0–79%) |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
	if again := invoke(); again != got {
		t.Errorf("the tables changed to\n%s", again)
	}
}

func TestHostModeCountsAssumptions(t *testing.T) {
	t.Chdir(buildPonder(t))
	write(t, "think.jsonl", `{"id":"a","request":"a certain size","gap":false,"settled":true,"half":"test","batch":2}`)
	args := strings.Fields("-ponder ./ponder -out out -think think.jsonl")
	var out strings.Builder
	testkit.Must(0, hostMain(t.Context(), args, &out))
	step := testkit.Must(filepath.Glob("out/steps/questioner-2/*.md"))[0]
	write(t, strings.TrimSuffix(step, "md")+"json",
		`{"execution_intent":true,"signals":[],"readings":[{"evidence":"certain","means":"five"}]}`)
	testkit.Must(0, hostMain(t.Context(), args, &out))
	outcomes := string(testkit.Must(os.ReadFile("out/outcomes.jsonl")))
	if !strings.Contains(out.String(), "| Assumed, of those that an example settles | 1/1 ") ||
		!strings.Contains(outcomes, "“certain” → five") {
		t.Error(out.String(), outcomes)
	}
}

func TestNoBatchHasTwoVariantsOfARequest(t *testing.T) {
	seen := map[string]bool{}
	for _, c := range testkit.Must(readThinkCases("testdata/readings.jsonl", "")) {
		request, _, _ := strings.Cut(c.id, "-")
		place := fmt.Sprint(request, " ", c.batch)
		if seen[place] {
			t.Error(c.id)
		}
		seen[place] = true
	}
}

// buildPonder returns a new folder with the binary in it.
func buildPonder(t *testing.T) string {
	dir := t.TempDir()
	testkit.Must(exec.Command("go", "build", "-o", dir, "../../../cmd/ponder").Output())
	return dir
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// replyTo plays a step from its file alone. Every answer is option B, and scores 0.9.
func replyTo(t *testing.T, path string) {
	step := string(testkit.Must(os.ReadFile(path)))
	if strings.Contains(path+step, "zebra") {
		t.Errorf("%s shows a label:\n%s", path, step)
	}
	lines := strings.SplitN(step, "\n", 3)
	request := worker.Request{Task: events.Task(strings.TrimPrefix(lines[0], "Task: ")), Turns: lines[2:]}
	reply := testkit.Must(testkit.Scoring(.9)(t.Context(), request))
	reply = coreInsight.ReplaceAllString(reply, `${1} Answer: B"`)
	write(t, strings.TrimPrefix(lines[1], "Write your reply to "), reply)
}

var coreInsight = regexp.MustCompile(`("core_insight": ?"(?:[^"\\]|\\.)*)"`)

func TestBrierScoreUsesOnlyStatedChances(t *testing.T) {
	var plays []*play
	for _, answer := range []finalAnswer{
		{CoreInsight: "Answer: yes", Probability: new(0.8)},
		{CoreInsight: "Answer: no", Probability: new(0.4)},
		{CoreInsight: "Answer: no"},
	} {
		p := &play{hostCase: hostCase{target: "Yes"}}
		p.Status.Result.FinalAnswer = answer
		plays = append(plays, p)
	}
	got := hostReport(plays)
	if !strings.Contains(got, "probability | 0.100 (0.040–0.160), on 2 |") ||
		!strings.Contains(got, "confidence | not stated |") {
		t.Error(got)
	}
}

func TestSameAnswer(t *testing.T) {
	for _, c := range []struct {
		answer, target string
		same           bool
	}{
		{"Not (B). Answer: A", "(A)", true},
		{"**Answer:** (A) Fargo, Heat", "(A)", true},
		{"Answer: (B)", "(A)", false},
		{"Answer: A cat", "(A)", false},
		{"answer: Thursday.", "[thursday]", true},
		{"Answer: 0, 1, 1", "0,1,1", true},
		{"Answer: A, BC", "AB, C", false},
		{"Answer: 1.50, 1", "150, 1", false},
		{"Answer: kas jiłaka'pa", "kas jiłaka’pa", true},
		{"", "No", false},
	} {
		if sameAnswer(c.answer, c.target) != c.same {
			t.Errorf("%+v", c)
		}
	}
}
