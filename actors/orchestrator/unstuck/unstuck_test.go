package unstuck_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/orchestrator/socratic"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/testkit"
)

type settings = events.UnstuckSettings

func start(t testkit.T, problem string, s settings) *testkit.Table {
	table := testkit.NewTable(t)
	table.Do(rules.Start{RunStarted: events.RunStarted{Protocol: events.Unstuck, Input: problem, Unstuck: &s}})
	return table
}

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

func TestRules(t *testing.T) {
	for _, c := range []struct {
		name, problem  string
		settings       settings
		failing, steps string
		report         []string
	}{
		{"a debate", "", settings{}, "", "h r s a c synthesise", []string{"none (5/5 returned)", "a point among 5", "**contrarian**: cheap", "The decision is yours.**\n"}},
		{"a drop-out is named", "", settings{}, "hacker", "h r s a c synthesise", []string{"- 4/5 returned\n- **hacker**: down", "a point among 4"}},
		{"one survivor", "", settings{}, "hacker researcher simplifier architect", "h r s a c synthesise", []string{"debate\n\n> **1/5 ", "## Disagreements\n\n- none"}},
		{"none", "", settings{}, "reframe", "h r s a c", []string{"**Failed:** no persona replied. hacker: down researcher: down simplifier: down architect: down contrarian: down"}},
		{"the synthesis fails", "", settings{}, "synthesise", "h r s a c synthesise", []string{"move of hacker", "could not be compared: down", "The decision is yours"}},
		{"solo", "", settings{Solo: true, Persona: "simplifier"}, "", "s", []string{"none (1/1 returned)"}},
		{"solo fails", "", settings{Solo: true, Persona: "simplifier"}, "reframe", "s", []string{"**Failed:**"}},
		{"routed", "", settings{Solo: true}, "", "route a", []string{"Picked **architect**: routed"}},
		{"an unknown name", "", settings{Solo: true, Persona: "wizard"}, "", "route a", []string{"no persona “wizard”. Picked **architect**"}},
		{"routing fails", "", settings{Solo: true}, "route", "route c", []string{"Picked **contrarian**: routing failed"}},
		{"not stuck", "new", settings{IfStuck: true}, "", "judge_stuck", []string{"**Not stuck:** judged"}},
		{"stuck", "again", settings{IfStuck: true}, "", "judge_stuck h r s a c synthesise", []string{"5/5"}},
		{"the judge fails", "again", settings{IfStuck: true}, "judge_stuck", "judge_stuck", []string{"**Failed:** down"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			table := start(t, c.problem, c.settings)
			table.Play(testkit.Failing(testkit.Scoring(), strings.Fields(c.failing)...))
			if got := tasks(table); got != c.steps {
				t.Errorf("steps: %s", got)
			}
			for _, want := range c.report {
				if report := table.Last().Report(""); !strings.Contains(report, want) || strings.Contains(table.Last().Report(events.Korean), "%!") {
					t.Errorf("no %q in\n%s", want, report)
				}
			}
			if table.Last().Failure != nil {
				table.Do(rules.Resume{})
				if table.Play(testkit.Scoring()); len(table.Last().Result.Unstuck.Dropped) > 0 {
					t.Errorf("resumed: %+v", table.Last().Result.Unstuck)
				}
			}
		})
	}
}

