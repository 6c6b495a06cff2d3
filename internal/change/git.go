package change

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Git runs git in one folder. It runs no hook and no file monitor, takes no optional lock and asks nobody anything.
// Paths are taken literally, and never as patterns.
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
	var output, complaint bytes.Buffer
	command := g.command(ctx, args)
	command.Stdin = strings.NewReader(input)
	command.Stdout = &output
	command.Stderr = &complaint
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = fmt.Errorf("git %s failed: %.300q", args[0], strings.TrimSpace(complaint.String()))
	}
	return output.String(), err
}

// Line runs a command whose output is one line.
func (g Git) Line(ctx context.Context, args ...string) (string, error) {
	output, err := g.Run(ctx, "", args...)
	return strings.TrimSuffix(output, "\n"), err
}

func (g Git) command(ctx context.Context, args []string) *exec.Cmd {
	settings := []string{
		"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.splitIndex=false", "-c", "core.quotePath=false", "--literal-pathspecs",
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
