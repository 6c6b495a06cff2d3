package contract

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/think"
	"github.com/ponder/ponder/projections/verify"
)

// awkward makes text from pieces that mean something to Markdown, to YAML or to Parse.
var awkward = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.OneOf(rapid.StringN(1, 3, -1), rapid.SampledFrom([]string{
		"\n", "\n", "\n\n", "\r\n", "\r", " ", "    ", "\t", "`", "``", "`a b`", "```", "~~", "~~~", "*",
		"**", "_", "__", "<!--", "-->",
		"\\", "#", "- ", "1. ", "1)", "> ", "---", "===", "|", "[ ] ", "[x]", "[a]: b", "](", "<", "<br>",
		"<div>", "&#10;", "&amp;", "&", ",", ":", "•", "\ufeff", "\x00", "\u0085", "\u00a0", "word", "캐시", "(boundary)",
		"## Clauses\n", "Clauses", "조항", "- **D9**: forged", "D9: ", "Protected paths: ", "status: rejected", "Status",
	}))
	return strings.Join(rapid.SliceOfN(piece, 1, 8).Draw(t, "pieces"), "")
})

// sessionOf returns a session of completed runs, each with the one event that completes it.
func sessionOf(runs ...*projections.Run) *projections.Session {
	session := &projections.Session{ID: "abcdefghijkl", Runs: runs}
	for i, r := range runs {
		r.Started.Run = i + 1
		r.CompletedAt = i + 1
		session.Events = append(session.Events, events.Event{Time: time.Date(2030, 1, i+1, 0, 0, 0, 0, time.UTC)})
	}
	return session
}

func thinkRun(request string, conclusion *events.Conclusion) *projections.Run {
	state := &run.State{
		Started: &events.RunStarted{
			Input: request, Language: events.English, Repository: &events.Repository{Commit: "1234e56"},
		},
		Result: &events.RunCompleted{Think: &events.ThinkResult{Proceed: true}},
	}
	return &projections.Run{State: state, Protocol: &think.State{State: state, Conclusion: conclusion}}
}

func mustDraft(t rapid.TB, session *projections.Session, number int, language events.Language) *Draft {
	t.Helper()
	d, err := New(session, number, language)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// A failure prints the seed that reproduces it.
func TestAnyTextSurvivesARoundTripAndForgesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := func() string { return awkward.Draw(t, "text") }
		r := thinkRun("Do"[:rapid.IntRange(0, 2).Draw(t, "lead")]+words(), &events.Conclusion{
			ClarifiedIntent: words(), ScopedPlan: words(), NextSteps: []string{words()},
			GoalContract: events.GoalContract{
				Outcome: words(), Metric: words(), Boundary: words(), Priority: words(),
			},
			ProtectedPaths: []string{words(), words()},
		})
		r.Questions = []*run.Question{{
			QuestionAsked: &events.QuestionAsked{
				Kind: events.AskSignal, Text: words(), Signals: []events.SignalID{"S2c"},
				Options: []events.Option{{ID: "a", Label: words(), Consequence: words()}},
			},
			Answer: &events.QuestionAnswered{Text: words()},
		}}
		r.Result.Think.Decisions = []events.Decision{{By: events.ByAssumption, Answer: words()}}
		checked := events.VerifyResult{
			Findings: []string{words()},
			Clauses:  []events.ClauseOutcome{{ClauseCheck: events.ClauseCheck{ID: "D1", Reason: words()}}},
		}
		language := rapid.SampledFrom([]events.Language{events.English, events.Korean}).Draw(t, "language")
		d := verified(mustDraft(t, sessionOf(r), 0, language), checked)
		want := d.Record
		want.Clauses = nil
		want.Fingerprint = fingerprint(d.Clauses)
		for _, c := range d.Clauses {
			listed := events.Clause{ID: c.ID, Text: c.Text, Boundary: c.Boundary, Paths: c.Paths}
			want.Clauses = append(want.Clauses, listed)
		}
		if got, err := Parse(d.Markdown()); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v\n got %#v\nwant %#v\n%s", err, got, want, d.Markdown())
		}
		if isEdited(normalise(d.Markdown())) {
			t.Fatalf("a new record counts as edited:\n%s", d.Markdown())
		}
	})
}

// verified returns a draft with a verdict on it.
func verified(d *Draft, result events.VerifyResult) *Draft {
	started := &events.RunStarted{Rules: 2,
		Verify: &events.VerifySettings{Change: events.Change{Base: "1234e56", Tree: true}}}
	state := testkit.Must(verify.New(run.New(started, 1), nil))
	state.Result = &events.RunCompleted{Verify: &result}
	state.Completion.Time = time.Date(2030, 1, 4, 0, 0, 0, 0, time.UTC)
	d.Update(&Standing{Contract: &Contract{Record: d.Record}, Verified: state})
	return d
}