// In any order and with any failures: one synthesis, after the last reply, that sees every survivor; and no persona sees another.
func TestTheBarrier(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		failing := rapid.SliceOfNDistinct(rapid.SampledFrom(events.Persona("").Values()), 0, 4, rapid.ID).Draw(t, "failing")
		script := testkit.Failing(testkit.Scoring(), failing...)
		inOrder, table := start(t, "p", settings{}), start(t, "p", settings{})
		inOrder.Play(script)
		for _, step := range rapid.Permutation(table.Last().Open()).Draw(t, "order") {
			prompt := rules.Offer(table.Session, step).Prompt
			if len(table.Last().Steps) != 5 || strings.Contains(prompt, "move of") {
				t.Fatalf("before the %s replied: %s\n%s", step.Role, tasks(table), prompt)
			}
			command := rules.Submit{Step: step.ID}
			var err error
			if command.Reply, err = script(t.Context(), worker.Request{Task: step.Task, Turns: []string{prompt}}); err != nil {
				command.Fail = err.Error()
			}
			table.Do(command)
		}
		if seen := strings.Count(rules.Offer(table.Session, table.Last().Open()[0]).Prompt, "Next move: move of"); seen != 5-len(failing) {
			t.Fatalf("the synthesis sees %d", seen)
		}
		if table.Play(script); table.Last().Report("") != inOrder.Last().Report("") {
			t.Fatalf("the order shows:\n%s", table.Last().Report(""))
		}
	})
}

func TestASynthesisNamesOnlySurvivors(t *testing.T) {
	table := start(t, "p", settings{})
	table.Do(rules.Submit{Step: "step_1", Fail: "down"})
	for _, step := range table.Last().Open() {
		table.Do(rules.Submit{Step: step.ID, Reply: `{"probe_answers":["1","2","3"],"diagnosis":"d","next_move":"m","differs_because":"b"}`})
	}
	pick := func(name string) string { return `{"persona":"` + name + `","reason":"r"}` }
	for reply, fault := range map[string]string{
		`[],"recommended":[` + pick("hacker") + `]`:                                          "the hacker gave no reframing",
		`[],"recommended":[]`:                                                                "at least 1",
		`[],"recommended":[` + pick("architect") + `,` + pick("Architect") + `]`:             "twice",
		`[{"personas":["architect"],"point":"p"}],"recommended":[` + pick("architect") + `]`: "at least two",
	} {
		if err := table.Try(rules.Submit{Step: "step_6", Reply: `{"disagreements":` + reply + `}`}); !strings.Contains(fmt.Sprint(err), fault) {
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
	if report := table.Last().Report(""); len(table.Events) != before+1 || !strings.HasSuffix(report, "**You chose architect.**\n") {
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
		{"the move works", "", rules.Answer{Option: "contrarian"}, []float64{.6, .5, .5, .9}, "quality_satisfied 3 move of contrarian"},
		{"three more rounds, with a fresh history", "", rules.Answer{Text: "my move"}, []float64{.5}, "max_rounds 5 my move"},
		{"skip keeps the first reason", "", rules.Answer{Option: "skip"}, []float64{.5}, "stagnation 2"},
		{"no synthesis", "synthesise", rules.Answer{Option: "hacker"}, []float64{.5, .5, .5, .9}, "quality_satisfied 3 move of hacker"},
		{"no persona", "reframe", rules.Answer{}, []float64{.5}, "stagnation 2"},
	} {
		s, table, script := socratic.Defaults(), testkit.NewTable(t), testkit.Failing(testkit.Scoring(c.scores...), c.failing)
		s.RoundsAfterStall = socratic.RoundsAfterStall
		table.Do(rules.Start{RunStarted: events.RunStarted{Protocol: events.Socratic, Input: "Q", Socratic: &s}})
		if table.Play(script); table.Last().Asking() != nil {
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
		table.Do(rules.Start{RunStarted: events.RunStarted{Protocol: events.Unstuck, Input: problem, Unstuck: &events.UnstuckSettings{}}})
		table.Play(testkit.Scoring())
	}
	table.Do(rules.Choose{Run: 1, Persona: "hacker"})
	if first, second := table.Runs[0].Report(""), table.Runs[1].Report(""); !strings.Contains(first, "You chose hacker") || strings.Contains(second, "You chose") {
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
	if len(table.Events) != before || table.Graph.Conclusion().Content != table.Last().Result.Socratic.FinalAnswer.CoreInsight {
		t.Errorf("%d events after %d, and the conclusion is %q", len(table.Events), before, table.Graph.Conclusion().Content)
	}
}
