package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// smallDisk mounts a disk of 2 MiB for the length of a test.
func smallDisk(t *testing.T) string {
	disk := t.TempDir()
	if err := mountDisk(t, disk, "2m"); err != nil {
		t.Skip(err)
	}
	return disk
}

// mountDisk mounts a disk of some size on a folder, for the length of a test.
func mountDisk(t *testing.T, dir, size string) error {
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size="+size, "tmpfs", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("needs the right to mount a small tmpfs: %s", out)
	}
	// It is lazy, because a process that another test is starting may still have this test's files open.
	t.Cleanup(func() { _ = exec.Command("umount", "-l", dir).Run() }) // If it fails, so does the directory's removal.
	return nil
}

// fill fills a small disk, and returns the file that does it.
func fill(t *testing.T, disk string) string {
	filler := filepath.Join(disk, "filler")
	if os.WriteFile(filler, make([]byte, 2<<20), 0o600) == nil {
		t.Fatal("the disk did not fill")
	}
	return filler
}

func TestAFullDiskIsNamedAndLosesNothing(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t)
	u := newUser(t).with("PONDER_DATA_DIR=" + disk).withModel(testkit.Scoring(.5, .6, .7, .9))
	first := u.status(0, "socratic", "Q")
	for _, room := range []int{0, 40 << 10} { // too little to start, and too little to finish
		filler := fill(t, disk)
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

func TestAFullDiskUnderAnIdleOwnerIsNamedAndPasses(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t)
	u := newUser(t).with("PONDER_DATA_DIR=" + disk)
	owner, _ := u.mcp()
	owner.Call("think", `{"content":"a"}`)
	other, _ := u.mcp()
	other.Call("think", `{"content":"b"}`)
	filler := fill(t, disk)
	large := `{"request_id":"r","content":"` + strings.Repeat("x", 9000) + `"}`
	for range 2 {
		if text, failed := other.Try("think", large); !failed || !strings.Contains(text, "no space left") {
			t.Errorf("on a full disk: %.300s", text)
		}
		if stored := len(u.events("--all")); stored != 2 {
			t.Errorf("the full disk has %d events, want 2", stored)
		}
	}
	testkit.Must(0, os.Remove(filler))
	other.Call("think", large)
	owner.Call("think", `{"content":"c"}`)
	if stored := len(u.events("--all")); stored != 4 {
		t.Errorf("the log has %d events, want 4", stored)
	}
}

func TestAFullOrReadOnlyDirectoryCanBeRead(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t)
	u := newUser(t).with("PONDER_DATA_DIR=" + disk).withModel(testkit.Scoring(.9))
	session := u.status(0, "socratic", "Q").Session
	want := string(u.run(0, "export", "--all"))
	read := func(state string) {
		if !strings.Contains(string(u.run(0, "sessions")), session) || string(u.run(0, "export", "--all")) != want {
			t.Errorf("the %s directory reads differently", state)
		}
	}
	filler := fill(t, disk)
	read("full")
	testkit.Must(0, os.Remove(filler))

	testkit.Must(0, exec.Command("mount", "-o", "remount,ro", disk).Run())
	read("read-only")
	h, _ := u.mcp()
	if text, failed := h.Try("think", `{"content":"a"}`); !failed || !strings.Contains(text, "read-only file system") {
		t.Errorf("a write got %s", text)
	}
	testkit.Must(0, exec.Command("mount", "-o", "remount,rw", disk).Run())
	if stored := len(u.events(h.Call("think", `{"content":"b"}`).Get("session").Str)); stored != 1 {
		t.Errorf("the new session has %d events, want 1", stored)
	}
}

