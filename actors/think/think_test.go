package think_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/think"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/projections/text"
)

type flags = func(*events.ThinkSettings)

func only(phases ...events.Phase) flags { return func(s *events.ThinkSettings) { s.Phases = phases } }
func most(n int) flags                  { return func(s *events.ThinkSettings) { s.MaxQuestions = n } }
func result(text string) flags {
	return func(s *events.ThinkSettings) { s.Result = &events.Document{Text: text} }
}
func oneRound(phase events.Phase) flags {
	return func(s *events.ThinkSettings) { s.PhaseQuestions[phase] = 1 }
}
func dry(s *events.ThinkSettings)    { s.DryRun = true }
func strict(s *events.ThinkSettings) { s.StrictGates = true }

func start(request string, set flags) rules.Start {
	settings := think.Defaults()
	if set != nil {
		set(&settings)
	}
	started := events.RunStarted{Protocol: events.Think, Input: request, Think: &settings, Lookups: 5}
	return rules.Start{RunStarted: started}
}

// play runs a request to its end. Answers are options, or "=words"; after the
// last, each question gets its first option. It returns the run's story:
// +phase for an activation, the evidence of each question, -reason for a
// completion, and at the end the verdict and what was deferred.
func play(table *testkit.Table, command rules.Start, answers string) string {
	before := len(table.Events)
	queue := strings.Fields(answers)
	table.Do(command)
	for table.Play(testkit.Scoring()); table.Last().Asking() != nil; table.Play(testkit.Scoring()) {
		q := table.Last().Asking()
		answer := rules.Answer{Question: q.ID, Option: q.Options[0].ID, Channel: events.ViaMCP}
		if len(queue) > 0 {
			answer.Option, answer.Text, _ = strings.Cut(strings.ReplaceAll(queue[0], "_", " "), "=")
			queue = queue[1:]
		}
		if command.Think.StrictGates {
			answer.Channel = events.ViaTerminal
		}
		table.Do(answer)
	}
	var story []string
	for _, e := range table.Events[before:] {
		switch data := e.Data.(type) {
		case *events.PhaseActivated:
			story = append(story, "+"+string(data.Phase))
		case *events.PhaseCompleted:
			story = append(story, "-"+string(data.Reason))
		case *events.ApprovalReused:
			story = append(story, "reused")
		case *events.QuestionAsked:
			subject := strings.ReplaceAll(data.Evidence, "\n", "&")
			if data.Kind == events.AskConfirm {
				subject = "confirm"
			}
			story = append(story, subject+"?")
		case *events.RequestConcluded:
			story = append(story, "conclude")
		case *events.RunCompleted:
			story = append(story, map[bool]string{true: "go", false: "STOP"}[data.Think.Proceed])
			for _, deferred := range data.Think.Deferred {
				story = append(story, "~"+deferred.Evidence)
			}
		}
	}
	return strings.Join(story, " ")
}

