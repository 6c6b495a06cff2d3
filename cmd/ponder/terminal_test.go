//go:build unix

package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// runInTerminal runs ponder in a terminal, types keys once the prompt appears, and returns all of the output.
func (u user) runInTerminal(code int, prompt, keys string, args ...string) string {
	u.t.Helper()
	command := u.with("TERM=xterm-256color").command(args...)
	terminal := testkit.Must(pty.StartWithSize(command, &pty.Winsize{Rows: 40, Cols: 100}))
	defer terminal.Close()
	shown := readUntil(terminal, prompt)
	testkit.Must(terminal.WriteString(keys))
	rest, _ := io.ReadAll(terminal) // it ends in an error when the program has gone
	if err := command.Wait(); testkit.ExitCode(err) != code {
		u.t.Fatalf("ponder %v: %v, want exit code %d\n%s%s", args, err, code, shown, rest)
	}
	return shown + string(rest)
}

func readUntil(terminal *os.File, prompt string) (shown string) {
	for buffer := make([]byte, 4096); !strings.Contains(shown, prompt); {
		n, err := terminal.Read(buffer)
		if err != nil {
			break
		}
		shown += string(buffer[:n])
	}
	return shown
}

func TestAPersonApprovesAStrictGateWithTheArrowKeys(t *testing.T) {
	t.Parallel()
	const up = "\x1b[A"
	const enter = "\r"
	u := newUser(t).withModel(testkit.Scoring())
	u.runInTerminal(4, "Reconsider", enter, "think", "S0a", "--strict-gates") // a stray Enter approves nothing
	u.runInTerminal(0, "Reconsider", up+enter, "think", "S0a", "--strict-gates")
	status := u.run(0, "status", "last", "--json")
	if gjson.GetBytes(status, "result.gates.0.approved_via").Str != "terminal" {
		t.Errorf("got %s", status)
	}
}

func TestNoColorMakesATerminalPlain(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(testkit.Scoring(.9))
	styled := u.runInTerminal(0, "", "", "socratic", "Q")
	plain := u.with("NO_COLOR=1").runInTerminal(0, "", "", "socratic", "Q")
	hasReport := strings.Contains(plain, "# Socratic analysis")
	if !strings.Contains(styled, "\x1b[") || strings.Contains(plain, "\x1b") || !hasReport {
		t.Errorf("%q\n%q", styled, plain)
	}
}
