package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// clientsDir holds the test clients, and the Node packages and tsconfig.json for all TypeScript in the repository.
const clientsDir = "testdata/clients"

// A scriptCommand prepares a command that runs one Python or TypeScript file with the given arguments.
type scriptCommand func(ctx context.Context, args ...string) *exec.Cmd

// needTypeScript returns the way to run a TypeScript file. It skips the test if Node or its packages are missing.
func needTypeScript(t *testing.T, file string) scriptCommand {
	t.Helper()
	node := need(t, "node")
	if _, err := os.Stat(filepath.Join(clientsDir, "node_modules", "tsx")); err != nil {
		skip(t, "needs the packages that `npm ci` installs in cmd/ponder/"+clientsDir)
	}
	file = testkit.Must(filepath.Abs(file))
	return func(ctx context.Context, args ...string) *exec.Cmd {
		command := exec.CommandContext(ctx, node, append([]string{"--import", "tsx", file}, args...)...)
		command.Dir = clientsDir // Node looks for tsx here, and tsx for tsconfig.json
		return command
	}
}

// needPython returns the way to run a Python file.
// It skips the test if Python is missing, or if the import statement for the named packages fails.
func needPython(t *testing.T, file, importStatement, packages string) scriptCommand {
	t.Helper()
	python := need(t, "python3")
	if exec.CommandContext(t.Context(), python, "-c", importStatement).Run() != nil {
		skip(t, "needs "+packages+" for Python, as pinned in .ci/requirements.txt")
	}
	return func(ctx context.Context, args ...string) *exec.Cmd {
		return exec.CommandContext(ctx, python, append([]string{file}, args...)...)
	}
}

func TestTheOfficialTypeScriptClient(t *testing.T) {
	t.Parallel()
	runClient(t, needTypeScript(t, "testdata/clients/client.ts"), "2025-06-18", "2026-07-28")
}

func TestTheOfficialPythonClient(t *testing.T) {
	t.Parallel()
	script := needPython(t, "testdata/clients/client.py", "from mcp import Client", "mcp")
	// This client's handshake offers only 2025-11-25, the newest revision that has a handshake.
	runClient(t, script, "2025-11-25", "2026-07-28")
}

// runClient runs a script once for each revision, as a new user. The script makes the assertions.
func runClient(t *testing.T, script scriptCommand, revisions ...string) {
	for _, revision := range revisions {
		t.Run(revision, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			command := script(ctx, binary, revision)
			command.Env = newUser(t).env
			command.WaitDelay = 5 * time.Second
			if out, err := command.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}
