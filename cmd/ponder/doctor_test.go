package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/dev/testkit"
)

// thoughts stores a session of thoughts "NAME 1." to "NAME n.", and then kills the server. It returns the session.
func (u user) thoughts(name string, n int) (session string) {
	h, command := u.mcp()
	for i := range n {
		session = h.Call("think", fmt.Sprintf(`{"content":"%s %d."}`, name, i+1)).Get("session").Str
	}
	testkit.Must(0, command.Process.Kill())
	_ = h.Close() // This waits for the process.
	return session
}

func (u user) block() string {
	return testkit.Must(filepath.Glob(u.dir + "/jetstream/*/streams/PONDER_LOG/msgs/*.blk"))[0]
}

// damage flips a bit in both copies of the event that holds some text.
func (u user) damage(text string) {
	flipIn(u.block(), text)
	flipIn(u.journal(), text)
}

func (u user) journal() string { return filepath.Join(u.dir, "log.journal") }

func flipIn(path, text string) {
	data := testkit.Must(os.ReadFile(path))
	file := testkit.Must(os.OpenFile(path, os.O_WRONLY, 0))
	defer file.Close()
	testkit.Must(file.WriteAt([]byte{text[0] ^ 1}, int64(bytes.Index(data, []byte(text)))))
}

func (u user) save(path string, content []byte) string {
	testkit.Must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	testkit.Must(0, os.WriteFile(path, content, 0o600))
	return path
}

// saveExport saves what `export --all` writes, and wants an exit code.
func (u user) saveExport(code int) string {
	return u.save(filepath.Join(u.t.TempDir(), "all.jsonl"), u.run(code, "export", "--all"))
}

func TestDamageToOneCopyIsMendedAndSaidOnce(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.thoughts("hit", 5)
	whole := u.run(0, "export", "--all")
	for _, path := range []string{u.block(), u.journal()} {
		flipIn(path, "hit 3.")
		for _, times := range []int{1, 0} {
			out := testkit.Must(u.command("sessions").CombinedOutput())
			if bytes.Count(out, []byte("Nothing was lost")) != times {
				t.Errorf("after damage to %s: %s", path, out)
			}
		}
		if !bytes.Equal(u.run(0, "export", "--all"), whole) {
			t.Errorf("damage to %s has changed the log", path)
		}
	}
	fresh := newUser(t)
	fresh.run(0, "import", u.journal())
	if !bytes.Equal(fresh.run(0, "export", "--all"), whole) {
		t.Error("the journal does not import as the log")
	}
}

func TestDamageToBothCopiesCostsOneEventAndNoOtherSession(t *testing.T) {
	t.Parallel()
	for _, victim := range []int{1, 3, 5} {
		u := newUser(t)
		before := u.thoughts("before", 2)
		hit := u.thoughts("hit", 5)
		after := u.thoughts("after", 2)
		u.damage(fmt.Sprintf("hit %d.", victim))
		audit := decode[admin.Checked](u.run(1, "audit", "--all", "--json"))
		if audit.Lost != 1 || audit.Sessions != 3 || audit.Faults[0].Session != hit {
			t.Errorf("event %d: %+v", victim, audit)
		}
		if exported := testkit.Exported(u.run(1, "export", "--all")); len(exported) != 8 {
			t.Errorf("event %d: exported %d events", victim, len(exported))
		}
		for session, code := range map[string]int{before: 0, hit: 1, after: 0} {
			u.run(code, "audit", session)
			u.run(code, "export", session)
		}
	}
}

func TestACutOrDeletedBlockWithNoJournalFailsAuditAndExport(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.thoughts("t", 9)
	h, command := u.mcp()
	h.Call("think", `{"content":"last"}`)
	whole := u.run(0, "export", "--all")
	backup := u.saveExport(0)
	testkit.Must(0, command.Process.Kill())
	_ = h.Close()
	testkit.Must(0, os.Truncate(u.block(), testkit.Must(os.Stat(u.block())).Size()/2+100))
	for _, left := range []int{5, 0} {
		testkit.Must(0, os.Remove(u.journal()))
		audit := decode[admin.Checked](u.run(1, "audit", "--all", "--json"))
		exported := bytes.Count(u.run(1, "export", "--all"), []byte("\n"))
		if audit.Lost != 10-left || exported != left {
			t.Errorf("exported %d events, want %d: %+v", exported, left, audit)
		}
		if left > 0 {
			testkit.Must(0, os.Remove(u.block()))
		}
	}
	u.run(0, "doctor", "--repair", "--from", backup)
	if !bytes.Equal(u.run(0, "export", "--all"), whole) {
		t.Error("the backup did not restore the log")
	}
}

