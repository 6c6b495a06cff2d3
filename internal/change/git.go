package change

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Git runs git in one folder. It runs no hook and no file monitor, takes no optional lock and asks nobody anything.
type Git struct {
	Dir string
	// Env has more variables, each as NAME=VALUE.
	Env []string
	// Nested says that Dir is a repository inside another. In a git hook, git's own variables name the outer one,
	// so they are not passed on.
	Nested bool
}

// Run runs a command with the given input, and returns its output. The error has what git complained of.
func (g Git) Run(ctx context.Context, input string, args ...string) (string, error) {
	output, _, err := g.RunUpTo(ctx, math.MaxInt-1, input, args...)
	return output, err
}

// RunUpTo is like Run, but stops git once it has written limit bytes. cut says that it had more to write.
func (g Git) RunUpTo(ctx context.Context, limit int, input string, args ...string) (_ string, cut bool, err error) {
	var output strings.Builder
	errCut := errors.New("the output is cut")
	err = g.Stream(ctx, strings.NewReader(input), func(from io.Reader) error {
		if _, err := io.Copy(&output, io.LimitReader(from, int64(limit)+1)); err != nil || output.Len() <= limit {
			return err
		}
		return errCut
	}, args...)
	if errors.Is(err, errCut) {
		return output.String()[:limit], true, nil
	}
	return output.String(), false, err
}

// Stream runs a command, and lets read take its output as it comes. read may be nil. If it fails, git is stopped.
func (g Git) Stream(ctx context.Context, input io.Reader, read func(io.Reader) error, args ...string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var complaint bytes.Buffer
	command := g.command(ctx, args)
	command.Stdin = input
	command.Stderr = &complaint
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return err
	}
	if read != nil {
		if err := read(output); err != nil {
			stop()
			_ = command.Wait() // It fails because it was stopped.
			return err
		}
	}
	err = command.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return fmt.Errorf("git failed: %.300q", strings.TrimSpace(complaint.String()))
	}
	return err
}

// Line runs a command whose output is one line.
func (g Git) Line(ctx context.Context, args ...string) (string, error) {
	output, err := g.Run(ctx, "", args...)
	return strings.TrimSuffix(output, "\n"), err
}

func (g Git) command(ctx context.Context, args []string) *exec.Cmd {
	settings := []string{
		"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.splitIndex=false", "-c", "core.quotePath=false",
		"-c", "core.bigFileThreshold=8m", "--no-replace-objects",
	}
	command := exec.CommandContext(ctx, "git", append(settings, args...)...)
	command.Dir = g.Dir
	inherited := slices.DeleteFunc(command.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return g.Nested && (name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE")
	})
	command.Env = slices.Concat(inherited, []string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C"}, g.Env)
	return command
}

// quote writes a path in the form in which git reads one that has unusual characters.
func quote(path string) string {
	var quoted strings.Builder
	for _, b := range []byte(path) {
		if b < ' ' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + `"`
}
