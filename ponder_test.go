package ponder_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

func open(t *testing.T, options ponder.Options) *ponder.Engine {
	if options.DataDir == "" {
		options.DataDir = t.TempDir()
	}
	engine := testkit.Must(ponder.Open(t.Context(), options))
	t.Cleanup(engine.Close)
	return engine
}

func TestAProgramRunsAnswersSubscribesAndReplays(t *testing.T) {
	ctx := t.Context()
	engine := open(t, ponder.Options{OwnModel: &testkit.Model{Script: testkit.Scoring(.9)}})
	answers := testkit.Must(engine.Subscribe(ctx, ponder.Subscription{Type: "question.answered"}))

	status := testkit.Must(engine.Run(ctx, ponder.Request{Protocol: ponder.Think, Input: "Do S1b"}))
	if status.State != ponder.Waiting || status.Question == nil {
		t.Fatalf("%+v", status)
	}
	_, err := engine.Answer(ctx, status.Session, ponder.Answer{Question: status.Question.ID, Option: "z"})
	if !errors.Is(err, ponder.ErrInvalid) {
		t.Errorf("an option that does not exist gave %v", err)
	}
	status = testkit.Must(engine.Answer(ctx, status.Session, ponder.Answer{Question: status.Question.ID, Option: "b"}))
	if status.State != ponder.Completed || status.Result.Think.Decisions[0].Answer != "that" {
		t.Fatalf("%+v", status)
	}
	for record, err := range answers {
		if err != nil || record.Data.(*events.QuestionAnswered).Channel != events.ViaProgram {
			t.Errorf("%s, %v", record.Raw, err)
		}
		break
	}

	var export bytes.Buffer
	testkit.Must(0, engine.Export(ctx, status.Session, &export))
	reader := open(t, ponder.Options{})
	imported := testkit.Must(reader.Import(ctx, &export))
	if report := testkit.Must(reader.Replay(ctx, imported[0], 0)).Runs[0].Report; report != status.Report {
		t.Errorf("the replay gives\n%s\nnot\n%s", report, status.Report)
	}
}

func TestAFailedRunIsResumedOnAProvider(t *testing.T) {
	dir := t.TempDir()
	broken := open(t, ponder.Options{
		DataDir:  dir,
		OwnModel: &testkit.Model{Script: testkit.Failing(testkit.Scoring(.9), "score")},
	})
	status := testkit.Must(broken.Run(t.Context(), ponder.Request{Protocol: ponder.Socratic, Input: "Why?"}))
	if status.State != ponder.Failed || !strings.Contains(status.Error, "down") {
		t.Fatalf("%+v", status)
	}
	model := &testkit.Model{Script: testkit.Scoring(.9)}
	_, address, _ := strings.Cut(model.Serve(t)[0], "=")
	t.Setenv("OPENAI_BASE_URL", address)
	working := open(t, ponder.Options{DataDir: dir, Model: "openai/scripted"})
	status = testkit.Must(working.Resume(t.Context(), status.Session))
	if status.State != ponder.Completed || len(model.Calls()) != 1 {
		t.Errorf("after %d calls: %+v", len(model.Calls()), status)
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for _, key := range []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"} {
		t.Setenv(key, "")
	}
	for want, options := range map[string]ponder.Options{
		"Options.DataDir":  {},
		"not both":         {DataDir: t.TempDir(), Model: "ollama/x", OwnModel: &testkit.Model{}},
		"Options.Language": {DataDir: t.TempDir(), Language: "fr"},
		"Options.Model":    {DataDir: t.TempDir()},
		"Options.OwnModel": {DataDir: t.TempDir(), Model: "host"},
	} {
		engine, err := ponder.Open(t.Context(), options)
		if err == nil {
			_, err = engine.Run(t.Context(), ponder.Request{Protocol: ponder.Socratic, Input: "Why?"})
			engine.Close()
		}
		if !errors.Is(err, ponder.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v", options, err)
		}
	}
}

// The example is copied into a module of its own, where no internal package can be imported.
func TestAnotherModuleRunsOnARealModel(t *testing.T) {
	if os.Getenv("PONDER_LOCAL_MODEL") == "" {
		t.Skip("set PONDER_LOCAL_MODEL to the Hugging Face model that llama-server is to run")
	}
	const module = "github.com/ponder/ponder"
	root := testkit.Must(os.Getwd())
	dir := t.TempDir()
	example := testkit.Must(os.ReadFile("examples/embed/main.go"))
	goMod := strings.Replace(string(testkit.Must(os.ReadFile("go.mod"))), module, "example.com/outside", 1)
	for name, content := range map[string][]byte{
		"go.mod":  []byte(goMod + "\nrequire " + module + " v0.0.0\nreplace " + module + " => " + root + "\n"),
		"go.sum":  testkit.Must(os.ReadFile("go.sum")),
		"main.go": bytes.Replace(example, []byte("new(1)"), []byte("new(0)"), 1), // A tiny model is slow to refine.
	} {
		testkit.Must(0, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	build := exec.Command("go", "build", "-race=false", "-o", "embed")
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	program := exec.Command("deploy/local-model.sh", "--exec", filepath.Join(dir, "embed"), dir+"/data", "What is 2+2?")
	out, err := program.CombinedOutput()
	for _, want := range []string{"ponder.answer.drafted.v1", "ponder.answer.scored.v1", "ponder.run.completed.v1"} {
		if err != nil || !bytes.Contains(out, []byte(want)) {
			t.Fatalf("%v, and no %s in:\n%s", err, want, out)
		}
	}
}

func TestAProgramVerifiesARecord(t *testing.T) {
	folder := t.TempDir()
	record := "# Retries\n\n## Clauses\n\n- **D1**: Keep the module as it is\n  - Protected paths: `go.mod`\n"
	testkit.Must(0, os.WriteFile(filepath.Join(folder, "record.md"), []byte(record), 0o600))
	engine := open(t, ponder.Options{OwnModel: &testkit.Model{Script: testkit.Scoring()}, Workspace: folder})
	request := ponder.Request{Protocol: ponder.Verify, Record: "record.md"}
	request.Diff = "--- a/go.mod\n+++ b/go.mod\n@@ -1 +1 @@\n-go 1.21\n+go 1.22\n"
	result := testkit.Must(engine.Run(t.Context(), request)).Result.Verify
	if result.Fits || result.Clauses[0].Verdict != events.VerdictBroken {
		t.Errorf("got %+v", result)
	}
	request.Diff = ""
	request.Base = "main"
	if _, err := engine.Run(t.Context(), request); err == nil || !strings.Contains(err.Error(), "git repository") {
		t.Errorf("with a base outside git: %v", err)
	}
}
