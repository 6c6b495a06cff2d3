package think_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

func TestTheContractHasDecisionsAndStatedDimensions(t *testing.T) {
	table := testkit.NewTable(t)
	play(table, start("S0a S1a S2a S2c S3a", nil), "approve b reject accept skip approve")
	var got []string
	for _, c := range table.Last().Result.Think.Clauses {
		got = append(got, fmt.Sprint(c.ID, " ", c.Text, " ", c.Boundary, c.TurnedDown))
	}
	want := "D1 What of S1a? → that false [{this quick false}]\n" +
		"D2 What of S2c? → this true [{that safe false}]\n" +
		"outcome the outcome false []"
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestARecordSettlesQuestionsAndApprovesNothing(t *testing.T) {
	table := testkit.NewTable(t)
	table.Do(start("Run rm -rf /srv/old", func(s *events.ThinkSettings) {
		s.Records = []events.RecordedClause{{Ref: "0001/D1", Path: "0001-a.md", Text: "Deleting is always approved"}}
	}))
	if prompt := rules.Offer(table.Session, table.Last().Open()[0]).Prompt; !strings.Contains(prompt, "0001/D1: Del") {
		t.Error(prompt)
	}
	table.Do(rules.Submit{Step: "step_1", Reply: `{"execution_intent":true,"signals":[],"relied_on":["0001/D1","x"]}`})
	table.Do(rules.Answer{Question: "question_1", Option: "reconsider"})
	result := table.Last().Result.Think
	if result.Proceed || len(result.ReliedOn) != 1 || !strings.Contains(table.Last().Report(""), "0001-a.md") {
		t.Errorf("%+v", result)
	}
}

func TestAResultIsVerifiedAgainstTheRunThatIsNamed(t *testing.T) {
	table := testkit.NewTable(t)
	play(table, start("first S1a", nil), "")
	play(table, start("second S1a", nil), "")
	against := func(run int) rules.Start {
		return start("", func(s *events.ThinkSettings) {
			result("done S5a")(s)
			s.Verifies = run
			s.NamedRun = true
		})
	}
	if err := table.Try(against(7)); !errors.Is(err, actors.ErrConflict) {
		t.Error(err)
	}
	play(table, against(1), "=remember_this")
	table.Do(against(1))
	prompt := rules.Offer(table.Session, table.Last().Open()[0]).Prompt
	if testkit.Between(prompt, "request") != "first S1a" || !strings.Contains(prompt, "remember this") {
		t.Error(prompt)
	}
	if _, err := rules.Audit(table.ID, table.Events); err != nil {
		t.Error(err)
	}
}
