//go:build unix

package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/dev/testkit"
)

const pasted = "pasted-by-mistake"

// says runs ponder, and wants an exit code and some words in its output.
func (u user) says(code int, words string, args ...string) {
	u.t.Helper()
	out, err := u.command(args...).CombinedOutput()
	if testkit.ExitCode(err) != code || !strings.Contains(string(out), words) {
		u.t.Errorf("ponder %v: %v, want exit code %d and %q in:\n%s", args, err, code, words, out)
	}
}

func wantNowhere(t *testing.T, dir, text string) {
	t.Helper()
	if files := testkit.FilesWith(dir, text); len(files) > 0 {
		t.Errorf("%q is in %v", text, files)
	}
}

func TestForgettingASessionAndItsForks(t *testing.T) {
	t.Parallel()
	u := savedStore(t, "testdata/format1").withModel(testkit.Scoring(.9))
	old := u.run(0, "export", "--all")
	session := u.status(0, "socratic", pasted).Session
	u.run(0, "fork", session, "--at", "3")
	fork := u.status(0, "resume", "last").Session
	backup := u.saveExport(0)

	u.says(2, fork, "forget", session, "--yes")
	u.says(2, "--yes", "forget", session, "--with-forks")
	u.runInTerminal(2, "Type yes", "\r", "forget", session, "--with-forks")
	u.says(0, pasted, "sessions")
	u.runInTerminal(0, "Type yes", "YES\r", "forget", session, "--with-forks")
	wantNowhere(t, u.dir, pasted)
	u.says(0, "provider", "forget", session, "--yes")
	for _, command := range []string{"show", "status", "export", "resume", "graph"} {
		u.says(2, "was forgotten", command, fork)
	}
	if bytes.Contains(u.run(0, "sessions"), []byte(session)) || !bytes.HasPrefix(u.run(0, "export", "--all"), old) {
		t.Error("the session is listed, or other events have changed")
	}
	u.run(0, "show", "last")

	u.says(0, "forgotten here: "+session+", "+fork, "import", backup)
	wantNowhere(t, u.dir, pasted)
	u.run(0, "audit", "--all")

	export := u.saveExport(0)
	u.run(0, "audit", export)
	u.says(0, "was forgotten", "replay", export)
	moved := newUser(t)
	moved.run(0, "import", export)
	moved.says(0, "added: 0", "import", export)
	moved.says(0, "forgotten here", "import", backup)
	moved.run(0, "audit", "--all")
	wantNowhere(t, moved.dir, pasted)

	restored := newUser(t)
	restored.run(0, "import", backup)
	restored.says(2, "ponder forget "+session, "import", export)
}

func TestForgettingInAStoreOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	u := savedStore(t, "testdata/format1")
	if testkit.FilesWith(u.dir, "Unfinished?") == nil {
		t.Fatal("the fixture lacks the text")
	}
	u.run(0, "forget", "last", "--yes")
	wantNowhere(t, u.dir, "Unfinished?")
	u.says(2, "already forgotten", "forget", "last", "--yes") // Repeating it must not erase another session.
	u.run(0, "audit", "--all")
}

func TestAForgetThatCrashedAfterMarkingIsReportedAndFinished(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(testkit.Scoring(.9))
	session := u.status(0, "socratic", pasted).Session
	u.run(0, "fork", session, "--at", "3")
	conn := testkit.Must(broker.Connect(t.Context(), broker.Options{DataDir: u.dir}))
	testkit.Must(0, eventlog.New(conn).MarkForgotten(t.Context(), session))
	conn.Close()
	u.says(2, "was forgotten", "show", session)
	u.says(1, "ponder forget "+session, "audit", "--all")
	u.run(0, "forget", session, "--yes", "--with-forks")
	wantNowhere(t, u.dir, pasted)
	u.run(0, "audit", "--all")
}