func TestImportKeepsWhatIsIntactInADamagedExport(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	hit := u.thoughts("hit", 5)
	early := u.status(0, "fork", hit, "--at", "2").Session
	late := u.status(0, "fork", hit, "--at", "4").Session
	whole := u.run(0, "export", "--all")
	u.damage("hit 3.")
	remnant := u.saveExport(1)

	fresh := newUser(t)
	imported := decode[admin.Imported](fresh.run(1, "import", remnant, "--json"))
	left := fmt.Sprint(imported.LeftOut)
	if imported.Added != 3 || !strings.Contains(left, hit+" 2") || !strings.Contains(left, late+" 1") {
		t.Errorf("%+v", imported)
	}
	fresh.run(0, "audit", "--all")
	fresh.run(0, "show", early)

	// An old backup has the lost event, and the remnant has those after it.
	backup := bytes.Join(bytes.SplitAfter(whole, []byte("\n"))[:3], nil)
	fresh = newUser(t)
	fresh.run(0, "import", u.save(filepath.Join(t.TempDir(), "backup.jsonl"), backup))
	fresh.run(0, "import", remnant)
	sorted := func(export []byte) []string { return slices.Sorted(strings.Lines(string(export))) }
	if !slices.Equal(sorted(fresh.run(0, "export", "--all")), sorted(whole)) {
		t.Error("the backup and the remnant do not make the whole")
	}

	lines := bytes.SplitAfter(whole, []byte("\n"))
	lines[1], lines[2] = lines[2], lines[1]
	newUser(t).run(2, "import", u.save(remnant, bytes.Join(lines, nil)))
}

func TestRepairKeepsWhatCanBeReadAndABackupHealsTheRest(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	hit := u.thoughts("hit", 5)
	fork := u.status(0, "fork", hit, "--at", "4").Session
	other := u.thoughts("other", 2)
	whole := map[string][]byte{}
	for _, session := range []string{hit, fork, other} {
		whole[session] = u.run(0, "export", session)
	}
	lines := bytes.SplitAfter(whole[hit], []byte("\n"))
	backup := u.save(filepath.Join(t.TempDir(), "backup.jsonl"), bytes.Join(lines[:3], nil))
	u.run(0, "doctor")

	editor, command := u.mcp()
	editor.Call("graph", `{"action":"visualize","session":"`+other+`"}`)
	u.damage("hit 3.")
	if out := string(u.run(1, "doctor")); !strings.Contains(out, hit) || !strings.Contains(out, "doctor --repair") {
		t.Error(out)
	}
	editor.Call("graph", `{"action":"visualize","session":"`+other+`"}`)
	out, _ := u.command("doctor", "--repair").CombinedOutput()
	if !strings.Contains(string(out), fmt.Sprint("process ", command.Process.Pid)) {
		t.Errorf("with an editor open: %s", out)
	}
	_ = editor.Close()

	repaired := decode[admin.Diagnosis](u.run(0, "doctor", "--repair", "--json")).Repaired
	audit := decode[admin.Checked](u.run(0, "audit", "--all", "--json"))
	if repaired.Lost != 1 || len(repaired.Shortened) != 2 || audit.Events != 4 || audit.OnRecord[0].Session != hit {
		t.Errorf("%+v\n%+v", repaired, audit)
	}
	for range 2 {
		u.run(0, "doctor", "--repair", "--from", backup)
		for session, want := range whole {
			if got := u.run(0, "export", session); !bytes.Equal(got, want) {
				t.Errorf("session %s is now:\n%s", session, got)
			}
		}
	}
	u.damage("other 2.")
	u.run(1, "audit", "--all") // The record of one loss covers no other.
}

