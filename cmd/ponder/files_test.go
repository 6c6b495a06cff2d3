package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ci.log")
	log := "\x1b[31mFAIL\x1b[0m\nget 1%\rget 100%\ncaf\xe9 \xff\n\u009b\u202e\n"
	if err := os.WriteFile(path, []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	command := newUser(t).command("socratic", "Why?", "--context", path, "--model", "host", "--json")
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if testkit.ExitCode(err) != 3 || !strings.Contains(stderr.String(), "ci.log has 2 bytes that are not UTF-8") ||
		!bytes.Contains(out, []byte(`FAIL\nget 100%\ncaf`)) || bytes.ContainsAny(out, "\u009b\u202e") {
		t.Errorf("%v\n%s%s", err, out, &stderr)
	}
}

func TestImportFromAnOpenPipeEndsOnInterrupt(t *testing.T) {
	temporary := t.TempDir()
	command := newUser(t).with("TMPDIR="+temporary).command("import", "-")
	stdin := testkit.Must(command.StdinPipe())
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	// This is more than a pipe holds, so the write returns only once the import is reading.
	testkit.Must(stdin.Write(bytes.Repeat([]byte("\n"), 1<<20)))
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	err := command.Wait()
	if left := testkit.Must(os.ReadDir(temporary)); testkit.ExitCode(err) != 130 || len(left) > 0 {
		t.Errorf("%v, and left %v", err, left)
	}
}