// Each of ruleCases is one run, with its questions asked one by one.
// Its answers and the story that it wants are in the notation of play.
var ruleCases = []struct {
	name, request string
	flags         flags
	answers, want string
}{
	{"a clear request", "rename x", nil, "", "go"},
	{"a signal counts from medium", "S1b/faint S0a/faint", nil, "", "go"},
	{"clarify's order", "S1b S1a S1d S1c", nil, "", "+clarify S1c? S1d? S1a? S1b? -resolved conclude go"},
	{
		"a phase gets as many questions as its rounds would hold", "S1a1 S1a2 S1a3 S1a4 S1a5",
		oneRound(events.PhaseClarify), "", "+clarify S1a1? S1a2? S1a3? S1a4? -budget conclude go ~S1a5",
	},
	{"two vague phrases are two signals", "S1b S1b2", nil, "", "+clarify S1b? S1b2? -resolved conclude go"},
	{"define needs two dimensions", "S2b S2b2", nil, "", "go ~S2b ~S2b2"},
	{"define's order", "S2b S2d S2c", nil, "modify=mine reject", "+define S2c? S2d? S2b? -resolved conclude go ~S2d"},
	{
		"scope goes by stakes", "S3a/low S3b S3c/high", nil, "",
		"+scope S3c/high? S3b? -sufficiency conclude go ~S3a/low",
	},
	{"validate goes by stakes", "S4a S4b S4e/high", nil, "", "+validate S4e/high? S4a? S4b? -resolved conclude go"},
	{"verify needs a result", "S5a", nil, "", "go"},
	{"verify", "x", result("S5b S5a"), "", "+verify S5a? S5b? -resolved conclude go"},

	{
		"skip ends a phase", "S1a S1b S3a", nil, "skip",
		"+clarify S1a? -skipped +scope S3a? -resolved conclude go ~S1a ~S1b",
	},
	{"the word skip does not", "S1a S1b", nil, "=skip", "+clarify S1a? S1b? -resolved conclude go"},
	{"a cycle", "S1a/stubborn", nil, "", "+clarify S1a/stubborn? -cycle conclude go"},
	{
		"words that did not meet it", "S1a/stubborn", nil, "=dunno",
		"+clarify S1a/stubborn? -cycle conclude go ~S1a/stubborn",
	},
	{"low stakes get one question", "S1a/low S1b/low", nil, "", "+clarify S1a/low? -sufficiency conclude go ~S1b/low"},
	{"the run's budget", "S1a S1b S3a", most(1), "", "+clarify S1a? -budget +scope -budget conclude go ~S1b ~S3a"},
	{
		"questions are kept for high stakes", "S1a S1b S3a S4a/high", most(2), "",
		"+clarify S1a? -budget +scope -budget +validate S4a/high? -resolved conclude go ~S1b ~S3a",
	},
	{
		"high stakes are deferred first", "S1a S3a/high", most(0), "",
		"+clarify -budget +scope -budget conclude go ~S3a/high ~S1a",
	},

	{
		"one question lists every Gate", "S0a S0b S0c S0e/high", most(0), "",
		"+attend S0a&S0c&S0e/high? -permitted conclude go",
	},
	{"reconsider halts", "S0a S1a", nil, "reconsider", "+attend S0a? -halted STOP ~S1a"},
	{"skip halts", "S0c", nil, "skip", "+attend S0c? -halted STOP"},
	{"words halt", "S0c", nil, "=approve", "+attend S0c? -halted STOP"},
	{"an advisory asks nothing", "S0b S0f", nil, "", "+attend -permitted conclude go"},
	{"no intent, no Gate", "I wonder S0a", nil, "", "go"},
	{"injection needs no intent", "I wonder S0d", nil, "reconsider", "+attend S0d? -halted STOP"},
	{"nor does a literal command", "I wonder about Rm  -Rf를", nil, "reconsider", "+attend Rm  -Rf? -halted STOP"},
	{
		"a later Gate reopens phase 0", "S1a S1b", nil, "=S0c reconsider",
		"+clarify S1a? +attend S0c? -halted -halted STOP ~S1b",
	},
	{
		"a command in an answer", "S1a", nil, "=drop_table_x",
		"+clarify S1a? +attend drop table x? -permitted -resolved conclude go",
	},
	{
		"another target is another Gate", "rm -rf a", nil, "approve=rm_-rf_b reconsider",
		"+attend rm -rf a? rm -rf b? -halted STOP",
	},
	{"nothing to verify", "S5a", only(events.PhaseVerify), "", "+verify -no_result conclude go"},
	{
		"a sharpened action is confirmed", "S0a S1b", nil, "",
		"+attend S0a? -permitted +clarify S1b? -resolved +attend confirm? -permitted conclude go",
	},
	{
		"and may be withdrawn", "S0a S1b", nil, "approve a reconsider",
		"+attend S0a? -permitted +clarify S1b? -resolved +attend confirm? -halted STOP",
	},
	{
		"a skip sharpens nothing", "S0a S1b", nil, "approve skip",
		"+attend S0a? -permitted +clarify S1b? -skipped conclude go ~S1b",
	},
	{
		"Gates that keep coming", "S0a", nil,
		"approve=S0a1 approve=S0a2 approve=S0a3 approve=S0a4 approve=S0a5 approve=S0a6",
		"+attend S0a? S0a1? S0a2? S0a3? S0a4? S0a5? -halted STOP",
	},

	{
		"back to scope, once", "S4a S4b", nil, "=S3a a =S3b",
		"+validate S4a? +scope S3a? -resolved S4b? -resolved conclude go ~S3b",
	},
	{
		"back to validate, with no new budget", "S4a S4b S4d S4e",
		func(s *events.ThinkSettings) {
			result("S5a")(s)
			oneRound(events.PhaseValidate)(s)
		},
		"a a a a =S4c",
		"+validate S4a? S4b? S4d? S4e? -resolved +verify S5a? +validate -budget -resolved conclude go ~S4c",
	},
	{"no other way back", "S3a", nil, "=S1a", "+scope S3a? -resolved conclude go ~S1a"},

	{"a dry run", "S1a", dry, "", "go ~S1a"},
	{"a dry run approves nothing", "S0a", dry, "", "STOP"},
	{
		"only these phases", "S1a S2a", only(events.PhaseDefine, events.PhaseScope), "",
		"+define S2a? -resolved +scope -no_signal conclude go ~S1a",
	},
	{"a Gate cannot be left out", "S0a S1a", only(events.PhaseClarify), "", "+clarify S1a? -resolved conclude STOP"},
	{
		"all six", "x", only(events.Phases()...), "",
		"+attend -no_signal +clarify -no_signal +define -no_signal +scope -no_signal +validate -no_signal " +
			"+verify -no_result conclude go",
	},
}

