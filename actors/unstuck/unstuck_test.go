package unstuck_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/socratic"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

type settings = events.UnstuckSettings

func start(t testkit.T, problem string, s settings) *testkit.Table {
	table := testkit.NewTable(t)
	table.Do(rules.Start{RunStarted: events.RunStarted{Protocol: events.Unstuck, Input: problem, Unstuck: &s}})
	return table
}

// tasks returns the tasks of the last run's steps, in order. A reframing is shown as the first letter of its persona.
func tasks(table *testkit.Table) string {
	var all []string
	for _, step := range table.Last().Steps {
		if step.Task == events.TaskReframe {
			all = append(all, string(step.Role)[:1])
		} else {
			all = append(all, string(step.Task))
		}
	}
	return strings.Join(all, " ")
}

// Each of ruleCases is one run.
var ruleCases = []struct {
	name, problem string
	settings      settings
	failing       string   // the roles or tasks whose steps fail
	steps         string   // the steps that the run must request, in the notation of tasks
	report        []string // what its report must contain
}{
	{
		"a debate", "", settings{}, "", "h r s a c synthesise",
		[]string{"none (5/5 returned)", "a point among 5", "**contrarian**: cheap", "The decision is yours.**\n"},
	},
	{
		"a drop-out is named", "", settings{}, "hacker", "h r s a c synthesise",
		[]string{"- 4/5 returned\n- **hacker**: down", "a point among 4"},
	},
	{
		"one survivor", "", settings{}, "hacker researcher simplifier architect", "h r s a c synthesise",
		[]string{"debate\n\n> **1/5 ", "## Disagreements\n\n- none"},
	},
	{
		"none", "", settings{}, "reframe", "h r s a c",
		[]string{"**Failed:** no persona replied. " +
			"hacker: down researcher: down simplifier: down architect: down contrarian: down"},
	},
	{
		"the synthesis fails", "", settings{}, "synthesise", "h r s a c synthesise",
		[]string{"move of hacker", "could not be compared: down", "The decision is yours"},
	},
	{"solo", "", settings{Solo: true, Persona: "simplifier"}, "", "s", []string{"none (1/1 returned)"}},
	{"solo fails", "", settings{Solo: true, Persona: "simplifier"}, "reframe", "s", []string{"**Failed:**"}},
	{"routed", "", settings{Solo: true}, "", "route a", []string{"Picked **architect**: routed"}},
	{
		"an unknown name", "", settings{Solo: true, Persona: "wizard"}, "", "route a",
		[]string{"no persona “wizard”. Picked **architect**"},
	},
	{"routing fails", "", settings{Solo: true}, "route", "route c", []string{"Picked **contrarian**: routing failed"}},
	{"not stuck", "new", settings{IfStuck: true}, "", "judge_stuck", []string{"**Not stuck:** judged"}},
	{"stuck", "again", settings{IfStuck: true}, "", "judge_stuck h r s a c synthesise", []string{"5/5"}},
	{"the judge fails", "again", settings{IfStuck: true}, "judge_stuck", "judge_stuck", []string{"**Failed:** down"}},
}

func TestRules(t *testing.T) {
	for _, c := range ruleCases {
		t.Run(c.name, func(t *testing.T) {
			table := start(t, c.problem, c.settings)
			table.Play(testkit.Failing(testkit.Scoring(), strings.Fields(c.failing)...))
			if got := tasks(table); got != c.steps {
				t.Errorf("steps: %s", got)
			}
			report := table.Last().Report("")
			for _, want := range c.report {
				if !strings.Contains(report, want) {
					t.Errorf("no %q in\n%s", want, report)
				}
			}
			if korean := table.Last().Report(events.Korean); strings.Contains(korean, "%!") {
				t.Errorf("a wording is malformed:\n%s", korean)
			}
			if table.Last().Failure != nil {
				table.Do(rules.Resume{})
				table.Play(testkit.Scoring())
				if len(table.Last().Result.Unstuck.Dropped) > 0 {
					t.Errorf("resumed: %+v", table.Last().Result.Unstuck)
				}
			}
		})
	}
}

// The personas may reply in any order, and up to four may fail. No persona sees another's reply.
// There is one synthesis, after the last reply, and it sees every persona that did not fail.
func TestTheBarrier(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		personas := rapid.SampledFrom(events.Persona("").Values())
		failing := rapid.SliceOfNDistinct(personas, 0, 4, rapid.ID).Draw(t, "failing")
		script := testkit.Failing(testkit.Scoring(), failing...)
		inOrder := start(t, "p", settings{})
		table := start(t, "p", settings{})
		inOrder.Play(script)
		for _, step := range rapid.Permutation(table.Last().Open()).Draw(t, "order") {
			prompt := rules.Offer(table.Session, step).Prompt
			if len(table.Last().Steps) != 5 || strings.Contains(prompt, "move of") {
				t.Fatalf("before the %s replied: %s\n%s", step.Role, tasks(table), prompt)
			}
			reply, err := script(t.Context(), worker.Request{Task: step.Task, Turns: []string{prompt}})
			command := rules.Submit{Step: step.ID, Reply: reply}
			if err != nil {
				command.Fail = err.Error()
			}
			table.Do(command)
		}
		synthesisPrompt := rules.Offer(table.Session, table.Last().Open()[0]).Prompt
		if seen := strings.Count(synthesisPrompt, "Next move: move of"); seen != 5-len(failing) {
			t.Fatalf("the synthesis sees %d", seen)
		}
		table.Play(script)
		if table.Last().Report("") != inOrder.Last().Report("") {
			t.Fatalf("the order shows:\n%s", table.Last().Report(""))
		}
	})
}

