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
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/run"
)

// begin starts a command, and returns the buffers that collect its output. Read them only after it has ended.
func begin(t *testing.T, command *exec.Cmd) (stdout, stderr *bytes.Buffer) {
	t.Helper()
	stdout = new(bytes.Buffer)
	stderr = new(bytes.Buffer)
	command.Stdout = stdout
	command.Stderr = stderr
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
	script := testkit.Scoring(.5, .9)
	u := newUser(t)
	want := u.withModel(script).status(0, "socratic", "Q")
	for n := 1; n <= want.Sequence; n++ {
		command := u.withModel(script).command("socratic", "Q", "--debug")
		lines := bufio.NewScanner(testkit.Must(command.StderrPipe()))
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		for lines.Scan() && !strings.Contains(lines.Text(), fmt.Sprintf(" sequence=%d ", n)) {
		}
		killAndWait(command)

		left := 4
		for _, e := range u.events("last") {
			if _, ok := e.Data.(events.Reply); ok {
				left--
			}
		}
		model := &testkit.Model{Script: script}
		got := u.with(model.Serve(t)...).status(0, "resume", "last")
		if got.Report != want.Report || len(model.Calls()) != left {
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
		outs = append(outs, stdout)
		errs = append(errs, stderr)
		<-called // so the first is the owner, and all are in the middle of a call
	}
	killAndWait(commands[0])
	close(release)
	for i := 1; i < 4; i++ {
		err := commands[i].Wait()
		complained := strings.Contains(errs[i].String(), "ponder:")
		if err != nil || decode[service.Status](outs[i].Bytes()).Sequence != 14 || complained {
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
	saysHowToResume := strings.Contains(stderr.String(), "ponder resume "+status.Session)
	if code != 130 || !saysHowToResume || !status.Interrupted || status.Sequence != 2 {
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
	killAndWait(private)
	first := u.serve()
	session := first.call("POST", "/v1/sessions", `{"protocol":"socratic","input":"pooled"}`).Get("session").Str
	<-called
	killAndWait(first.Cmd)
	close(release)

	second := u.serve()
	status := second.call("GET", "/v1/sessions/"+session+"?wait=25", "")
	if status.Get("status").Str != "completed" || len(model.Calls()) != 4 {
		t.Errorf("after %d calls: %s", len(model.Calls()), status.Raw)
	}
	signalTo(t, second.Cmd, syscall.SIGTERM)
	if err := second.Wait(); err != nil {
		t.Errorf("on SIGTERM: %v", err)
	}
}

func TestDurableSubscribersMissNothingWhileTheyAreDown(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(testkit.Scoring())
	example := filepath.Join(t.TempDir(), "decisions")
	testkit.Must(exec.Command("go", "build", "-o", example, "../../examples/decisions").Output())
	for round := range 2 {
		session := u.status(4, "think", "rm -rf x", "--dry-run").Session
		subscribers := []*exec.Cmd{
			u.command("watch", "--json", "--from-start", "--type", "run.completed", "--durable", "test"),
			exec.Command(example, u.dir),
		}
		for _, subscriber := range subscribers {
			lines := bufio.NewScanner(testkit.Must(subscriber.StdoutPipe()))
			testkit.Must(0, subscriber.Start())
			seen := 1
			for lines.Scan() && !strings.Contains(lines.Text(), session) {
				seen++
			}
			// In the second round, the last event of the first may be delivered again.
			if !strings.Contains(lines.Text(), "rm -rf x") || seen > 1+round {
				t.Errorf("%s, line %d: %s", subscriber.Path, seen, lines.Text())
			}
			signalTo(t, subscriber, syscall.SIGINT)
			_ = subscriber.Wait()
		}
	}
}