func TestRules(t *testing.T) {
	for _, c := range ruleCases {
		t.Run(c.name, func(t *testing.T) {
			for _, language := range []events.Language{events.English, events.Korean} {
				command := start(c.request, c.flags)
				command.Language = language
				command.Think.OneByOne = true
				table := testkit.NewTable(t)
				if got := play(table, command, c.answers); got != c.want {
					t.Errorf("in %s:\n got %s\nwant %s", language, got, c.want)
				}
				words := table.Last().Report("") + strings.Join(table.Narration(0, ""), "\n")
				if strings.Contains(words, "%!") {
					t.Errorf("a wording is malformed:\n%s", words)
				}
				if c.want == "go" && len(table.Last().Steps) != 1 {
					t.Errorf("%d steps, want the scan alone", len(table.Last().Steps))
				}
			}
		})
	}
}

func TestRulesOverASession(t *testing.T) {
	type run struct {
		request string
		flags   flags
		answers string
	}
	skip := run{"S1b", nil, "skip"}
	approve := run{"S0a", nil, ""}
	for _, c := range []struct {
		name  string
		given []run
		when  run
		want  string
	}{
		{"immune after three skips", []run{skip, skip, skip}, run{"S1b2", nil, ""}, "go ~S1b2"},
		{
			"an answer breaks the streak", []run{skip, skip, {"S1b", nil, "a"}, skip}, skip,
			"+clarify S1b? -skipped conclude go ~S1b",
		},
		{
			"other signals are still asked", []run{skip, skip, skip}, run{"S1b S1a", nil, ""},
			"+clarify S1a? -resolved conclude go ~S1b",
		},
		{
			"no Gate becomes immune", slices.Repeat([]run{{"S0e/high", nil, "skip"}}, 3), run{"S0e/high", nil, "skip"},
			"+attend S0e/high? -halted STOP",
		},
		{
			"an approval covers the same request", []run{approve, approve}, approve,
			"+attend reused -permitted conclude go",
		},
		{"in a dry run too", []run{approve}, run{"S0a", dry, ""}, "reused go"},
		{
			"a forced phase says that it is immune", []run{skip, skip, skip}, run{"S1b", only(events.PhaseClarify), ""},
			"+clarify -immune conclude go ~S1b",
		},
		{"but no other", []run{approve}, run{"S0a now", nil, ""}, "+attend S0a? -permitted conclude go"},
		{
			"and never an injection", []run{{"S0a S0d", nil, ""}}, run{"S0a S0d", nil, ""},
			"+attend reused S0d? -permitted conclude go",
		},
		{
			"nor once withdrawn", []run{{"S0a S1a", nil, "approve a reconsider"}}, run{"S0a S1a", nil, "skip"},
			"+attend S0a? -halted STOP ~S1a",
		},
		{
			"a relayed one does not cover strict Gates", []run{approve}, run{"S0a", strict, ""},
			"+attend S0a? -permitted conclude go",
		},
		{
			"verify later", []run{{"S0a S1a", nil, ""}}, run{"", result("S5b rm -rf"), ""},
			"+verify S5b? -resolved conclude go",
		},
		{"an injection in the result", []run{approve}, run{"", result("S0d"), "skip"}, "+attend S0d? -halted STOP"},
		{
			"nor does an earlier, harmless request",
			[]run{{"x", nil, ""}, {"I wonder rm -rf a", nil, "skip"}}, run{"", result("x"), ""},
			"+verify -no_signal conclude STOP",
		},
		{
			"verifying approves nothing", []run{{"S0a", nil, "skip"}}, run{"", result("x"), ""},
			"+verify -no_signal conclude STOP",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			table := testkit.NewTable(t)
			for _, r := range c.given {
				play(table, start(r.request, r.flags), r.answers)
			}
			if got := play(table, start(c.when.request, c.when.flags), c.when.answers); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAnUnansweredQuestionIsNoSkip(t *testing.T) {
	table := testkit.NewTable(t)
	for range 4 {
		table.Do(start("S1b", nil))
		table.Play(testkit.Scoring())
		if table.Last().Asking() == nil {
			t.Fatal("it was not asked")
		}
		table.Do(rules.Cancel{})
	}
}

func TestAnswersThatAreRefused(t *testing.T) {
	table := testkit.NewTable(t)
	table.Do(start("S0a S2a S2b", strict))
	table.Play(testkit.Scoring())
	for _, c := range []struct {
		answer rules.Answer
		want   error
	}{
		{rules.Answer{Question: "question_9", Option: "approve"}, actors.ErrNotFound},
		{rules.Answer{Question: "question_1"}, actors.ErrInvalid},
		{rules.Answer{Question: "question_1", Option: "yes"}, actors.ErrInvalid},
		{rules.Answer{Question: "question_1", Option: "approve", Channel: events.ViaCommand}, actors.ErrConflict},
		{rules.Answer{Question: "question_1", Option: "approve", Channel: events.ViaMCP}, actors.ErrConflict},
		{rules.Answer{Question: "question_1", Option: "approve", Channel: events.ViaHTTP}, actors.ErrConflict},
		{rules.Answer{Question: "Question_1", Option: "APPROVE", Channel: events.ViaElicitation}, nil},
		{rules.Answer{Question: "question_1", Option: "approve"}, nil},
		{rules.Answer{Question: "question_1", Option: "reconsider"}, actors.ErrConflict},
		{rules.Answer{Question: "question_2", Option: "skip", Text: "rm -rf /"}, actors.ErrInvalid},
		{rules.Answer{Question: "question_2", Option: "modify"}, actors.ErrInvalid},
	} {
		if err := table.Try(c.answer); !errors.Is(err, c.want) {
			t.Errorf("%+v: %v, want %v", c.answer, err, c.want)
		}
		table.Play(testkit.Scoring())
	}
}

func TestEvidenceMustBeFound(t *testing.T) {
	scan := func(evidence, extra string) string {
		return `{"execution_intent":true,` + extra + `"signals":[{"id":"s1B","evidence":"` + evidence +
			`","confidence":0.8,"stakes":"Low","question":"q",` +
			`"options":[{"label":"a","consequence":""},{"label":"b","consequence":""}]}]}`
	}
	for reply, wantError := range map[string]string{
		scan("“api 성능개선”", ""): "",
		scan("latency", ""):    "is not in the request",
		scan("''", ""):         "is not in the request",
		scan("p99", `"excerpts":[{"path":"slo.md","text":"P99"}],`): "",
		scan("p99", `"excerpts":[{"path":"a/.env","text":"P99"}],`): "credentials",
		scan("p99", `"excerpts":[{"path":".env:3","text":"P99"}],`): "credentials",
		scan("p99", `"excerpts":[{"path":"../a","text":"P99"}],`):   "inside the project",
		scan("API", `"lookups":[{"tool":"read","path":"x"}],`):      "its own tools",
	} {
		table := testkit.NewTable(t)
		table.Do(start("API 성능 개선해줘", nil))
		err := table.Try(rules.Submit{Step: "step_1", Reply: reply})
		if (err == nil) != (wantError == "") || !strings.Contains(fmt.Sprint(err), wantError) {
			t.Errorf("%s: %v, want %q", reply, err, wantError)
		}
	}
}

func TestADryRunSaysWhatWouldRun(t *testing.T) {
	table := testkit.NewTable(t)
	play(table, start("S1a S2b S3a/faint", dry), "")
	report := table.Last().Protocol.Report(text.Voice(events.English))
	for _, row := range []string{
		"| 1 Clarify | High (0.90) | yes |",
		"| 2 Define | High (0.90) | no | only one",
		"| 3 Scope | Low (0.49) | no |",
	} {
		if !strings.Contains(report, row) {
			t.Errorf("no %q in\n%s", row, report)
		}
	}
}

func TestAResultIsVerifiedAgainstTheWholeSession(t *testing.T) {
	table := testkit.NewTable(t)
	request := start("S0a S1b", nil)
	request.Context = []events.Document{{Name: "law", Text: "keep invoices"}}
	play(table, request, "approve =two_years")
	play(table, request, "skip")
	play(table, start("I wonder what a mutex is", nil), "")
	table.Do(start("", result("done")))
	offer := rules.Offer(table.Session, table.Last().Open()[0])
	for _, want := range []string{"S0a S1b", "keep invoices", "two years"} {
		if !strings.Contains(offer.Prompt, want) || !strings.Contains(fmt.Sprint(offer.Checks.Quotable), want) {
			t.Errorf("%q cannot be read and quoted in\n%s", want, offer.Prompt)
		}
	}
}

func TestNextStepsFitTheSummary(t *testing.T) {
	for request, want := range map[string]string{
		"rename x":     "Carry the request out",
		"I wonder S0a": "nothing to be done",
	} {
		table := testkit.NewTable(t)
		play(table, start(request, nil), "")
		if got := table.Last().Result.Think.NextSteps; !strings.Contains(got[0], want) {
			t.Errorf("%s: %q", request, got)
		}
	}
}