func TestASynthesisNamesOnlySurvivors(t *testing.T) {
	table := start(t, "p", settings{})
	table.Do(rules.Submit{Step: "step_1", Fail: "down"})
	const reframing = `{"probe_answers":["1","2","3"],"diagnosis":"d","next_move":"m","differs_because":"b"}`
	for _, step := range table.Last().Open() {
		table.Do(rules.Submit{Step: step.ID, Reply: reframing})
	}
	pick := func(name string) string { return `{"persona":"` + name + `","reason":"r"}` }
	for _, c := range []struct{ disagreements, recommended, wantError string }{
		{"", pick("hacker"), "the hacker gave no reframing"},
		{"", "", "at least 1"},
		{"", pick("architect") + "," + pick("Architect"), "twice"},
		{`{"personas":["architect"],"point":"p"}`, pick("architect"), "at least two"},
	} {
		reply := `{"disagreements":[` + c.disagreements + `],"recommended":[` + c.recommended + `]}`
		err := table.Try(rules.Submit{Step: "step_6", Reply: reply})
		if !strings.Contains(fmt.Sprint(err), c.wantError) {
			t.Errorf("%s: %v", reply, err)
		}
	}
}

func TestChoose(t *testing.T) {
	table := start(t, "p", settings{})
	if err := table.Try(rules.Choose{Persona: "architect"}); !errors.Is(err, actors.ErrConflict) {
		t.Errorf("before the end: %v", err)
	}
	table.Play(testkit.Failing(testkit.Scoring(), "hacker"))
	if err := table.Try(rules.Choose{Persona: "hacker"}); !errors.Is(err, actors.ErrInvalid) {
		t.Errorf("a drop-out: %v", err)
	}
	before := len(table.Events)
	table.Do(rules.Choose{Persona: "ARCHITECT"})
	table.Do(rules.Choose{Persona: "architect"})
	report := table.Last().Report("")
	if len(table.Events) != before+1 || !strings.Contains(report, "**You chose architect.**\n") {
		t.Errorf("%d new events, and\n%s", len(table.Events)-before, report)
	}
}

func TestAStalledLoopCallsOneDebate(t *testing.T) {
	for _, c := range []struct {
		name, failing string
		answer        rules.Answer
		scores        []float64
		want          string
	}{
		{
			"the move works", "", rules.Answer{Option: "contrarian"}, []float64{.6, .5, .5, .9},
			"quality_satisfied 3 move of contrarian",
		},
		{
			"three more rounds, with a fresh history", "", rules.Answer{Text: "my move"}, []float64{.5},
			"max_rounds 5 my move",
		},
		{"skip keeps the first reason", "", rules.Answer{Option: "skip"}, []float64{.5}, "stagnation 2"},
		{
			"no synthesis", "synthesise", rules.Answer{Option: "hacker"}, []float64{.5, .5, .5, .9},
			"quality_satisfied 3 move of hacker",
		},
		{"no persona", "reframe", rules.Answer{}, []float64{.5}, "stagnation 2"},
	} {
		table := testkit.NewTable(t)
		script := testkit.Failing(testkit.Scoring(c.scores...), c.failing)
		s := socratic.Defaults()
		s.RoundsAfterStall = socratic.RoundsAfterStall
		table.Do(rules.Start{RunStarted: events.RunStarted{Protocol: events.Socratic, Input: "Q", Socratic: &s}})
		table.Play(script)
		if table.Last().Asking() != nil {
			c.answer.Question = "question_1"
			table.Do(c.answer)
			table.Play(script)
		}
		result := table.Last().Result.Socratic
		got := fmt.Sprint(result.TerminationReason, " ", result.RefinementRounds)
		if result.RefinementRounds > 2 {
			got += " " + result.QAHistory[2].Question
		}
		prompt := rules.Offer(table.Session, table.Last().StepsOf(events.TaskReframe)[0]).Prompt
		if got != c.want || !strings.Contains(prompt, "insight Q 0") || !strings.Contains(prompt, "follow-up Q 1?") {
			t.Errorf("%s: %s, after\n%s", c.name, got, prompt)
		}
	}
}

func TestAChoiceGoesToItsOwnDebate(t *testing.T) {
	table := testkit.NewTable(t)
	for _, problem := range []string{"first", "second"} {
		started := events.RunStarted{Protocol: events.Unstuck, Input: problem, Unstuck: &events.UnstuckSettings{}}
		table.Do(rules.Start{RunStarted: started})
		table.Play(testkit.Scoring())
	}
	table.Do(rules.Choose{Run: 1, Persona: "hacker"})
	first := table.Runs[0].Report("")
	second := table.Runs[1].Report("")
	if !strings.Contains(first, "You chose hacker") || strings.Contains(second, "You chose") {
		t.Error(first, second)
	}

	settings := socratic.Defaults()
	settings.RoundsAfterStall = 3
	table.Do(rules.Start{RunStarted: events.RunStarted{Protocol: events.Socratic, Input: "Q", Socratic: &settings}})
	table.Play(testkit.Scoring(.6, .5, .5))
	table.Do(rules.Choose{Persona: "contrarian"})
	table.Play(testkit.Scoring(.5))
	before := len(table.Events)
	table.Do(rules.Choose{Persona: "contrarian"}) // a retry
	conclusion := table.Graph.Conclusion().Content
	if len(table.Events) != before || conclusion != table.Last().Result.Socratic.FinalAnswer.CoreInsight {
		t.Errorf("%d events after %d, and the conclusion is %q", len(table.Events), before, conclusion)
	}
}
