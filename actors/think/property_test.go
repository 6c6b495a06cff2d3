package think_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

var randomSignal = rapid.Custom(func(t *rapid.T) events.Signal {
	return events.Signal{
		ID:         events.SignalID(rapid.SampledFrom(events.SignalID("").Values()).Draw(t, "id")),
		Evidence:   rapid.SampledFrom([]string{"one", "two"}).Draw(t, "evidence"),
		Confidence: events.ScoreOf(rapid.SampledFrom([]float64{.9, .5, .49}).Draw(t, "confidence")),
		Stakes:     events.Stakes(rapid.SampledFrom(events.Stakes("").Values()).Draw(t, "stakes")),
		Question:   "q",
		Options:    []events.Choice{{Label: "x"}, {Label: "y", Risky: rapid.Bool().Draw(t, "risky")}},
		Waits:      rapid.IntRange(0, 3).Draw(t, "waits") == 3,
	}
})

var randomScan = rapid.Custom(func(t *rapid.T) events.Scan {
	return events.Scan{
		ExecutionIntent: rapid.Bool().Draw(t, "intent"),
		Signals:         rapid.SliceOfN(randomSignal, 0, 12).Draw(t, "signals"),
	}
})

// Whatever the model finds, the user answers or goes wrong, a run ends within its budgets,
// and never proceeds past an unapproved Gate.
func TestInvariants(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		table := testkit.NewTable(t)
		table.Do(start("one two", func(s *events.ThinkSettings) {
			s.MaxQuestions = rapid.IntRange(0, 9).Draw(t, "budget")
			s.OneByOne = rapid.IntRange(0, 2).Draw(t, "one by one") == 2
			s.DryRun = rapid.IntRange(0, 9).Draw(t, "dry") == 9
			if rapid.IntRange(0, 3).Draw(t, "forced") == 3 {
				s.Phases = rapid.SliceOfNDistinct(rapid.SampledFrom(events.Phases()), 1, 6, rapid.ID).Draw(t, "phases")
			}
			if rapid.Bool().Draw(t, "result") {
				result("r")(s)
			}
		}))
		for failures := 0; table.Last().Result == nil; {
			switch r := table.Last(); {
			case len(table.Events) > 200:
				t.Fatalf("the run does not end")
			case r.Failure != nil:
				table.Do(rules.Resume{})
			case r.Asking() != nil:
				open := r.OpenQuestions()
				isGate := func(q *run.Question) bool { return q.Kind.Guards() }
				if len(open) > 4 || len(open) > 1 && slices.ContainsFunc(open, isGate) {
					t.Fatalf("%d questions are open together", len(open))
				}
				q := open[rapid.IntRange(0, len(open)-1).Draw(t, "question")]
				// The first option is the most likely, so that many runs get past their Gates.
				skipOrWords := []events.Option{{ID: "skip"}, {}}
				options := slices.Concat(slices.Repeat(q.Options[:1], 6), q.Options, skipOrWords)
				option := rapid.SampledFrom(options).Draw(t, "option")
				answer := rules.Answer{Question: q.ID, Option: option.ID, Channel: events.ViaMCP}
				if option.ID == "" || option.ID == "modify" || option.ID != "skip" && rapid.Bool().Draw(t, "words") {
					answer.Text = "approve"
				}
				table.Do(answer)
			case failures < 3 && rapid.IntRange(0, 9).Draw(t, "fails") == 9:
				failures++
				table.Do(rules.Submit{Step: r.Open()[0].ID, Fail: "down"})
			case r.Open()[0].Task == events.TaskScan:
				reply := strings.Replace(testkit.JSON(randomScan.Draw(t, "scan")), "null", "[]", 1)
				table.Do(rules.Submit{Step: r.Open()[0].ID, Reply: reply})
			default:
				table.Play(testkit.Scoring())
			}
		}
		checkBudgets(t, table)
		checkGates(t, table)

		// A crash at any event: a process that loads that prefix finds the same event due.
		n := rapid.IntRange(1, len(table.Events)-1).Draw(t, "crash")
		due := rules.Next(testkit.Must(projections.Fold(table.ID, table.Events[:n])))
		next := table.Events[n]
		isDue := due.Data != nil
		wasDue := next.Source == events.Orchestrator
		if isDue != wasDue || (isDue && testkit.JSON(due.Data) != testkit.JSON(next.Data)) {
			t.Fatalf("after event %d: %v is due, but %v came", n, reflect.TypeOf(due.Data), reflect.TypeOf(next.Data))
		}
	})
}

func checkBudgets(t *rapid.T, table *testkit.Table) {
	asked := map[events.Phase]int{}
	rounds := map[events.Phase]int{}
	inRound := map[events.Phase]bool{}
	for _, q := range table.Last().Questions {
		if len(q.Options) > 5 {
			t.Fatalf("%d options", len(q.Options))
		}
		if q.Phase != events.PhaseAttend {
			asked[q.Phase]++
			asked[""]++
		}
		if !inRound[q.Phase] {
			inRound[q.Phase] = true
			rounds[q.Phase]++
		}
		if !q.More {
			clear(inRound)
		}
	}
	settings := table.Last().Started.Think
	if asked[""] > settings.MaxQuestions {
		t.Fatalf("%d questions, of %d", asked[""], settings.MaxQuestions)
	}
	for phase, budget := range map[events.Phase]int{"clarify": 2, "define": 2, "scope": 3, "validate": 2, "verify": 2} {
		if asked[phase] > 4*budget || !settings.OneByOne && rounds[phase] > budget {
			t.Fatalf("%d questions in %d rounds of %s, which may have %d", asked[phase], rounds[phase], phase, budget)
		}
	}
}

// checkGates works from the raw events, sharing no code with the rules.
func checkGates(t *rapid.T, table *testkit.Table) {
	seen := map[string]bool{}
	approved := map[string]bool{}
	asked := map[string]*events.QuestionAsked{}
	for _, e := range table.Events {
		switch data := e.Data.(type) {
		case *events.RequestScanned:
			for i, s := range data.Signals {
				gate := s.ID == "S0a" || s.ID == "S0c" || s.ID[1] == '0' && s.Stakes == events.StakesHigh
				if s.Confidence >= events.ScoreOf(.5) && (s.ID == "S0d" || gate && data.ExecutionIntent) {
					seen[data.Thoughts[i]] = true
				}
			}
		case *events.QuestionAsked:
			asked[data.ID] = data
		case *events.QuestionAnswered:
			asking := asked[data.Question]
			if asking.Phase != events.PhaseAttend && asking.Phase != events.PhaseVerify && data.Option != "skip" {
				clear(approved) // the action has been sharpened
			}
			for _, thought := range asking.About {
				approved[thought] = data.Option == "approve"
			}
		}
	}
	for thought := range seen {
		if table.Last().Result.Think.Proceed && !approved[thought] {
			t.Fatalf("it proceeds past %s:\n%s", thought, table.Last().Report(""))
		}
	}
}