func TestNoSearchFindsAForgottenSession(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(testkit.Scoring(.9))
	session := u.status(0, "socratic", pasted).Session
	found := func() (searches int) {
		for _, search := range []string{"recall", "sessions"} {
			if out, _ := u.command(search, pasted, "--json").Output(); bytes.Contains(out, []byte(session)) {
				searches++
			}
		}
		return searches
	}
	if found() != 2 {
		t.Fatal("the session is not found in the first place")
	}
	conn := testkit.Must(broker.Connect(t.Context(), broker.Options{DataDir: u.dir}))
	testkit.Must(0, eventlog.New(conn).MarkForgotten(t.Context(), session))
	conn.Close()
	if found() != 0 {
		t.Error("the session is found once it is marked")
	}
	u.run(0, "forget", session, "--yes")
	wantNowhere(t, u.dir, pasted)
	if found() != 0 {
		t.Error("the session is found once it is erased")
	}
}

func TestRepairBringsNoForgottenSessionBack(t *testing.T) {
	t.Parallel()
	for _, damageFirst := range []bool{true, false} {
		u := newUser(t)
		session := u.thoughts(pasted, 4)
		u.run(0, "fork", session, "--at", "3")
		kept := u.thoughts("kept", 2)
		backup := u.saveExport(0)
		if damageFirst {
			u.damage(pasted + " 2.")
			u.run(0, "doctor", "--repair") // This moves the session's end and the fork to a file.
		}
		u.run(0, "forget", session, "--yes", "--with-forks")
		if !damageFirst {
			u.damage(session + "-forgotten-1")
		}
		repaired := decode[admin.Diagnosis](u.run(0, "doctor", "--repair", "--from", backup, "--json")).Repaired
		if repaired.Restored != 0 || len(repaired.Conflicts)+len(repaired.Shortened) > 0 || len(u.events(kept)) != 2 {
			t.Errorf("%+v", repaired)
		}
		u.says(2, "was forgotten", "show", session)
		wantNowhere(t, u.dir, pasted)
	}
}

func TestForgettingASessionThatIsLeftOnlyInDamagedFiles(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	session := u.thoughts(pasted, 3)
	backup := u.saveExport(0)
	u.damage(pasted + " 1.")
	u.run(0, "doctor", "--repair")
	u.run(0, "forget", session, "--yes")
	u.run(0, "doctor", "--repair", "--from", backup)
	wantNowhere(t, u.dir, pasted)
}

func TestOpenEditorsDropAForgottenSession(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	owner, _ := u.mcp()
	other, _ := u.mcp()
	var session string
	for range 100 { // A long session's actor stays for seconds.
		session = owner.Call("think", `{"content":"`+pasted+`"}`).Get("session").Str
	}
	named := fmt.Sprintf(`{"action":"visualize","session":%q}`, session)
	other.Call("graph", named)
	kept := other.Call("think", `{"content":"kept"}`).Get("session").Str
	u.run(0, "forget", session, "--yes")

	if text, failed := owner.Try("think", `{"content":"`+pasted+`"}`); !failed || !strings.Contains(text, "forgotten") {
		t.Errorf("a thought for the current session: %s", text)
	}
	for _, host := range []testkit.Host{owner, other} {
		if text, failed := host.Try("graph", named); !failed || !strings.Contains(text, "was forgotten") {
			t.Errorf("the graph: %s", text)
		}
	}
	if owner.Call("think", `{"content":"next"}`).Get("session").Str == session {
		t.Error("the editor did not begin another session")
	}
	other.Call("think", fmt.Sprintf(`{"content":"more","session":%q}`, kept))
	wantNowhere(t, u.dir, pasted)
	u.run(0, "audit", "--all")
}

// heldModel holds every call until release is closed, and announces each call and each one that is aborted.
func heldModel() (model *testkit.Model, called, aborted, release chan struct{}) {
	held, called, release := testkit.Held(testkit.Scoring(.9))
	aborted = make(chan struct{}, 100)
	return &testkit.Model{Script: func(ctx context.Context, r worker.Request) (string, error) {
		reply, err := held.Script(ctx, r)
		if err != nil {
			aborted <- struct{}{}
		}
		return reply, err
	}}, called, aborted, release
}