func TestAFullDiskCostsADamagedBlockNothing(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t)
	u := newUser(t).with("PONDER_DATA_DIR=" + disk)
	owner, _ := u.mcp()
	for _, content := range []string{"to be damaged", "b", "to be kept"} {
		owner.Call("reset", `{}`)
		owner.Call("think", `{"content":"`+content+`"}`)
	}
	block := filepath.Join(disk, "jetstream/$G/streams/PONDER_LOG/msgs/1.blk")
	file := testkit.Must(os.OpenFile(block, os.O_WRONLY, 0))
	offset := bytes.Index(testkit.Must(os.ReadFile(block)), []byte("to be damaged"))
	testkit.Must(file.WriteAt([]byte("T"), int64(offset)))
	testkit.Must(0, file.Close())
	filler := fill(t, disk)
	if text, failed := owner.Try("think", `{"content":"`+strings.Repeat("x", 9000)+`"}`); !failed {
		t.Errorf("on a full disk: %.300s", text)
	}
	testkit.Must(0, os.Remove(filler))
	if export := u.run(0, "export", "--all"); bytes.Count(export, []byte("to be ")) != 2 {
		t.Errorf("an event is gone from %s", export)
	}
}

// withThreeThoughts returns a user whose log has been closed cleanly.
func withThreeThoughts(t *testing.T) user {
	u := newUser(t)
	first, _ := u.mcp()
	for _, content := range []string{"a", "to be damaged", "to be kept"} {
		first.Call("reset", `{}`)
		first.Call("think", `{"content":"`+content+`"}`)
	}
	testkit.Must(0, first.Close())
	return u
}

// raisePosition flips a high bit in the position of one record, which makes NATS hang when it loads the block.
// The file keeps its time, as it does when a disk decays.
func (u user) raisePosition() {
	block := filepath.Join(u.dir, "jetstream/$G/streams/PONDER_LOG/msgs/1.blk")
	written := testkit.Must(os.Stat(block)).ModTime()
	data := testkit.Must(os.ReadFile(block))
	const subjectOffset, highPositionByte = 22, 10
	subject := bytes.LastIndex(data[:bytes.Index(data, []byte("to be damaged"))], []byte("ponder.log."))
	file := testkit.Must(os.OpenFile(block, os.O_WRONLY, 0))
	testkit.Must(file.WriteAt([]byte{1}, int64(subject-subjectOffset+highPositionByte)))
	testkit.Must(0, file.Close())
	testkit.Must(0, os.Chtimes(block, written, written))
}

func (u user) wantBothThoughts() {
	if export := u.run(0, "export", "--all"); bytes.Count(export, []byte("to be ")) != 2 {
		u.t.Errorf("an event is gone from %s", export)
	}
}

func TestAnOwnerThatDamageHangsEndsItself(t *testing.T) {
	t.Parallel()
	u := withThreeThoughts(t)
	owner, _ := u.with("GOGC=1").mcp() // The server drops its cache at each garbage collection.
	owner.Call("graph", `{"action":"visualize","session":"last"}`)
	u.raisePosition()
	_ = u.command("sessions").Run() // This makes the server load the block. It may give up before the owner does.
	u.wantBothThoughts()
}

func TestDamageThatWouldHangAStartIsMendedFirst(t *testing.T) {
	t.Parallel()
	u := withThreeThoughts(t)
	u.raisePosition()
	u.wantBothThoughts()
}

func TestAMigrationThatRunsOutOfRoomLosesNothing(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t)
	u := newUser(t).with("PONDER_DATA_DIR=" + disk)
	testkit.Must(0, os.CopyFS(disk, os.DirFS("testdata/format1/data")))
	want := testkit.Must(os.ReadFile("testdata/format1/all.jsonl"))
	filler := fill(t, disk)
	testkit.Must(0, os.Truncate(filler, testkit.Must(os.Stat(filler)).Size()-int64(len(want)/2)))
	if !bytes.Equal(u.run(0, "export", "--all"), want) {
		t.Error("with room for half a journal, the log reads differently")
	}
	testkit.Must(0, os.Remove(filler))
	u.run(0, "sessions")
	testkit.Must(0, os.RemoveAll(filepath.Join(disk, "jetstream")))
	if !bytes.Equal(u.run(0, "export", "--all"), want) {
		t.Error("the journal is not the whole log")
	}
}
