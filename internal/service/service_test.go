package service_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/sessions"
)

// A node stands for one process: a service, and the model that it calls.
type node struct {
	*service.Service
	*testkit.Model
	t     testing.TB
	close func()
}

func open(t testing.TB, dir string, script testkit.Script) node {
	model := &testkit.Model{Script: script}
	config := service.Config{Broker: broker.Options{DataDir: dir}, Models: model.Models}
	s := testkit.Must(service.Open(t.Context(), config))
	n := node{s, model, t, sync.OnceFunc(s.Close)}
	t.Cleanup(n.close)
	return n
}

func (n node) wait(checkpoint service.Checkpoint, err error) service.Status {
	return testkit.Must(n.Wait(n.t.Context(), testkit.Must(checkpoint, err), nil))
}

func (n node) run(request service.Start) service.Status {
	return n.wait(n.Start(n.t.Context(), request))
}

func (n node) events(session string) []events.Event {
	return testkit.Exported([]byte(n.export(session)))
}

// plant stores events as a session, as if a process had died after the last.
func plant(t testing.TB, dir, session string, all []events.Event) {
	conn := testkit.Must(broker.Connect(t.Context(), broker.Options{DataDir: dir}))
	defer conn.Close()
	var position uint64
	for _, e := range all {
		e.Session = session
		position = testkit.Must(eventlog.New(conn).Append(t.Context(), e, position))
	}
}

func socratic(question string) service.Start {
	return service.Start{Protocol: events.Socratic, Input: question}
}

func replies(all []events.Event) (n int) {
	for _, e := range all {
		if _, ok := e.Data.(events.Reply); ok {
			n++
		}
	}
	return n
}

// finish gives each question its first option.
func (n node) finish(status service.Status) service.Status {
	for q := status.Question; q != nil; q = status.Question {
		answer := rules.Answer{Question: q.ID, Option: q.Options[0].ID, Channel: events.ViaCommand}
		status = n.wait(n.Answer(n.t.Context(), status.Session, answer))
	}
	return status
}

// samples has a run of each protocol.
var samples = []service.Start{
	{Protocol: events.Socratic, Input: "Q", OnStall: "unstuck"},
	{Protocol: events.Think, Input: "S0a S1b"},
	{Protocol: events.Unstuck, Input: "again", IfStuck: true},
	{
		Protocol: events.Verify,
		Record:   &events.Document{Name: "0001.md", Text: "# T\n\n## Clauses\n\n- **D1** one\n- **D2** two\n"},
		Result:   &events.Document{Text: "it breaks D2"},
	},
}

var sampleScript = testkit.Failing(testkit.Scoring(.5, .5, .5, .9), "hacker")

func TestACrashAfterEachEventChangesNothing(t *testing.T) {
	t.Parallel()
	for _, request := range samples {
		dir := t.TempDir()
		first := open(t, dir, sampleScript)
		want := first.finish(first.run(request))
		whole := first.events(want.Session)
		first.close()
		for n := 1; n <= len(whole); n++ {
			next := open(t, dir, sampleScript)
			session := fmt.Sprint("crash", n)
			plant(t, dir, session, whole[:n])
			status := testkit.Must(next.Status(t.Context(), session))
			if status.Sequence != n || len(next.Calls()) > 0 {
				t.Errorf("looking after event %d: %+v", n, status)
			}
			got := next.finish(next.wait(next.Resume(t.Context(), session, service.Limits{})))
			if got.Report != want.Report || len(next.Calls()) != replies(whole[n:]) {
				t.Errorf("%s, after event %d: %d calls for %d steps, and\n%s",
					request.Protocol, n, len(next.Calls()), replies(whole[n:]), got.Report)
			}
			next.close()
		}
	}
}

