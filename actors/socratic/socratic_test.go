package socratic_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/socratic"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

func start(t testkit.T, settings events.SocraticSettings) *testkit.Table {
	table := testkit.NewTable(t)
	table.Do(rules.Start{RunStarted: events.RunStarted{Protocol: events.Socratic, Input: "Q", Socratic: &settings}})
	return table
}

func TestStopRule(t *testing.T) {
	for _, c := range []struct {
		name         string
		scores       []float64
		maxRounds    int
		reason       events.StopReason
		rounds, best int
	}{
		{"good at once", []float64{.8}, 10, events.StopQualitySatisfied, 0, 0},
		{"just short is not good", []float64{.799, .9}, 10, events.StopQualitySatisfied, 1, 1},
		{
			"a gain of exactly 0.05 is progress", []float64{.6, .65, .7, .75, .8}, 10,
			events.StopQualitySatisfied, 4, 4,
		},
		{"two small gains", []float64{.5, .54, .58}, 10, events.StopStagnation, 2, 2},
		{"one small gain is not enough", []float64{.5, .51, .6, .61, .62}, 10, events.StopStagnation, 4, 4},
		{"a drop counts", []float64{.7, .6, .5}, 10, events.StopStagnation, 2, 0},
		{"a tie goes to the earliest", []float64{.6, .6, .6}, 10, events.StopStagnation, 2, 0},
		{"see-saw", []float64{.5, .7}, 10, events.StopMaxRounds, 10, 1},
		{"quality before stagnation and the limit", []float64{.78, .79, .8}, 2, events.StopQualitySatisfied, 2, 2},
		{"the limit before stagnation", []float64{.5, .5, .5}, 2, events.StopMaxRounds, 2, 0},
		{"no rounds at all", []float64{.5}, 0, events.StopMaxRounds, 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			settings := socratic.Defaults()
			settings.MaxRounds = c.maxRounds
			table := start(t, settings)
			table.Play(testkit.Scoring(c.scores...))
			got := table.Last().Result.Socratic
			if got.TerminationReason != c.reason || got.RefinementRounds != c.rounds || len(got.QAHistory) != c.rounds {
				t.Errorf("got %+v, want %s after %d rounds", got, c.reason, c.rounds)
			}
			final := got.FinalAnswer
			wantInsight := fmt.Sprint("insight Q ", c.best)
			if final.CoreInsight != wantInsight || final.Confidence != events.ScoreOf(c.scores[c.best]) {
				t.Errorf("got %+v, want the answer of round %d", final, c.best)
			}
		})
	}
}

func TestTheJudgeSeesNoScoreAndNoPassMark(t *testing.T) {
	settings := socratic.Defaults()
	settings.Threshold = events.ScoreOf(.83)
	table := start(t, settings)
	table.Play(testkit.Scoring(.41, .57, .93))
	steps := table.Last().Steps
	prompt := rules.Offer(table.Session, steps[len(steps)-1]).Prompt
	for text, want := range map[string]bool{
		"follow-up Q 0?": true, "follow-up Q 1?": true, "summary Q 0": true, "insight Q 2": true,
		"0.41": false, "0.57": false, "0.83": false, "0.8": false, "critique Q 1": false, "insight Q 1": false,
	} {
		if strings.Contains(prompt, text) != want {
			t.Errorf("%q in the prompt: want %v\n%s", text, want, prompt)
		}
	}
}

func TestEveryRunEndsWithItsBestAnswer(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		table := start(t, socratic.Defaults())
		scores := rapid.SliceOfN(rapid.Float64Range(0, 1), 11, 11).Draw(t, "scores")
		table.Play(testkit.Scoring(scores...))
		result := table.Last().Result.Socratic
		best := events.ScoreOf(slices.Max(scores[:result.RefinementRounds+1]))
		if result.FinalAnswer.Confidence != best {
			t.Fatalf("confidence %v, best %v", result.FinalAnswer.Confidence, best)
		}
	})
}
