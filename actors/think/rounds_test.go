package think_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

// rounds returns what a run has cost its user: each scan, and each round as its questions' evidence in brackets.
func rounds(table *testkit.Table) string {
	var story, round []string
	for _, e := range table.Events {
		switch data := e.Data.(type) {
		case *events.RequestScanned:
			story = append(story, "scan")
		case *events.QuestionAsked:
			subject := data.Evidence
			if data.Kind == events.AskConfirm {
				subject = "confirm"
			}
			round = append(round, subject)
			if !data.More {
				story = append(story, "["+strings.Join(round, " ")+"]")
				round = nil
			}
		}
	}
	return strings.Join(story, " ")
}

func oneByOne(s *events.ThinkSettings) { s.OneByOne = true }

func TestRounds(t *testing.T) {
	for _, c := range []struct {
		name, request string
		flags         flags
		answers, want string
	}{
		{"options need no rescan", "S4a S1b S3a", nil, "", "scan [S1b S3a S4a]"},
		{"four at a time", "S1a S1b S2a S2c S3a S4a", nil, "", "scan [S1a S1b S2a S2c] [S3a S4a]"},
		{"three of one phase", "S1a S1b S1c", nil, "", "scan [S1c S1a S1b]"},
		{"the whole goal", "S2a S2b S2c S2d", nil, "", "scan [S2a S2c S2d S2b]"},
		{"a phase's second round", "S4a S4b S4c S4d S4e", nil, "", "scan [S4a S4b S4c S4d] [S4e]"},
		{"a phase has no third round", "S1a", nil, "=S1b =S1c", "scan [S1a] scan [S1b] scan"},
		{"a shared round counts", "S1a S1b S1c S4a S4b", oneRound(events.PhaseValidate), "", "scan [S1c S1a S1b S4a]"},
		{"another phase's round does not", "S1a S1b S1c S1d S4a", oneRound(events.PhaseValidate), "",
			"scan [S1c S1d S1a S1b] [S4a]"},
		{"the run's budget keeps high stakes", "S1a S1b S3a S4a/high", most(2), "", "scan [S1a S4a/high]"},
		{"low stakes get one question", "S1a/low S1b/low S3a", nil, "", "scan [S1a/low S3a]"},
		{"own words, once for the round", "S1a S3a", nil, "=mine =mine", "scan [S1a S3a] scan"},
		{"own words may expose an earlier phase", "S3a", nil, "=S1a", "scan [S3a] scan [S1a]"},
		{"a risky option", "S1a/risky", nil, "b", "scan [S1a/risky] scan"},
		{"a risky option that is not chosen", "S1a/risky", nil, "a", "scan [S1a/risky]"},
		{"a signal that waits", "S1a/waits S3a", nil, "", "scan [S3a] scan [S1a/waits]"},
		{"a skip settles nothing to wait for", "S1a/waits S3a", nil, "skip", "scan [S3a] [S1a/waits]"},
		{"a skip ends its phase", "S1a S1b S2b S3a S3b S3c", nil, "a a skip a", "scan [S1a S1b S3a S3b]"},
		{"a Gate comes first and alone", "S1a S0a S3a", nil, "", "scan [S0a] [S1a S3a] [confirm]"},
		{"a Gate in own words", "S1a S3a", nil, "=S0c a", "scan [S1a S3a] scan [S0c]"},
		{"a lone outcome is asked", "S2a", nil, "", "scan [S2a]"},
		{"so is a lone dimension with high stakes", "S2b/high S1a", nil, "", "scan [S1a S2b/high]"},
		{"but no other", "S2b", nil, "", "scan"},
		{"one by one", "S1a S3a", oneByOne, "", "scan [S1a] scan [S3a] scan"},
	} {
		t.Run(c.name, func(t *testing.T) {
			table := testkit.NewTable(t)
			play(table, start(c.request, c.flags), c.answers)
			if got := rounds(table); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestPhasesEndForTheSameReasonsInRounds(t *testing.T) {
	command := start("S1a S1a2 S1b S1c S1d S3a/low S3b/low S4a", oneRound(events.PhaseClarify))
	got := play(testkit.NewTable(t), command, "a a a a a skip")
	want := "+clarify S1c? S1d? S1a? S1a2? +scope S3a/low? +validate S4a? -budget -sufficiency -skipped conclude go " +
		"~S1b ~S3b/low ~S4a"
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

// startUnder starts a run under one version of the rules.
func startUnder(t *testing.T, version int, command rules.Start) *testkit.Table {
	table := testkit.NewTable(t)
	table.Do(command)
	table.Last().Started.Rules = version
	return table
}

func TestVersion2CountsAPhasesQuestions(t *testing.T) {
	table := startUnder(t, 2, start("S1a S1b S1c", nil))
	table.Play(testkit.Scoring())
	if got := rounds(table); got != "scan [S1c S1a]" {
		t.Error(got)
	}
}

// scanned starts a run whose scan finds one signal with these options.
func scanned(t *testing.T, id events.SignalID, flags flags, options ...events.Choice) *testkit.Table {
	table := testkit.NewTable(t)
	table.Do(start("Shrink the clone", flags))
	signal := events.Signal{
		ID: id, Evidence: "clone", Confidence: events.One, Stakes: events.StakesHigh, Question: "?", Options: options,
	}
	reply := testkit.JSON(events.Scan{ExecutionIntent: true, Signals: []events.Signal{signal}})
	table.Do(rules.Submit{Step: "step_1", Reply: reply})
	return table
}

func TestCodeReadsAnOptionThatTheScanDidNotMark(t *testing.T) {
	table := scanned(t, "S1a", nil, events.Choice{Label: "Run git reset --hard"}, events.Choice{Label: "Wait"})
	table.Do(rules.Answer{Question: "question_1", Option: "a"})
	table.Play(testkit.Scoring())
	if q := table.Last().Asking(); q == nil || q.Kind != events.AskGate {
		t.Errorf("no Gate: %s", rounds(table))
	}
}

func TestAGoalsSecondOptionCanBePicked(t *testing.T) {
	table := scanned(t, "S2a", only(events.PhaseDefine), events.Choice{Label: "Half"}, events.Choice{Label: "A tenth"})
	table.Do(rules.Answer{Question: "question_1", Option: "b"})
	table.Play(testkit.Scoring())
	if got := table.Last().Result.Think.Decisions[0].Answer; got != "A tenth" {
		t.Errorf("the decision is %q", got)
	}
}

func TestAHaltedRunOffersTheSaferWays(t *testing.T) {
	safer := events.Choice{Label: "Use a shallow clone", Consequence: "History stays"}
	table := scanned(t, "S0a", nil, safer, events.Choice{Label: "Approve"})
	table.Do(rules.Answer{Question: "question_1", Text: "I only wanted the clone to be smaller. What else could I do?"})
	result := table.Last().Result.Think
	if want := []string{"A safer way: Use a shallow clone (History stays)"}; result.Proceed ||
		!slices.Equal(result.NextSteps[1:], want) {
		t.Errorf("%+v", result)
	}
}

func TestAClearRequestsReportIsAFewLines(t *testing.T) {
	table := testkit.NewTable(t)
	play(table, start("rename x", nil), "")
	if report := table.Last().Report(""); len(strings.FieldsFunc(report, func(r rune) bool { return r == '\n' })) > 7 {
		t.Error(report)
	}
}
