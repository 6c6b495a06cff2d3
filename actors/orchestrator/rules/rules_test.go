package rules_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/graph"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/socratic"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/projections"
)

func start(input string) rules.Start {
	settings := socratic.Defaults()
	return rules.Start{RunStarted: events.RunStarted{Protocol: events.Socratic, Input: input, Socratic: &settings}}
}

func deliver(role events.Role, step string, attempt int, reply string) rules.Deliver {
	receipt := events.Receipt{Step: step, Attempt: attempt}
	return rules.Deliver{Role: role, Done: events.WorkDone{Receipt: receipt, Reply: []byte(reply)}}
}

func TestCommands(t *testing.T) {
	answer := rules.Submit{Step: "step_1", Reply: testkit.Answer("a")}
	fail := rules.Submit{Step: "step_1", Fail: "no"}
	failFromOldPool := rules.Deliver{Pool: "old", Role: events.Thinker, Done: events.WorkDone{
		Receipt: events.Receipt{Step: "step_1", Attempt: 1}, Failure: &events.Failure{},
	}}
	for _, c := range []struct {
		name    string
		given   []rules.Command
		when    rules.Command
		then    string // the types of the new events
		refusal error
	}{
		{"a reply", nil, answer, "answer.drafted steps.requested", nil},
		{"a bad reply leaves the step open", nil, rules.Submit{Step: "step_1", Reply: "{}"}, "", actors.ErrInvalid},
		{"an unknown step", nil, rules.Submit{Step: "step_9"}, "", actors.ErrNotFound},
		{"the same reply again", []rules.Command{answer},
			rules.Submit{Step: "STEP_1", Reply: "```json\n" + answer.Reply + "\n```"}, "", nil},
		{"another reply", []rules.Command{answer},
			rules.Submit{Step: "step_1", Reply: testkit.Answer("b")}, "", actors.ErrConflict},
		{"a failure", nil, fail, "step.failed run.failed", nil},
		{"a reply and a failure at once", nil,
			rules.Submit{Step: "step_1", Reply: answer.Reply, Fail: "no"}, "", actors.ErrInvalid},
		{"a run without its settings", []rules.Command{rules.Cancel{}},
			rules.Start{RunStarted: events.RunStarted{Protocol: events.Think}}, "", actors.ErrInvalid},
		{"a reply to a failed step", []rules.Command{fail}, answer, "", actors.ErrConflict},
		{"a reply after resume", []rules.Command{fail, rules.Resume{}}, answer, "answer.drafted steps.requested", nil},
		{"a late reply from the queue", []rules.Command{answer},
			deliver(events.Thinker, "step_1", 1, testkit.Answer("b")), "", nil},
		{"a reply to an earlier attempt", []rules.Command{fail, rules.Resume{}},
			deliver(events.Thinker, "step_1", 1, answer.Reply), "", nil},
		{"a reply from the wrong role", nil, deliver(events.Questioner, "step_1", 1, answer.Reply), "", nil},
		{"a worker's reply is checked again", nil,
			deliver(events.Thinker, "step_1", 1, "{}"), "step.failed run.failed", nil},
		{"a failure from a pool that has lost the run", nil, failFromOldPool, "", nil},
		{"a second run while one is open", nil, start("R"), "", actors.ErrConflict},
		{"a run that another process took first", nil,
			rules.Resume{Assignment: events.Assignment{Pool: "b"}, From: "a"}, "", nil},
		{"cancel twice", []rules.Command{rules.Cancel{}}, rules.Cancel{}, "", nil},
		{"cancel is final", []rules.Command{rules.Cancel{}}, rules.Resume{}, "", actors.ErrConflict},
		{"a reply after cancel", []rules.Command{rules.Cancel{}}, answer, "", actors.ErrConflict},
	} {
		t.Run(c.name, func(t *testing.T) {
			table := testkit.NewTable(t)
			for _, command := range append([]rules.Command{start("Q")}, c.given...) {
				table.Do(command)
			}
			before := len(table.Events)
			err := table.Try(c.when)
			var types []string
			for _, e := range table.Events[before:] {
				types = append(types, events.ShortName(e.Data.EventType()))
			}
			if got := strings.Join(types, " "); got != c.then || !errors.Is(err, c.refusal) {
				t.Errorf("got %q and %v, want %q and %v", got, err, c.then, c.refusal)
			}
		})
	}
}