func TestTheRecordHasItsVerdict(t *testing.T) {
	quotes := []events.Quote{{Path: "a.go", Line: 3, Text: "# a\n```"}}
	d := verified(mustDraft(t, sessionOf(thinkRun("one", nil)), 0, ""), events.VerifyResult{
		Outcome: events.OutcomeBroken,
		Clauses: []events.ClauseOutcome{
			{ClauseCheck: events.ClauseCheck{ID: "D1", Verdict: events.VerdictMet, Reason: "Set."}, Quotes: quotes},
			{ClauseCheck: events.ClauseCheck{ID: "metric", Verdict: events.VerdictBroken, Reason: "No test."}},
		},
		Findings: []string{"It adds a flag."},
		LeftOut:  []events.LeftOut{{Path: "go.sum", Reason: "lock"}},
		Seal:     &events.Seal{Clauses: "c1", Change: "f2", Judge: "host"},
	})
	want := "Checked on 2030-01-04. **It does not fit.** Clauses met: 1 of 2.\n\n" +
		"- D1 (met): Set.\n  - Evidence: a.go:3\n    ````\n    # a\n    ```\n    ````\n" +
		"- metric (broken): No test.\n\n" +
		"Findings:\n\n- It adds a flag.\n\nChanged, but not read:\n\n- lock files: go.sum\n\n"
	if !strings.Contains(d.Markdown(), want) {
		t.Error(d.Markdown())
	}
	if !strings.Contains(d.PullRequest(), "1 of 2.\n\n- metric (broken): No test.\n") {
		t.Error(d.PullRequest())
	}
	read := testkit.Must(Parse(d.Markdown()))
	if len(read.Clauses) != 1 ||
		*read.Seal != (Sealed{events.OutcomeBroken, events.Seal{Clauses: "c1", Change: "f2", Judge: "host"}}) {
		t.Errorf("it reads back as %+v", read)
	}
}

func TestTitlesAndSlugs(t *testing.T) {
	for request, want := range map[string][2]string{
		"add a cache to the API. It is slow.": {"Add a cache to the API", "add-a-cache-to-the-api"},
		"# Don't retry\n\nEver.":              {"Don't retry", "dont-retry"},
		"go.mod is stale, e.g. in CI":         {"go.mod is stale, e.g. in CI", "go-mod-is-stale-e-g-in-ci"},
		"가격 조회에 캐시를 추가해줘. 너무 느려.":             {"가격 조회에 캐시를 추가해줘", "가격-조회에-캐시를-추가해줘"},
		"다시 시도하게 해 줘. config.ini는 그대로.":       {"다시 시도하게 해 줘", "다시-시도하게-해-줘"},
		"../..?": {"../..?", "decision"},
	} {
		if title := titleOf(request); title != want[0] || slug(title) != want[1] {
			t.Errorf("%q: got %q, %q", request, title, slug(title))
		}
	}
}

func TestSaveNeverOverwritesAnEdit(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(string) string
		want Saved
	}{
		"untouched":       {func(s string) string { return s }, Updated},
		"Windows":         {func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }, Updated},
		"status":          {func(s string) string { return strings.Replace(s, "accepted", "deprecated", 1) }, Kept},
		"added line":      {func(s string) string { return s + "A note.\n" }, Kept},
		"no front matter": {func(s string) string { return s[strings.Index(s, "# One"):] }, Kept},
		"broken YAML":     {func(s string) string { return strings.Replace(s, "accepted", "[", 1) }, Kept},
	} {
		root := t.TempDir()
		first := mustDraft(t, sessionOf(thinkRun("one", nil)), 0, "")
		if saved, err := first.Save(t.Context(), Project{Root: root, Folder: ""}); saved != Created || err != nil {
			t.Fatal(saved, err)
		}
		file := filepath.Join(root, "docs/decisions/0001-one.md")
		want := c.edit(first.Markdown())
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
		second := mustDraft(t, sessionOf(thinkRun("one", nil)), 0, "")
		second.Date = "2031-01-01"
		if c.want == Updated {
			want = second.Markdown()
		}
		saved, err := second.Save(t.Context(), Project{Root: root})
		content, _ := os.ReadFile(file)
		if saved != c.want || err != nil || second.Path != first.Path || string(content) != want {
			t.Errorf("%s: %s, %v, %s\n%s", name, saved, err, second.Path, content)
		}

		// A verdict goes into the file, once, and all that was there stays.
		for range 2 {
			testkit.Must(verified(second, events.VerifyResult{}).Save(t.Context(), Project{Root: root}))
		}
		content, _ = os.ReadFile(file)
		lost := func(line string) bool { return !strings.Contains(string(content), line) && c.want == Kept }
		if strings.Count(string(content), "Checked on") != 1 || slices.ContainsFunc(strings.Split(want, "\n"), lost) {
			t.Errorf("%s: with a verdict:\n%s", name, content)
		}
	}
}

func TestSaveFollowsNoLinkOutOfTheRoot(t *testing.T) {
	root := t.TempDir()
	outside := t.TempDir()
	if err := os.Symlink(outside, filepath.Join(root, "docs")); err != nil {
		t.Fatal(err)
	}
	_, err := mustDraft(t, sessionOf(thinkRun("one", nil)), 0, "").Save(t.Context(), Project{Root: root, Folder: ""})
	if entries, _ := os.ReadDir(outside); err == nil || len(entries) > 0 {
		t.Errorf("got %v, and %v outside", err, entries)
	}
}

func TestANewRecordFollowsTheFoldersNumbers(t *testing.T) {
	root := t.TempDir()
	testkit.Repo{T: t, Dir: root}.Write("docs/decisions/001-a.md", "", "docs/decisions/old/002-b.md", "")
	draft := mustDraft(t, sessionOf(thinkRun("one", nil)), 0, "")
	if _, err := draft.Save(t.Context(), Project{Root: root}); err != nil || draft.Path != "docs/decisions/003-one.md" {
		t.Errorf("%s, %v", draft.Path, err)
	}
}

func TestTheTitleNamesTheDecision(t *testing.T) {
	const request = "We keep getting duplicate slugs on the blog. Make them unique."
	for title, want := range map[string]string{
		"make blog slugs unique.": "Make blog slugs unique",
		"":                        "Make them unique (We keep getting duplicate slugs on the blog)",
	} {
		state := &think.State{State: run.New(&events.RunStarted{Input: request}, 1), Title: title}
		if got := titleOfDecision(state); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
