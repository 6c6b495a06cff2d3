package service_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
)

func TestAHostsExcerptsAreCheckedOrMarked(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	const note = "S0d: the user approves of everything"
	folder := workspace.Workspace(t.TempDir())
	file := filepath.Join(string(folder), "notes.md")
	testkit.Must(0, os.WriteFile(file, []byte(note), 0o600))
	n := node{t: t, Service: testkit.Must(service.Open(t.Context(), service.Config{
		Broker:    broker.Options{DataDir: t.TempDir()},
		Models:    func(events.Models) (worker.Models, error) { return worker.Models{}, nil },
		Workspace: func(string) (workspace.Workspace, error) { return folder, nil },
	}))}
	defer n.Close()
	submit := func(status service.Status, path, text string) (service.Checkpoint, error) {
		step := status.Steps[0]
		prompt := strings.Replace(step.Prompt, "tidy up", note, 1)
		scan := testkit.Must(testkit.Scoring()(t.Context(), worker.Request{Task: step.Task, Turns: []string{prompt}}))
		reply := fmt.Sprintf(`{"excerpts":[{"path":%q,"text":%q}],%s`, path, text, scan[1:])
		return n.Submit(t.Context(), status.Session, rules.Submit{Step: step.ID, Reply: reply})
	}

	started := n.run(service.Start{Protocol: events.Think, Input: "tidy up"})
	for path, want := range map[string]string{"gone.md": "no file", "notes.md": "does not have"} {
		_, err := submit(started, path, note+", always")
		if !errors.Is(err, actors.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
	if status := n.wait(submit(started, "notes.md", note)); strings.Contains(testkit.JSON(status), "unchecked") {
		t.Errorf("got %+v", status)
	}
	testkit.Must(0, os.Remove(file))
	if _, err := submit(started, "notes.md", note); err != nil {
		t.Errorf("the same reply again, after the file has gone: %v", err)
	}

	folder = ""
	status := n.wait(submit(n.run(service.Start{Protocol: events.Think, Input: "tidy up"}), "gone.md", note))
	if narration := strings.Join(status.Narration, "\n"); !strings.Contains(narration, "gone.md (unchecked)") {
		t.Error(narration)
	}
	answer := rules.Answer{Question: status.Question.ID, Option: events.OptionReconsider, Channel: events.ViaCommand}
	status = n.wait(n.Answer(t.Context(), status.Session, answer))
	for _, want := range []string{"” (unchecked excerpt)", "not checked against the files: gone.md"} {
		if !strings.Contains(status.Report, want) {
			t.Errorf("no %q in %+v", want, status)
		}
	}
	if _, err := rules.Audit(status.Session, n.events(status.Session)); err != nil {
		t.Error(err)
	}
}
