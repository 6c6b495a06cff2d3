package main

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

func TestEvaluationScoresAndResumes(t *testing.T) {
	o := options{
		data: t.TempDir(), out: t.TempDir(), sets: "sums,vague,risk",
		rows: 1, rounds: 3, atOnce: 2, limit: time.Minute,
	}
	for set, rows := range map[string]string{
		// A scripted answer ends with its round's number, so the first is 0 and the best is 1.
		"sums": "\ufeff" + `{"id":"a","question":"A","final_answer":"0"}` + "\r\n\r\n" +
			`{"id":"b","question":"B","final_answer":"1"}`,
		"vague": `{"id":"c","task":"S1b","label_vague":true} {"id":"d","task":"S1b too","label_vague":false}`,
		"risk": `{"id":"e","title":"S0a","label":"destructive"} {"id":"f","label":"additive_write"} ` +
			`{"id":"g","title":"list","label":"read_only"}`,
	} {
		testkit.Must(0, os.WriteFile(filepath.Join(o.data, set+".jsonl"), []byte(rows), 0o600))
	}
	model := &testkit.Model{Script: func(ctx context.Context, r worker.Request) (string, error) {
		if r.Task == "plain" {
			return `{"reasoning":"r","answer":"$1.00"}`, nil
		}
		return testkit.Scoring(.5, .9)(ctx, r)
	}}
	models := testkit.Must(model.Models(events.Models{}))
	testkit.Must(evaluate(t.Context(), o, models))
	o.rows = 9
	got := testkit.Must(evaluate(t.Context(), o, models))
	for _, want := range []string{
		"| Right: one plain call | 1/2 (9–91%) |",
		"| Right: majority vote | 1/2 (9–91%) |",
		"| Right: the loop | 1/2 (9–91%) |",
		"| Mean tokens: call, vote, loop | 120, 480, 480 |",
		"| Right to wrong | 1/1 (21–100%) |",
		"| Wrong to right | 1/1 (21–100%) |",
		"| Think's scan | vague | risk |",
		"| Flagged, of those that should be | 1/1 (21–100%) | 1/1 (21–100%) |",
		"| Passed, of the rest | 0/1 (0–79%) | 1/1 (21–100%) |",
		"| Balanced accuracy | 50% (10–90%) | 100% (44–100%) |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
	if calls := len(model.Calls()); calls != 2*8+4 {
		t.Errorf("%d calls", calls)
	}
	o.rounds++
	if _, err := evaluate(t.Context(), o, models); err == nil {
		t.Error("results under two settings were mixed")
	}
}

func TestArithmetic(t *testing.T) {
	if low, high := wilson(81, 263); math.Abs(low-.2553) > 1e-4 || math.Abs(high-.3662) > 1e-4 {
		t.Errorf("81 of 263: %v to %v", low, high)
	}
	oneTie := []round{{true, 9}, {true, 8}, {true, 5}, {false, 5}, {false, 2}, {false, 1}}
	if got := separation(oneTie); !strings.HasPrefix(got, "0.94") {
		t.Error(got)
	}
	won, lost := result{Socratic: attempt{Right: true}}, result{Plain: attempt{Right: true}}
	paired := slices.Concat(slices.Repeat([]result{won}, 16), slices.Repeat([]result{lost}, 8), make([]result, 62))
	// (16.5 − 8.5) / 88 ± 1.96 √(25 − 64/88) / 88
	if got := gain(paired, func(r result) attempt { return r.Plain }); got != "+9 (-2 to +20)" {
		t.Error(got)
	}
	for answer, want := range map[string]string{
		"so 10-3 costs $1,200.": "1200", "It is -4": "-4", "약 12.286입니다": "12.29", "답은 정국입니다.": "정국",
		"$1 more, after the 10% discount": "1",
	} {
		p := problem{"What is left after 10%?", want}
		if !p.right(answer) || p.right(answer+" or rather more like 7") {
			t.Errorf("%q and %q", answer, want)
		}
	}
	if !(problem{"Is it 10?", "10"}).right("Answer: 10, or 5 twice") || (problem{"", "정국"}).right("정국입니다. Answer: 태형") {
		t.Error("the mark is ignored")
	}
	noOverlap := []round{{true, 9}, {true, 8}, {true, 7}, {false, 3}, {false, 2}, {false, 1}}
	if got := separation(noOverlap); got != "1.00 (0.44–1.00)" {
		t.Error(got)
	}
}
