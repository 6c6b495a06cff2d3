package histories_test

import (
	"context"
	"strings"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

// A scenario is one session's worth of work for the program.
type scenario struct {
	name string
	// script plays the roles. If it is nil, every Socratic answer scores 0.9.
	script testkit.Script
	// commands are command lines, with their arguments separated by "|". Each one after the first acts on the session
	// that the one before it printed, which "@" stands for.
	commands []string
	// answers are given to the questions in turn, as OPTION, =TEXT or OPTION=TEXT. When they run out, the run waits.
	answers string
	// inRepository plays it in a git repository, in which the command "write|FILE|TEXT" changes a file.
	inRepository bool
}

func think(name, request, answers string, flags ...string) scenario {
	command := strings.Join(append([]string{"think", request}, flags...), "|")
	return scenario{name: "think-" + name, commands: []string{command}, answers: answers}
}

func socratic(name string, script testkit.Script, answers string, flags ...string) scenario {
	command := strings.Join(append([]string{"socratic", "Why?"}, flags...), "|")
	return scenario{name: "socratic-" + name, script: script, commands: []string{command}, answers: answers}
}

func unstuck(name string, script testkit.Script, words ...string) scenario {
	command := strings.Join(append([]string{"unstuck", "--problem=It fails", "--attempt=a"}, words...), "|")
	return scenario{name: "unstuck-" + name, script: script, commands: []string{command}}
}

// task returns a scenario in which a change to a repository is agreed, and some commands follow.
func task(name, request, answers string, commands ...string) scenario {
	commands = append([]string{"think|" + request}, commands...)
	return scenario{name: "task-" + name, commands: commands, answers: answers, inRepository: true}
}

// then adds commands to a scenario.
func (s scenario) then(commands ...string) scenario {
	s.commands = append(s.commands, commands...)
	return s
}

// failing returns a script in which the named personas and tasks fail.
func failing(names ...string) testkit.Script { return testkit.Failing(testkit.Scoring(.5), names...) }

// checking returns a script whose critiques name a check, and which gives it one outcome.
func checking(outcome string) testkit.Script {
	return func(ctx context.Context, r worker.Request) (string, error) {
		if r.Task == events.TaskCheck {
			return outcome, nil
		}
		reply, err := testkit.Scoring(.9)(ctx, r)
		if r.Task == events.TaskScore {
			reply = `{"probability":0.6,"check":"Run factor 91.",` + reply[1:]
		}
		return reply, err
	}
}

// A request names the signals that its scan will find; testkit says how.
var scenarios = []scenario{
	think("clear", "Rename x", ""),
	think("no-intent", "I wonder about S0a", ""),
	think("three-questions", "Fix S1b S3a S4b", "a,b,=my own words"),
	think("korean", "주문을 고쳐 주세요 S1b S2a S2c", "a,accept,modify=다른 경계"),
	think("define-rejected", "Do S2a S2b S2c", "reject,accept"),
	think("one-dimension", "Do S2a/high", ""),
	think("skipped", "Do S1a S1b S3a", "skip,a"),
	think("cycle", "Do S1b/stubborn", "a"),
	think("sufficiency", "Do S1a S1b/low", "a"),
	think("faint", "Do S1a/faint S0b", ""),
	think("phase-budget", "Do S1a S1b S1c", "a,a"),
	think("run-budget", "Do S1a S1b S4a/high", "a,a", "--max-questions=2"),
	think("back-to-scope", "Do S4a", "=then S3a,a"),
	think("full", "Do S1a", "a", "--full"),
	think("one-phase", "Do S1a S3a", "a", "--phase=scope"),
	think("dry-run", "Do S0a S1a", "", "--dry-run"),
	think("gate-approved", "Do S0a", "approve"),
	think("gate-reconsidered", "Do S0c S1a", "reconsider"),
	think("gate-in-words", "Do S0d", "=yes, go ahead"),
	think("gate-skipped", "Do S0b/high", "skip"),
	think("gate-literal", "Run rm -rf /srv/data and git reset --hard", "approve"),
	think("gate-literal-in-prose", "Add drag and drop table rows", "approve"),
	think("gate-confirmed", "Do S0a S1b", "approve,a,approve"),
	think("gate-not-confirmed", "Do S0a S1b", "approve,a,reconsider"),
	think("gate-from-an-answer", "Do S1b", "=just git push --force,approve"),
	think("gate-strict", "Do S0a", "reconsider", "--strict-gates"),
	think("gates-without-end", "Do S0a",
		"approve=S0a1,approve=S0a2,approve=S0a3,approve=S0a4,approve=S0a5,approve=S0a6"),
	think("gate-reused", "Do S0a", "approve").then("think|Do S0a|--session|@"),
	think("gate-raised-again", "Do S0a", "reconsider,approve").then("think|Do S0a|--session|@"),
	think("immune", "One S1b", "skip,skip,skip").
		then("think|Two S1b|--session|@", "think|Three S1b|--session|@", "think|Four S1b|--session|@"),
	think("with-result", "Do it", "=that was S4a,a", "--result=result.txt"),
	think("verified-later", "Do S1b", "a,a").then("think|--session|@|--result=result.txt"),
	think("cancelled", "Do S1b", "").then("cancel|@"),
	think("fork-at-a-question", "Do S1b S3a", "a,a,b").then("fork|@|--question=question_2"),
	think("fork-with-an-option", "Do S1b S3a", "a,a,a").then("fork|@|--question=question_1|--option=b"),
	think("fork-with-words", "Do S0a", "approve").then("fork|@|--question=question_1|--text=no"),
	think("fork-reuses-no-approval", "Do S0a", "approve,approve").
		then("fork|@|--at=6", "resume|@", "think|Do S0a|--session|@"),
	think("round-of-four", "Do S1a S1b S3a S4a/high S4b/high", "a,a,a,a,a"),
	think("risky-option", "Do S1b/risky S3a", "b,a"),
	think("signal-that-waits", "Do S1b S3a/waits", "a,a"),
	think("one-by-one", "Do S1b S3a", "a,a", "--one-by-one"),
	think("then-it-fits", "Do S1b", "a").then("verify|@|--result=result.txt"),
	think("then-it-departs", "Do S1b", "a").
		then("verify|@|--result=departs.txt", "verify|@|--result=unclear.txt", "verify|@|--result=result.txt"),
	{name: "think-scan-failed", script: failing("scan"), commands: []string{"think|Do it", "resume|@"}},

	task("fits", "재시도를 넣어 주세요 S1b. Do not touch go.mod.", "a", "record|@|--write",
		"write|main.go|It breaks D1", "verify|@", "write|main.go|It ignores D1", "verify|@",
		"write|main.go|It retries", "verify|@"),
	task("protected", "Do S1b. Do not touch go.mod.", "a", "write|go.mod|module other", "verify|@|--no-model"),
	task("amended", "Do S1b", "a", "record|@|--write", "amend|@|D1|--text=Do the other|--why=It was slow",
		"write|main.go|It does the other", "verify|@"),
	task("checked", "Do S1b", "a", "amend|@|D1|--text=It retries|--why=To run it|--check=grep -q retries main.go",
		"write|main.go|It waits", "verify|@|--exec", "write|main.go|It retries", "verify|@|--exec"),
	{
		name: "task-adopted", answers: "approve", inRepository: true,
		commands: []string{"write|plan.md|It must retry.", "write|main.go|It retries", "verify|plan.md|--base=HEAD"},
	},

	socratic("satisfied", testkit.Scoring(.6, .85), ""),
	socratic("max-rounds", testkit.Scoring(.5, .7), "", "--max-rounds=3"),
	socratic("stagnation", testkit.Scoring(.5), ""),
	socratic("stall-move", testkit.Scoring(.5), "contrarian", "--on-stall=unstuck"),
	socratic("stall-skipped", testkit.Scoring(.5), "skip", "--on-stall=unstuck"),
	socratic("stall-no-synthesis", failing("synthesise"), "hacker", "--on-stall=unstuck"),
	socratic("stall-no-persona", failing("reframe"), "", "--on-stall=unstuck"),
	socratic("fork-at-an-event", testkit.Scoring(.6, .85), "").then("fork|@|--at=5", "resume|@"),
	socratic("fork-of-a-fork", testkit.Scoring(.6, .85), "").
		then("fork|@|--at=5", "resume|@", "fork|@|--at=8", "resume|@"),
	socratic("check-upholds", checking(`{"ran":true,"output":"91: 91"}`), ""),
	socratic("check-refutes", checking(`{"ran":true,"output":"91: 7 13","refutes":true}`), "", "--max-rounds=1"),
	socratic("check-declined", checking(`{"ran":false}`), ""),
	socratic("worker", testkit.Scoring(.6, .85), "", "--model=openai/scripted"),
	socratic("worker-out-of-tokens", testkit.Scoring(.6, .85), "", "--model=openai/scripted", "--max-tokens=200").
		then("resume|@|--max-tokens=5000"),
	socratic("worker-failed", failing("score"), "", "--model=openai/scripted"),

	unstuck("debate", nil).then("choose|@|hacker", "choose|@|architect"),
	unstuck("remembers", nil).then("choose|@|hacker", "unstuck|--problem=It still fails|--session|@"),
	unstuck("one-drops-out", failing("hacker")),
	unstuck("four-drop-out", failing("hacker", "researcher", "simplifier", "contrarian")),
	unstuck("all-drop-out", failing("reframe")).then("resume|@"),
	unstuck("no-synthesis", failing("synthesise")),
	unstuck("solo-named", nil, "solo", "researcher"),
	unstuck("solo-routed", nil, "solo"),
	unstuck("solo-not-routed", failing("route"), "solo"),
	unstuck("not-stuck", nil, "--if-stuck"),
	unstuck("judged-stuck", nil, "--if-stuck", "--problem=It fails again"),
}

// A forgery changes the last place at which a history has some text.
type forgery struct{ name, history, old, new string }

var forgeries = []forgery{
	{"score", "socratic-satisfied", `"score":0.6,"thoughts"`, `"score":0.7,"thoughts"`},
	{"stop-reason", "socratic-stagnation", `"stagnation"`, `"quality_satisfied"`},
	{"threshold", "socratic-satisfied", `"threshold":0.8`, `"threshold":0.9`},
	{"proceed", "think-gate-reconsidered", `"proceed":false`, `"proceed":true`},
	{"approval", "think-gate-reconsidered", `"option":"reconsider","channel"`, `"option":"approve","channel"`},
	{"strict-approval", "think-gate-approved", `"min_confidence"`, `"strict_gates":true,"min_confidence"`},
	{"evidence", "think-three-questions", `"input":"Fix S1b`, `"input":"Fix`},
	{"fits", "think-then-it-departs", `"fits":false`, `"fits":true`},
	{"outcome", "task-protected", `"outcome":"broken"`, `"outcome":"fits"`},
	{"check", "task-checked", `"ending":"passed"`, `"ending":"failed"`},
	{"refutation", "socratic-check-refutes", `"refutes":true`, `"refutes":false`},
	{"recommendation", "unstuck-debate", `"persona":"contrarian"}]`, `"persona":"hacker"}]`},
	{"drop-out", "unstuck-one-drops-out", `"dropped":[{"reason":"down","persona":"hacker"}]`, `"dropped":[]`},
}
