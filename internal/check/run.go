package check

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/guard"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/internal/secret"
	"github.com/ponder/ponder/projections/text"
)

// DefaultTimeout is how long one check may take.
const DefaultTimeout = 10 * time.Minute

const (
	// heldBytes of the end of the output are masked, and keptBytes of those are kept. The first is the larger, so that
	// a secret is not cut before it is recognised.
	heldBytes = 64 << 10
	keptBytes = 2000
)

// A Runner runs commands at the top of a work tree, and leaves a receipt for each.
type Runner struct {
	Tree     *change.Tree
	Receipts Receipts
}

// Exec runs a clause's check, with no input and without the keys of Ponder's providers. It refuses a command that the
// guard would stop. The error says only that the run could not be noted, or that ctx has ended.
func (r Runner) Exec(
	ctx context.Context, check string, limit time.Duration, rules guard.Options,
) (events.CheckRun, error) {
	words := Words(check)
	return r.watch(ctx, words, func() events.CheckRun {
		if reason := whyRefused(check, rules); reason != "" {
			return events.CheckRun{Ending: events.EndingRefused, Output: reason}
		}
		limited, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		command := exec.CommandContext(limited, words[0], words[1:]...)
		command.Dir = r.Tree.Dir
		command.Env = slices.DeleteFunc(command.Environ(), func(variable string) bool {
			name, _, _ := strings.Cut(variable, "=")
			return slices.Contains(secret.KeyVariables(), name)
		})
		stopWithChildren(command)
		run := runCommand(command, io.Discard, io.Discard)
		if errors.Is(limited.Err(), context.DeadlineExceeded) && run.Ending != events.EndingPassed {
			run.Ending = events.EndingTimedOut
		}
		return run
	})
}

func whyRefused(check string, rules guard.Options) string {
	if secret.HasMask(check) {
		return "It has a secret in it. Put the value in the environment, and take it out of the check."
	}
	if findings := guard.Check(check, rules); len(findings) > 0 {
		return findings[0].Reason
	}
	return ""
}

// Witness runs a command as the caller's shell would, with its own streams and environment. The command runs even if
// there is no work tree, or if the run cannot be noted: the error then says why it will not count.
func (r Runner) Witness(ctx context.Context, words []string) (events.CheckRun, error) {
	start := func() events.CheckRun {
		command := exec.CommandContext(ctx, words[0], words[1:]...)
		command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
		command.Stdin = os.Stdin
		return runCommand(command, os.Stdout, os.Stderr)
	}
	if r.Tree == nil || !r.Tree.Is(".") {
		return start(), errors.New("this is not the root of a git repository")
	}
	return r.watch(ctx, words, start)
}

// watch calls start, and leaves a receipt with the state of the tree that the command ran on.
func (r Runner) watch(ctx context.Context, words []string, start func() events.CheckRun) (events.CheckRun, error) {
	before, err := r.Tree.Snapshot(ctx)
	started := time.Now()
	run := start()
	run.Command = canonical(words)
	run.Started = started.UTC().Truncate(time.Millisecond)
	run.Milliseconds = time.Since(started).Milliseconds()
	run.Tree = before.Digest()
	if err != nil {
		return run, err
	}
	drifts, err := r.Tree.Since(ctx, before)
	if err != nil {
		return run, errors.Join(ctx.Err(), err)
	}
	var saved receipt
	var edited []string
	for _, drift := range drifts {
		switch {
		case drift.Tracked || drift.Existed && isCode(drift.Path):
			edited = append(edited, drift.Path)
		case !isCode(drift.Path):
			saved.LeftBehind = append(saved.LeftBehind, drift.Path)
		}
	}
	if len(edited) > 0 && (run.Ending == events.EndingPassed || run.Ending == events.EndingFailed) {
		run.Ending = events.EndingEdited
		run.Output = text.Clip(text.Join(edited), keptBytes)
	}
	saved.Run = run
	saved.Snapshot = before
	if len(drifts) > len(saved.LeftBehind) { // The receipt must hold for the source as the run has left it.
		if saved.Snapshot, err = r.Tree.Snapshot(ctx); err != nil {
			return run, err
		}
	}
	return run, r.Receipts.save(r.Tree, saved)
}

// isCode reports whether a file is source. Reports of tests are often pages, with their styles.
func isCode(path string) bool {
	return actors.IsSource(path) && !strings.HasSuffix(path, ".html") && !strings.HasSuffix(path, ".css")
}

// runCommand runs a command, copies its output to two writers, and says how it ended.
func runCommand(command *exec.Cmd, stdout, stderr io.Writer) events.CheckRun {
	const cannotStart, notFound = 126, 127 // These are the shell's codes.
	var output tail
	command.Stdout = io.MultiWriter(&output, stdout)
	command.Stderr = io.MultiWriter(&output, stderr)
	command.WaitDelay = 2 * time.Second // A server that it has left running may hold the streams open.
	err := command.Run()
	if command.ProcessState == nil {
		_, _ = io.WriteString(command.Stderr, text.Line(err.Error())+"\n") // There is nowhere else to say it.
		return events.CheckRun{Ending: events.EndingMissing, ExitCode: notFound, Output: output.masked()}
	}
	run := events.CheckRun{ExitCode: exitCode(command.ProcessState), Output: output.masked()}
	switch {
	case run.ExitCode == 0:
		run.Ending = events.EndingPassed
	case run.ExitCode == cannotStart, run.ExitCode == notFound:
		run.Ending = events.EndingMissing
	case slices.Contains(stoppingSignals, syscall.Signal(run.ExitCode-128)):
		run.Ending = events.EndingStopped
	default:
		run.Ending = events.EndingFailed
	}
	return run
}

// A tail keeps the end of what is written to it. It is safe for concurrent use.
type tail struct {
	mu    sync.Mutex
	bytes []byte
}

func (t *tail) Write(more []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.bytes = append(t.bytes, more...)
	if len(t.bytes) > 2*heldBytes {
		t.bytes = slices.Clone(t.bytes[len(t.bytes)-heldBytes:])
	}
	return len(more), nil
}

func (t *tail) masked() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	output, _ := secret.Mask(decode.Shown(strings.ToValidUTF8(string(t.bytes), "\ufffd")))
	output = strings.TrimSpace(strings.ReplaceAll(output, "\x00", ""))
	return strings.ToValidUTF8(output[max(0, len(output)-keptBytes):], "")
}

// stoppingSignals end a command from outside, so its exit code then says nothing about the code.
var stoppingSignals = []syscall.Signal{
	syscall.SIGHUP, syscall.SIGINT, syscall.SIGKILL, syscall.SIGPIPE, syscall.SIGTERM,
}