func TestTwoProcessesResumeOneSession(t *testing.T) {
	dir := t.TempDir()
	script := testkit.Scoring(.5, .6, .9)
	first := open(t, dir, script)
	whole := first.events(first.run(socratic("Q")).Session)
	first.close()
	plant(t, dir, "shared", whole[:2])
	a, b := open(t, dir, script), open(t, dir, script)
	var both sync.WaitGroup
	for _, n := range []node{a, b} {
		both.Go(func() {
			if status := n.wait(n.Resume(t.Context(), "shared", service.Limits{})); status.Status != run.Completed {
				t.Errorf("got %+v", status)
			}
		})
	}
	both.Wait()
	if got := a.events("shared"); len(got) != len(whole)+1 || len(a.Calls())+len(b.Calls()) != replies(whole) {
		t.Errorf("%d events and %d + %d calls", len(got), len(a.Calls()), len(b.Calls()))
	}
}

func TestSessionsDoNotMix(t *testing.T) {
	n := open(t, t.TempDir(), testkit.Scoring(.5, .6, .9))
	var both sync.WaitGroup
	for _, word := range []string{"ALPHA", "BETA"} {
		both.Go(func() {
			n.run(socratic(word))
			n.run(socratic(word))
		})
	}
	both.Wait()
	for _, call := range n.Calls() {
		prompt := strings.Join(call.Turns, "")
		if strings.Contains(prompt, "ALPHA") == strings.Contains(prompt, "BETA") {
			t.Errorf("a mixed prompt:\n%s", prompt)
		}
	}
	if len(n.Calls()) != 4*6 {
		t.Errorf("%d calls", len(n.Calls()))
	}
}

func TestBadRepliesAreSentBackTwice(t *testing.T) {
	for bad, want := range map[int]run.Status{2: run.Completed, 3: run.Failed} {
		n := open(t, t.TempDir(), func(ctx context.Context, r worker.Request) (string, error) {
			if r.Task == events.TaskScore && len(r.Turns)/2 < bad {
				return strings.Replace(testkit.Assessment("a", .9), "0.9", "8", 1), nil
			}
			return testkit.Scoring(.9)(ctx, r)
		})
		status := n.run(socratic("Q"))
		calls := n.Calls()
		if status.Status != want || len(calls) != 4 || status.Tokens != 4*120 ||
			!strings.Contains(calls[3].Turns[4], "depth must be a number from 0 to 1") ||
			want == run.Failed && !strings.Contains(status.Error, "too weak") {
			t.Errorf("with %d bad replies: %d calls, %+v", bad, len(calls), status)
		}
	}
}

func TestAFailedRunCanBeResumed(t *testing.T) {
	for want, script := range map[string]testkit.Script{
		"out of credit": func(context.Context, worker.Request) (string, error) {
			return "", errors.New("out of credit")
		},
		"--step-timeout": func(ctx context.Context, _ worker.Request) (string, error) {
			<-ctx.Done()
			return "", ctx.Err()
		},
		"a bug": func(context.Context, worker.Request) (string, error) { panic("boom") },
	} {
		dir := t.TempDir()
		request := socratic("Q")
		request.StepTimeout = new(time.Second)
		status := open(t, dir, script).run(request)
		if status.Status != run.Failed || !strings.Contains(status.Error, want) {
			t.Errorf("got %+v, want a failure with %q", status, want)
		}
		next := open(t, dir, testkit.Scoring(.9))
		status = next.wait(next.Resume(t.Context(), "last", service.Limits{StepTimeout: new(time.Minute)}))
		if status.Status != run.Completed {
			t.Errorf("resumed after %q: %+v", want, status)
		}
	}
}

func TestTheTokenBudgetStopsARunAndKeepsItsBestAnswer(t *testing.T) {
	n := open(t, t.TempDir(), testkit.Scoring(.5, .9))
	request := socratic("Q")
	request.MaxTokens = new(200)
	status := n.run(request)
	calls := n.Calls()
	if status.Status != run.Failed || len(calls) != 2 || calls[1].MaxTokens != 80 ||
		!strings.Contains(status.Report, "insight Q 0") {
		t.Fatalf("%d calls, %+v", len(calls), status)
	}
	if _, err := n.Resume(t.Context(), "last", service.Limits{}); !errors.Is(err, actors.ErrInvalid) {
		t.Errorf("resumed with the same budget: %v", err)
	}
	status = n.wait(n.Resume(t.Context(), "last", service.Limits{MaxTokens: new(0)}))
	if status.Status != run.Completed || len(n.Calls()) != 4 {
		t.Errorf("%d calls, %+v", len(n.Calls()), status)
	}
}

