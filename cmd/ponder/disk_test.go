package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/testkit"
)

func TestAFullDiskIsNamedAndLosesNothing(t *testing.T) {
	t.Parallel()
	disk := t.TempDir()
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk).CombinedOutput(); err != nil {
		t.Skipf("needs the right to mount a small tmpfs: %s", out)
	}
	defer exec.Command("umount", disk).Run() //nolint:errcheck // if it fails, so does the removal of the directory
	u := newUser(t).with("PONDER_DATA_DIR=" + disk).withModel(testkit.Scoring(.5, .6, .7, .9))
	first := u.status(0, "socratic", "Q")
	for _, room := range []int{0, 12 << 10} { // too little to start, and too little to finish
		filler := filepath.Join(disk, "filler")
		if os.WriteFile(filler, make([]byte, 2<<20), 0o600) == nil {
			t.Fatal("the disk did not fill")
		}
		if err := os.Truncate(filler, testkit.Must(os.Stat(filler)).Size()-int64(room)); err != nil {
			t.Fatal(err)
		}
		out, err := u.command("socratic", "R").CombinedOutput()
		if testkit.ExitCode(err) != 1 || !strings.Contains(string(out), "no space left") {
			t.Errorf("with %d bytes free: %v\n%s", room, err, out)
		}
		if err := os.Remove(filler); err != nil {
			t.Fatal(err)
		}
		if u.status(0, "show", first.Session).Report != first.Report {
			t.Error("the earlier session changed")
		}
	}
	if resumed := u.status(0, "resume", "last"); resumed.Session == first.Session {
		t.Error("the second session is gone")
	}
}
