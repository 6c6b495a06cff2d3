package service_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/deploy/skills"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
)

// This test fails for a protocol that has been registered in one layer and forgotten in another.
func TestEveryProtocolIsCompleteInEveryLayer(t *testing.T) {
	for _, name := range service.Startable("").Values() {
		if name == string(events.Amend) { // It has no step, and needs a contract. lasting_test.go has its tests.
			continue
		}
		t.Run(name, func(t *testing.T) {
			i := slices.IndexFunc(samples, func(s service.Start) bool { return string(s.Protocol) == name })
			if i < 0 {
				t.Fatal("it has no run in samples")
			}
			if !slices.ContainsFunc(skills.All(), func(s skills.Skill) bool { return s.Name == name }) {
				t.Error("it has no skill in deploy/skills")
			}
			n := open(t, t.TempDir(), sampleScript)
			status := n.finish(n.run(samples[i]))
			if !gjson.Get(testkit.JSON(status), "result").IsObject() || !strings.HasPrefix(status.Report, "# ") {
				t.Fatalf("it has no result, or no report: %+v", status)
			}
			if status.Verdict() == nil {
				t.Error("its verdict names no field of its result")
			}
			session := testkit.Must(n.At(t.Context(), status.Session, 0))
			checkPrompts(t, session)
			checkThoughts(t, session)
			if len(session.Narration(1, "")) == 0 || session.Last().Report(events.Korean) == status.Report {
				t.Error("it has no narration, or no Korean report")
			}
			unfinished := testkit.Must(n.At(t.Context(), status.Session, 2)).Last().Report("")
			if !strings.Contains(unfinished, "Not finished") || !strings.Contains(status.Report, "test/scripted") {
				t.Error("its report lacks the run's Notice or Credit")
			}
			if status.Summary() == status.Report {
				t.Error("its report has no horizontal rule after the result")
			}
			if unchecked, err := rules.Audit(session.ID, session.Events); err != nil || len(unchecked) > 0 {
				t.Errorf("its audit: %v, %v", unchecked, err)
			}
		})
	}
}

var openingTag = regexp.MustCompile(`\n<[a-z_]+>\n`)

// checkPrompts fails if a step has no instruction, or has an input that its prompt does not show.
func checkPrompts(t *testing.T, session *projections.Session) {
	for _, step := range session.Last().Steps {
		if step.Instruction == "" {
			t.Errorf("the task %s has no instruction", step.Task)
		}
		for _, input := range step.Inputs {
			alone := *step
			alone.Instruction = ""
			alone.Inputs = []events.Input{input}
			mayBeEmpty := input.Part == events.PartExcerpts || input.Part == events.PartSignals
			if !mayBeEmpty && !openingTag.MatchString(rules.Offer(session, &alone).Prompt) {
				t.Errorf("the task %s is shown nothing for the part %q of event %d", step.Task, input.Part, input.Event)
			}
		}
	}
}

// checkThoughts fails if an event names a thought that the graph lacks.
func checkThoughts(t *testing.T, session *projections.Session) {
	for _, e := range session.Events {
		if maker, ok := e.Data.(events.ThoughtMaker); ok {
			for _, id := range maker.ThoughtIDs().Thoughts {
				if node := session.Graph.Node(id); node == nil {
					t.Errorf("the graph does not add %s for %s", id, e.Data.EventType())
				}
			}
		}
	}
}
