package service_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	graphrules "github.com/ponder/ponder/actors/graph"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections"
)

func TestSecretsReachNeitherTheLogNorAModel(t *testing.T) {
	key := "AKIA" + strings.Repeat("Q7", 8)
	folder := t.TempDir()
	testkit.Must(0, os.WriteFile(filepath.Join(folder, "notes.md"), []byte("in a file "+key), 0o600))
	for _, keep := range []bool{false, true} {
		model := &testkit.Model{Script: func(ctx context.Context, r worker.Request) (string, error) {
			if r.Task == events.TaskScan && len(r.Turns) == 1 {
				return `{"lookups":[{"tool":"read","path":"notes.md"}]}`, nil
			}
			return testkit.Scoring()(ctx, r)
		}}
		n := node{Model: model, t: t, Service: testkit.Must(service.Open(t.Context(), service.Config{
			Broker:      broker.Options{DataDir: t.TempDir()},
			Models:      model.Models,
			Workspace:   func(string) (workspace.Workspace, error) { return workspace.Open(folder) },
			KeepSecrets: keep,
		}))}
		t.Cleanup(n.Close)
		context := []events.Document{{Name: "log", Text: "in the context " + key}}
		status := n.run(service.Start{Protocol: events.Think, Input: "S1a in the request " + key, Context: context})
		if (len(status.Masked) == 0) != keep {
			t.Errorf("it says that it masked %v", status.Masked)
		}
		id := status.Session
		n.wait(n.Answer(t.Context(), id, rules.Answer{Question: "question_1", Text: "in an answer " + key}))
		n.run(service.Start{Protocol: events.Verify, Session: id, Result: &events.Document{Text: "in a diff " + key}})
		thought := rules.Think{Think: graphrules.Think{Content: "in a thought " + key}}
		testkit.Must(0, n.Edit(t.Context(), id, thought, func(*projections.Session, events.Payload) {}))

		stored := n.export(id)
		want := map[bool]string{false: "[masked AWS key]", true: key}[keep]
		for _, place := range []string{"a file", "the context", "the request", "an answer", "a diff", "a thought"} {
			if !strings.Contains(stored, "in "+place+" "+want) {
				t.Errorf("the log does not have %s in %s", want, place)
			}
		}
		if strings.Contains(stored+testkit.JSON(model.Calls()), key) != keep {
			t.Errorf("with KeepSecrets %v:\n%s", keep, stored)
		}
	}
}

func TestTheJudgeSeesThatAHardCodedPasswordHasChanged(t *testing.T) {
	password := "Zq81" + "hunter" // It is made up, and model-written.
	model := &testkit.Model{Script: testkit.Scoring()}
	n := node{Model: model, t: t, Service: testkit.Must(service.Open(t.Context(), service.Config{
		Broker: broker.Options{DataDir: t.TempDir()},
		Models: model.Models,
	}))}
	t.Cleanup(n.Close)
	id := n.run(service.Start{Protocol: events.Think, Input: "S1a read the password from the environment"}).Session
	n.wait(n.Answer(t.Context(), id, rules.Answer{Question: "question_1", Text: "from DB_PASSWORD"}))
	diff := "--- a/db.py\n+++ b/db.py\n@@ -1 +1 @@\n-password = '" + password + "1'\n+password = '" + password + "2'\n"
	n.run(service.Start{Protocol: events.Verify, Session: id, Result: &events.Document{Text: diff}})

	sent := testkit.JSON(model.Calls())
	want := `-password = '[masked old password]'\n+password = '[masked password]'`
	if !strings.Contains(sent, want) || strings.Contains(sent+n.export(id), password) {
		t.Error(sent)
	}
}