func TestCancelAbortsACallInAnotherProcess(t *testing.T) {
	dir := t.TempDir()
	called := make(chan struct{}, 2)
	busy := open(t, dir, func(ctx context.Context, _ worker.Request) (string, error) {
		called <- struct{}{}
		<-ctx.Done()
		called <- struct{}{}
		return "", ctx.Err()
	})
	checkpoint := testkit.Must(busy.Start(t.Context(), socratic("Q")))
	<-called
	testkit.Must(open(t, dir, nil).Cancel(t.Context(), checkpoint.Session))
	<-called // the model saw its context end
	if status := busy.wait(checkpoint, nil); status.Status != run.Cancelled || status.Sequence != 3 {
		t.Errorf("got %+v", status)
	}
}

func TestATakeoverInTheMiddleOfACallCostsNoSecondCall(t *testing.T) {
	dir := t.TempDir()
	held, called, release := testkit.Held(testkit.Scoring(.5, .9))
	owner := open(t, dir, nil)
	guest := open(t, dir, held.Script)
	checkpoint := testkit.Must(guest.Start(t.Context(), socratic("Q")))
	<-called
	owner.close()
	close(release)
	if status := guest.wait(checkpoint, nil); status.Status != run.Completed || len(guest.Calls()) != 4 {
		t.Errorf("%d calls, %+v", len(guest.Calls()), status)
	}
}

func TestAFollowerTakesOverFromADeadProcess(t *testing.T) {
	dir := t.TempDir()
	held, called, _ := testkit.Held(nil)
	follower := open(t, dir, testkit.Scoring(.9))
	doomed := open(t, dir, held.Script)
	testkit.Must(doomed.Start(t.Context(), socratic("Q")))
	<-called
	checkpoint := testkit.Must(follower.Resume(t.Context(), "last", service.Limits{}))
	if n := len(follower.events("last")); n != 2 {
		t.Errorf("a live run was taken: %d events", n)
	}
	interrupted := sessions.Filter{Status: "Interrupted", Limit: 1}
	if listed := testkit.Must(follower.Sessions(t.Context(), interrupted)); len(listed) > 0 {
		t.Errorf("a live run is listed as interrupted: %+v", listed)
	}
	doomed.close()
	if listed := testkit.Must(follower.Sessions(t.Context(), interrupted)); len(listed) != 1 {
		t.Errorf("a dead process's run is not: %+v", listed)
	}
	if status := follower.wait(checkpoint, nil); status.Status != run.Completed {
		t.Errorf("got %+v", status)
	}
}

func TestInputAsPeopleTypeIt(t *testing.T) {
	n := open(t, t.TempDir(), testkit.Scoring(.9))
	want := n.run(socratic("한글 질문\n둘째 줄")).Report
	got := n.run(socratic("\ufeff\r\n\u1112\u1161\u11ab글 질문\r\n둘째 줄\r\n\r\n")).Report
	if got != want || !strings.Contains(got, "소크라테스") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	for input, wantErr := range map[string]string{
		" \r\n": "is empty",
		strings.Repeat("x", events.MaxTextBytes+1): "256 KiB",
		"\xc7\xd1\xb1\xdb":                         "not UTF-8",
	} {
		_, err := n.Start(t.Context(), socratic(input))
		if !errors.Is(err, actors.ErrInvalid) || !strings.Contains(err.Error(), wantErr) {
			t.Errorf("%.20q: %v", input, err)
		}
	}
	// Each of these characters takes six bytes in JSON.
	if _, err := n.Start(t.Context(), socratic(strings.Repeat("\x01", events.MaxTextBytes))); err != nil {
		t.Errorf("at the limit: %v", err)
	}
}