func TestForgettingEndsARunThatIsUnderWay(t *testing.T) {
	t.Parallel()
	model, called, _, _ := heldModel()
	u := newUser(t).with(model.Serve(t)...)
	running := u.command("socratic", pasted)
	var output bytes.Buffer
	running.Stderr = &output
	testkit.Must(0, running.Start())
	<-called
	u.run(0, "forget", "last", "--yes")
	if err := running.Wait(); err == nil || !strings.Contains(output.String(), "was forgotten") {
		t.Errorf("the run ended with %v: %s", err, &output)
	}
	wantNowhere(t, u.dir, pasted)
}

func TestForgettingOnTheShippedCluster(t *testing.T) {
	model, called, aborted, release := heldModel()
	c := startCluster(t, model, "OPERATOR_PASSWORD=0"+rand.Text())
	start := func(input string) string {
		body := fmt.Sprintf(`{"protocol":"socratic","input":%q}`, input)
		defer func() { <-called }()
		return c.node("ponder-1").call("POST", "/v1/sessions", body).Get("session").Str
	}
	session := start(pasted)
	kept := start("kept")
	filesWithText := func() (files []string) {
		for _, name := range brokers {
			for _, pair := range c.members[name].env {
				if dir, ok := strings.CutPrefix(pair, "NATS_STORE="); ok {
					files = append(files, testkit.FilesWith(strings.Trim(dir, `"`), pasted)...)
				}
			}
		}
		return files
	}
	c.user("node").says(1, "operator's credentials", "forget", session, "--yes")
	if len(filesWithText()) < 3 || len(c.user("node").events(session)) != 2 {
		t.Fatal("a node has changed the session")
	}

	nc := testkit.Must(nats.Connect(c.url("operator")))
	defer nc.Close()
	js := testkit.Must(jetstream.New(nc))
	reader := testkit.Must(js.CreateConsumer(t.Context(), events.LogStream, jetstream.ConsumerConfig{Durable: "r"}))
	testkit.Must(0, testkit.Must(reader.Next()).DoubleAck(t.Context()))

	// An operator is killed just after it has deleted the log, and the next one finishes the work.
	killed := c.user("operator").command("forget", session, "--yes")
	deletion := testkit.Must(nc.SubscribeSync("$JS.EVENT.ADVISORY.STREAM.DELETED." + events.LogStream))
	testkit.Must(0, nc.Flush())
	testkit.Must(0, killed.Start())
	testkit.Must(deletion.NextMsg(time.Minute))
	killAndWait(killed)
	forgotten := decode[admin.Forgotten](c.user("operator").run(0, "forget", session, "--yes", "--json"))
	<-aborted
	eventually(t, "the servers to remove the old stream's files", func() bool { return len(filesWithText()) == 0 })
	if next := testkit.Must(testkit.Must(reader.Next()).Metadata()); next.Sequence.Stream != 2 {
		t.Errorf("the consumer goes on at position %d", next.Sequence.Stream)
	}
	queue := testkit.Must(js.Stream(t.Context(), events.WorkStream))
	steps := testkit.Must(queue.Info(t.Context(), jetstream.WithSubjectFilter("ponder.work.*.*."+session+".>")))
	log := testkit.Must(js.Stream(t.Context(), events.LogStream)).CachedInfo().Config
	if len(forgotten.Sessions) != 1 || len(steps.State.Subjects) > 0 || !log.DenyDelete || log.Replicas != 3 {
		t.Errorf("forgot %v, and left the steps %v and the log %+v", forgotten.Sessions, steps.State.Subjects, log)
	}
	for _, name := range nodes {
		if _, body := c.node(name).try("GET", "/v1/sessions/"+session, ""); !strings.Contains(body.Raw, "forgotten") {
			t.Errorf("%s answers %s", name, body)
		}
	}
	close(release)
	eventually(t, "the other run to complete", func() bool {
		_, status := c.node("ponder-2").try("GET", "/v1/sessions/"+kept+"?wait=5", "")
		return status.Get("status").Str == "completed"
	})
	c.user("subscriber").run(0, "audit", "--all")
}