func TestRepairJoinsNothingToASessionThatHasGoneAnotherWay(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	hit := u.thoughts("hit", 4)
	backup := u.saveExport(0)
	u.damage("hit 3.")
	u.run(0, "doctor", "--repair")
	h, _ := u.mcp()
	h.Call("think", `{"content":"new","session":"`+hit+`"}`)
	_ = h.Close()
	repaired := decode[admin.Diagnosis](u.run(0, "doctor", "--repair", "--from", backup, "--json")).Repaired
	if len(repaired.Conflicts) != 1 || len(u.events(hit)) != 3 {
		t.Errorf("%+v, with %d events", repaired, len(u.events(hit)))
	}
}

func TestDoctorChecksHostsAndModels(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	model := &testkit.Model{Script: func(context.Context, worker.Request) (string, error) { return `{"ok":true}`, nil }}
	u := newUser(t).with("HOME=" + home).with(model.Serve(t)...)
	for host, file := range map[string]string{"codex": ".codex/config.toml", "vscode": ".config/Code/User/mcp.json"} {
		entry := strings.ReplaceAll(string(u.run(0, "setup", host)), "\n", "\r\n")
		comment := map[string]string{"codex": "# 메모\r\n", "vscode": "// 메모\r\n"}[host]
		u.save(filepath.Join(home, file), []byte("\ufeff"+comment+entry))
	}
	if out := string(u.run(0, "doctor")); strings.Count(out, "has an entry") != 2 || len(model.Calls()) > 0 {
		t.Errorf("%d calls:\n%s", len(model.Calls()), out)
	}
	u.save(filepath.Join(home, ".cursor/mcp.json"), []byte(`{"mcpServers":{"ponder":{"command":"/gone/ponder"}}}`))
	u.save(filepath.Join(home, ".claude.json"), []byte(`{"key": secret-value`))
	out := u.with("PONDER_MODEL=anthropic/x").run(1, "doctor", "--json")
	failed := gjson.GetBytes(out, "checks.#(ok==false)#.name").Raw
	if failed != `["models","claude-code","cursor"]` || bytes.Contains(out, []byte("secret-value")) {
		t.Errorf("%s", out)
	}
	if out := u.run(1, "doctor", "--call-models"); !bytes.Contains(out, []byte(" answered")) {
		t.Errorf("%s", out)
	}
	u.run(2, "doctor", "--from", "backup.jsonl")
}

func TestDoctorChecksAnInstalledPlugin(t *testing.T) {
	t.Parallel()
	for host, manifest := range map[string]string{
		"claude-code": ".claude-plugin/plugin.json",
		"codex":       ".codex-plugin/plugin.json",
		"gemini":      "gemini-extension.json",
	} {
		home := t.TempDir()
		u := newUser(t).with("HOME="+home, "XDG_DATA_HOME="+home)
		path := filepath.Join(home, "ponder-plugin", host, "ponder", manifest)
		for program, code := range map[string]int{binary: 0, "/gone/ponder": 1} {
			u.save(path, []byte(`{"mcpServers":{"ponder":{"command":`+testkit.JSON(program)+`,"args":["mcp"]}}}`))
			out := string(u.run(code, "doctor"))
			if !strings.Contains(out, path) || strings.Contains(out, host+" --install") != (code == 1) {
				t.Errorf("with %s:\n%s", program, out)
			}
		}
	}
}

func TestABackupThatIsCopiedOverARepairedDirectoryIsWhole(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.thoughts("hit", 4)
	whole := u.run(0, "export", "--all")
	backup := t.TempDir()
	testkit.Must(0, os.CopyFS(backup, os.DirFS(u.dir)))
	u.damage("hit 2.")
	u.run(0, "doctor", "--repair")
	gaps := testkit.Must(os.ReadFile(filepath.Join(u.dir, "log.gaps")))
	u.save(filepath.Join(backup, "log.gaps"), gaps) // The backup has no such file, so the newer one stays.
	if restored := u.with("PONDER_DATA_DIR=" + backup); !bytes.Equal(restored.run(0, "export", "--all"), whole) {
		t.Error("the record of the repair has removed events from the backup")
	}
}
