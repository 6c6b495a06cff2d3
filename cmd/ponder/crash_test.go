//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/testkit"
	"github.com/ponder/ponder/projections/run"
)

func begin(t *testing.T, command *exec.Cmd) (stdout, stderr *bytes.Buffer) {
	t.Helper()
	stdout, stderr = new(bytes.Buffer), new(bytes.Buffer)
	command.Stdout, command.Stderr = stdout, stderr
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	return stdout, stderr
}

func signalTo(t *testing.T, command *exec.Cmd, signal syscall.Signal) {
	t.Helper()
	if err := command.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

func TestKilledAtEachEventAndResumed(t *testing.T) {
	t.Parallel()
	script, u := testkit.Scoring(.5, .9), newUser(t)
	want := u.with((&testkit.Model{Script: script}).Serve(t)...).status(0, "socratic", "Q")
	for n := 1; n <= want.Sequence; n++ {
		doomed := u.with((&testkit.Model{Script: script}).Serve(t)...).command("socratic", "Q", "--debug")
		lines := bufio.NewScanner(testkit.Must(doomed.StderrPipe()))
		if err := doomed.Start(); err != nil {
			t.Fatal(err)
		}
		for lines.Scan() && !strings.Contains(lines.Text(), fmt.Sprintf(" sequence=%d ", n)) {
		}
		_, _ = doomed.Process.Kill(), doomed.Wait()

		left := 4
		for _, e := range u.events("last") {
			if _, ok := e.Data.(events.Reply); ok {
				left--
			}
		}
		model := &testkit.Model{Script: script}
		if got := u.with(model.Serve(t)...).status(0, "resume", "last"); got.Report != want.Report || len(model.Calls()) != left {
			t.Errorf("killed at event %d: %d calls for %d steps, and\n%s", n, len(model.Calls()), left, got.Report)
		}
	}
}

func TestThreeProcessesOutliveTheOwner(t *testing.T) {
	t.Parallel()
	model, called, release := testkit.Held(testkit.Scoring(.5, .6, .9))
	u := newUser(t).with(model.Serve(t)...)
	var commands []*exec.Cmd
	var outs, errs []*bytes.Buffer
	for i := range 4 {
		commands = append(commands, u.command("socratic", fmt.Sprint("Q", i), "--json"))
		stdout, stderr := begin(t, commands[i])
		outs, errs = append(outs, stdout), append(errs, stderr)
		<-called // so the first is the owner, and all are in the middle of a call
	}
	_, _ = commands[0].Process.Kill(), commands[0].Wait()
	close(release)
	for i := 1; i < 4; i++ {
		if err := commands[i].Wait(); err != nil || decode[service.Status](outs[i].Bytes()).Sequence != 14 || strings.Contains(errs[i].String(), "ponder:") {
			t.Errorf("process %d: %v\n%s", i, err, errs[i])
		}
	}
	if calls := len(model.Calls()); calls != 1+3*6 {
		t.Errorf("%d calls, want the dead owner's one and six each", calls)
	}
}

func TestCtrlCSaysHowToResume(t *testing.T) {
	t.Parallel()
	model, called, release := testkit.Held(testkit.Scoring(.9))
	u := newUser(t).with(model.Serve(t)...)
	command := u.command("socratic", "Q")
	_, stderr := begin(t, command)
	<-called
	signalTo(t, command, syscall.SIGINT)
	code := testkit.ExitCode(command.Wait())
	status := u.status(0, "status", "last")
	if code != 130 || !strings.Contains(stderr.String(), "ponder resume "+status.Session) || !status.Interrupted || status.Sequence != 2 {
		t.Errorf("exit code %d, %+v\n%s", code, status, stderr)
	}
	close(release)
	u.run(0, "resume", "last")
}

func TestCtrlZFreezesNobodyElse(t *testing.T) {
	t.Parallel()
	model, called, release := testkit.Held(testkit.Scoring(.9))
	u := newUser(t).with(model.Serve(t)...)
	owner := u.command("socratic", "Q")
	_, stderr := begin(t, owner)
	<-called
	signalTo(t, owner, syscall.SIGTSTP)
	var state syscall.WaitStatus
	if _, err := syscall.Wait4(owner.Process.Pid, &state, syscall.WUNTRACED, nil); err != nil {
		t.Fatal(err)
	}
	if status := u.status(3, "socratic", "R", "--model", "host"); status.Status != run.Waiting {
		t.Errorf("beside a stopped owner: %+v", status)
	}
	signalTo(t, owner, syscall.SIGCONT)
	close(release)
	if err := owner.Wait(); err != nil || len(model.Calls()) != 2 {
		t.Errorf("once continued: %v after %d calls\n%s", err, len(model.Calls()), stderr)
	}
}

func TestServeContinuesItsPoolsInterruptedRunsAndNoOthers(t *testing.T) {
	t.Parallel()
	model, called, release := testkit.Held(testkit.Scoring(.9))
	u := newUser(t).with(model.Serve(t)...)
	private := u.command("socratic", "private")
	begin(t, private)
	<-called
	_, _ = private.Process.Kill(), private.Wait()
	first := u.serve()
	session := first.call("POST", "/v1/sessions", `{"protocol":"socratic","input":"pooled"}`).Get("session").Str
	<-called
	_, _ = first.Process.Kill(), first.Wait()
	close(release)

	second := u.serve()
	if status := second.call("GET", "/v1/sessions/"+session+"?wait=25", ""); status.Get("status").Str != "completed" || len(model.Calls()) != 4 {
		t.Errorf("after %d calls: %s", len(model.Calls()), status.Raw)
	}
	signalTo(t, second.Cmd, syscall.SIGTERM)
	if err := second.Wait(); err != nil {
		t.Errorf("on SIGTERM: %v", err)
	}
}

func TestDurableSubscribersMissNothingWhileTheyAreDown(t *testing.T) {
	t.Parallel()
	u := newUser(t).with((&testkit.Model{Script: testkit.Scoring()}).Serve(t)...)
	example := filepath.Join(t.TempDir(), "decisions")
	testkit.Must(exec.Command("go", "build", "-o", example, "../../examples/decisions").Output())
	for round := range 2 {
		session := u.status(4, "think", "rm -rf x", "--dry-run").Session
		for _, subscriber := range []*exec.Cmd{u.command("watch", "--json", "--from-start", "--type", "run.completed", "--durable", "test"), exec.Command(example, u.dir)} {
			lines := bufio.NewScanner(testkit.Must(subscriber.StdoutPipe()))
			testkit.Must(0, subscriber.Start())
			seen := 0
			for seen++; lines.Scan() && !strings.Contains(lines.Text(), session); seen++ {
			}
			if !strings.Contains(lines.Text(), "rm -rf x") || seen > 1+round { // the last of the first round may come again
				t.Errorf("%s, line %d: %s", subscriber.Path, seen, lines.Text())
			}
			signalTo(t, subscriber, syscall.SIGINT)
			_ = subscriber.Wait()
		}
	}
}
