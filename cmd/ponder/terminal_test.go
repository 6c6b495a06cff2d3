//go:build unix

package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/testkit"
)

// attend runs ponder in a terminal, types keys once it shows a cue, and returns all that it showed.
func (u user) attend(code int, cue, keys string, args ...string) string {
	u.t.Helper()
	command := u.with("TERM=xterm-256color").command(args...)
	terminal := testkit.Must(pty.StartWithSize(command, &pty.Winsize{Rows: 40, Cols: 100}))
	defer terminal.Close()
	shown := readUntil(terminal, cue)
	testkit.Must(terminal.WriteString(keys))
	rest, _ := io.ReadAll(terminal) // it ends in an error when the program has gone
	if err := command.Wait(); testkit.ExitCode(err) != code {
		u.t.Fatalf("ponder %v: %v, want exit code %d\n%s%s", args, err, code, shown, rest)
	}
	return shown + string(rest)
}

func readUntil(terminal *os.File, cue string) (shown string) {
	for buffer := make([]byte, 4096); !strings.Contains(shown, cue); {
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
	const up, enter = "\x1b[A", "\r"
	u := newUser(t).with((&testkit.Model{Script: testkit.Scoring()}).Serve(t)...)
	u.attend(4, "Reconsider", enter, "think", "S0a", "--strict-gates") // a stray Enter approves nothing
	u.attend(0, "Reconsider", up+enter, "think", "S0a", "--strict-gates")
	if status := u.run(0, "status", "last", "--json"); gjson.GetBytes(status, "result.gates.0.approved_via").Str != "terminal" {
		t.Errorf("got %s", status)
	}
}

func TestNoColorMakesATerminalPlain(t *testing.T) {
	t.Parallel()
	u := newUser(t).with((&testkit.Model{Script: testkit.Scoring(.9)}).Serve(t)...)
	styled, plain := u.attend(0, "", "", "socratic", "Q"), u.with("NO_COLOR=1").attend(0, "", "", "socratic", "Q")
	if !strings.Contains(styled, "\x1b[") || strings.Contains(plain, "\x1b") || !strings.Contains(plain, "# Socratic analysis") {
		t.Errorf("%q\n%q", styled, plain)
	}
}