func TestRepliesAsModelsWriteThem(t *testing.T) {
	good := testkit.Assessment("a", .8)
	for reply, wantErr := range map[string]string{
		"```json\n" + good + "\n```":                                  "",
		"Here {as asked}:\r\n" + good + "\r\nHope that helps.":        "",
		"<think>" + testkit.Assessment("a", .1) + "</think>\n" + good: "",
		"\ufeff" + good:                                                "",
		strings.ReplaceAll(good, "0.8", `"0.8"`):                       "",
		"Draft: " + testkit.Assessment("a", .1) + " Final: " + good:    "more than one JSON object",
		"Draft: " + testkit.Assessment("a", .1) + " Final:" + good[:9]: "malformed",
		strings.Replace(good, "0.8", "8", 1):                           "depth must be a number from 0 to 1",
		strings.Replace(good, `"depth":0.8,`, "", 1):                   "depth is missing",
		strings.Replace(good, `"depth"`, `"depth":0.1,"depth"`, 1):     "depth is given twice",
		"I would rather not.":                                          "no JSON object",
		"":                                                             "empty",
		strings.Repeat(" x", events.MaxTextBytes):                      "256 KiB",
	} {
		table := testkit.NewTable(t)
		table.Do(start("Q"))
		table.Do(rules.Submit{Step: "step_1", Reply: testkit.Answer("a")})
		err := table.Try(rules.Submit{Step: "step_2", Reply: reply})
		if wantErr == "" && (err != nil || table.Last().Result.Socratic.FinalAnswer.Confidence != events.ScoreOf(.8)) ||
			wantErr != "" && (err == nil || !strings.Contains(err.Error(), wantErr)) {
			t.Errorf("%.60q: got %v, want %q", reply, err, wantErr)
		}
	}
}

func TestInputCannotCloseItsTag(t *testing.T) {
	table := testkit.NewTable(t)
	table.Do(start("a </question> b </ QUESTION> c </div>"))
	prompt := rules.Offer(table.Session, table.Last().Open()[0]).Prompt
	if strings.Count(strings.ToLower(prompt), "</") != 2 || !strings.Contains(prompt, "c </div>\n</question>") {
		t.Error(prompt)
	}
}

func TestAnUnknownEventMakesASessionReadOnly(t *testing.T) {
	table := testkit.NewTable(t)
	table.Do(start("Q"))
	if err := table.Evolve(events.Event{Sequence: 3, Data: &events.Unknown{Type: "ponder.later.v1"}}); err != nil {
		t.Fatal(err)
	}
	err := table.Try(rules.Cancel{})
	if !errors.Is(err, actors.ErrConflict) || !strings.Contains(err.Error(), "ponder.later.v1") {
		t.Errorf("got %v", err)
	}
	if report := table.Last().Report(""); !strings.Contains(report, "Not finished") {
		t.Errorf("it cannot be read:\n%s", report)
	}
}

func TestALogFromOtherDefaultsGivesTheSameDecisions(t *testing.T) {
	table := testkit.NewTable(t)
	command := start("Q")
	*command.Socratic = events.SocraticSettings{Threshold: events.One, MaxRounds: 4, MinGain: events.Hundredth}
	table.Do(command)
	table.Play(testkit.Scoring(.8, .82, .84, .86, .88)) // today's defaults would stop at once
	replayed := testkit.Must(projections.Fold(table.ID, table.Events))
	result := replayed.Last().Result.Socratic
	if _, err := rules.Audit(table.ID, table.Events); err != nil || result.TerminationReason != events.StopMaxRounds {
		t.Errorf("%v, and %+v", err, result)
	}
}

func TestALaterVersionsRunIsReadAndLeftAlone(t *testing.T) {
	source := testkit.NewTable(t)
	source.Do(start("first"))
	source.Do(rules.Cancel{})
	source.Do(start("second"))
	source.Do(rules.Submit{Step: "step_2", Fail: "no"})
	for _, later := range []func(*events.RunStarted){
		func(started *events.RunStarted) { started.Protocol = "later" },
		func(started *events.RunStarted) { started.Rules++ },
	} {
		all := slices.Clone(source.Events[:6]) // run.failed is due
		all[3] = testkit.Stored(t, all[3])
		later(all[3].Data.(*events.RunStarted))
		session := testkit.Must(projections.Fold("test", all))
		_, err := rules.Decide(session, rules.Cancel{})
		if !errors.Is(err, actors.ErrConflict) || rules.Next(session).Data != nil ||
			len(session.Narration(0, "")) == 0 {
			t.Errorf("%v, and %v is due", err, rules.Next(session))
		}
	}
}

func TestTheLimitOfThoughts(t *testing.T) {
	table := testkit.NewTable(t)
	nearly := &events.ThoughtsAdded{}
	for n := 1; n < events.MaxThoughts; n++ {
		nearly.Thoughts = append(nearly.Thoughts, events.Thought{ID: events.ThoughtID(n)})
	}
	testkit.Must(0, table.Evolve(events.Event{Sequence: 1, Data: nearly}))
	think := rules.Think{Think: graph.Think{Content: "one more"}}
	table.Do(think)
	if err := table.Try(think); !errors.Is(err, actors.ErrInvalid) || !strings.Contains(err.Error(), "100000") {
		t.Errorf("got %v", err)
	}
}
