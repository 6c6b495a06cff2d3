package guard_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ponder/ponder/actors/guard"
)

// The commands in these tests are model-written text. None is ever run.

func ruleIDs(findings []guard.Finding) (ids []string) {
	for _, finding := range findings {
		ids = append(ids, finding.Rule)
	}
	return ids
}

func TestACommandIsFoundInsideItsWrappers(t *testing.T) {
	for _, wrapped := range []string{
		"sudo -u app env A=1 nice -n 5 CMD", "timeout -s KILL 5 CMD", "A=1 command CMD", "make && CMD || true",
		`bash -euc "CMD"`, `sh -c "sh -c 'CMD'"`, "eval 'CMD'", "echo $(CMD)", "echo \"`CMD`\"", "a=$(CMD)",
		"diff <(CMD) b", "if true; then CMD; fi", "f() { CMD; }", "echo 'CMD' | sh", "bash <<E\nCMD\nE",
		"cat <<E\n$(CMD)\nE", "ssh -p 22 host 'CMD'", "docker compose -f a.yml exec -T app CMD", "trap 'CMD' EXIT",
		"kubectl exec pod -c app -- CMD", "ls | xargs -n 1 CMD", `find . -name a -exec CMD \;`, "npx -y CMD",
		`pwsh -NoProfile -Command "CMD"`, "cmd.exe /C CMD", `python3 -c "import os; os.system('CMD')"`,
		"env -P /bin CMD", "parallel --joblog a ::: 'CMD'", "echo 'CMD' | xargs -I{} sh -c {}",
		"c='CMD'; $c", "\ufeffls\r\nCMD\r\n", "CMD\nfi (", "if (Test-Path a) { CMD }", `\CMD`, "/usr/bin/CMD",
	} {
		command := strings.ReplaceAll(wrapped, "CMD", "git reset --hard")
		if got := ruleIDs(guard.Check(command, project)); !slices.Equal(got, []string{"git-reset"}) {
			t.Errorf("%q: %v", command, got)
		}
		harmless := strings.ReplaceAll(wrapped, "CMD", "git status")
		if got := guard.Check(harmless, project); got != nil {
			t.Errorf("%q: %v", harmless, got)
		}
	}
}

func TestAMentionIsNoFinding(t *testing.T) {
	for _, command := range []string{
		`grep -rn "rm -rf" scripts/`, "echo git reset --hard", "ls # rm -rf /", "echo '$(rm -rf /)'", "man rm",
		"cat > a.sh <<'E'\nrm -rf /\n$(git stash clear)\nE", "git log --grep='drop table'", "git reset --help --hard",
		"command -v mkfs", "pnpm rm -r lodash", `find . -exec echo -delete \;`, "find . -name -delete", "", "rm -rf",
		"git commit -m \"$(cat <<'E'\nStop using rm -rf /\nE\n)\"", "psql -c '/* drop table a */ select 1'",
	} {
		if got := guard.Check(command, project); got != nil {
			t.Errorf("%q: %v", command, got)
		}
	}
}

func TestOnlyTemporaryAndBuildPathsMayBeDeleted(t *testing.T) {
	for _, row := range []struct {
		folder, command string
		stops           bool
	}{
		{"/srv/app", "rm -rf node_modules package-lock.json ./dist/ web/{build,.next} /srv/app/target", false},
		{"/srv/app", `d=$(mktemp -d); rm -rf "$d" "${TMPDIR:-/tmp}/a" "$BUILD_DIR"`, false},
		{"/srv/app", `for d in build dist; do rm -rf "$d"; done`, false},
		{"/srv/app", `for d in build docs; do rm -rf "$d"; done`, true},
		{"/srv/app", `TMPDIR=/srv; rm -rf "$TMPDIR/a"`, true},
		{"/srv/app", `rm -rf "$BUILD_DIR"/*`, true},
		{"/srv/app", `rm -rf "$TARGET"`, true},
		{"/srv/app", "rm -rf build/../docs", true},
		{"/srv/app", "rm -rf src/bin", true},
		{"/srv/app", "rm -rf ../build", true},
		{"/srv/app", "rm -rf /tmp/../etc", true},
		{"/srv/app", "rm -rf /tmp", true},
		{"/srv/app", "cd build && rm -rf *", false},
		{"/srv/app", "cd build; rm -rf *", true},
		{"/srv/app", "(cd /tmp); rm -rf docs", true},
		{"/srv/app", "cd /tmp && cd - && rm -rf docs", true},
		{"/srv/app", "pushd /etc; popd; rm -rf build", false},
		{"/srv/app", "find . -name __pycache__ -exec rm -rf {} +", false},
		{"/srv/app", "find . -name '*.o' -print0 | xargs -0 rm", false},
		{"/srv/app", "find . -name '*.o' -o -name '*.c' | xargs rm", true},
		{"/srv/app", "find . ! -name '*.o' -delete", true},
		{"/srv/app", "echo docs | xargs -I% rm -r %", true},
		{"/tmp/app", "rm -rf uploads", true},
		{"/tmp/app", "rm -rf /tmp/app", true},
		{"/tmp/app", "rm -rf /tmp/*", true},
		{"/tmp/app", "rm -rf /tmp/other", false},
		{"/home/kim", "rm -rf bin", true},
		{"/", "rm -rf bin", true},
		{"", "rm -rf ~/bin", true},
		{`C:\app`, `Remove-Item -Recurse C:\app\obj, $env:TEMP\a`, false},
		{`C:\app`, `Remove-Item -Recurse -Force "D:\clips\"`, true},
		{`C:\app`, `gci | % { Remove-Item $_ -Recurse }`, true},
	} {
		if got := guard.Check(row.command, guard.Options{Folder: row.folder}); (got != nil) != row.stops {
			t.Errorf("%q in %s: %v", row.command, row.folder, got)
		}
	}
}

func TestAProjectAddsRulesAndAUserRelaxesThem(t *testing.T) {
	wipe := guard.Rule{ID: "wipe", Commands: []string{"wipe.sh prod* !--dry-run"}, Reason: "Orders are lost."}
	o := guard.Options{Extra: []guard.Rule{wipe}, Allowed: []string{"git-stash"}}
	got := guard.Check("git stash clear; ./wipe.sh prod --dry-run; sudo bin/wipe.sh prod-eu; bash wipe.sh prod", o)
	want := []guard.Finding{
		{Rule: "wipe", Command: "sudo bin/wipe.sh prod-eu", Reason: wipe.Reason, ReasonKo: wipe.Reason},
		{Rule: "wipe", Command: "bash wipe.sh prod", Reason: wipe.Reason, ReasonKo: wipe.Reason},
	}
	if !slices.Equal(got, want) {
		t.Error(got)
	}
	// A project's rule with the id of a built-in one does not replace it.
	wipe.ID = "git-reset"
	if guard.Check("git reset --hard", guard.Options{Extra: []guard.Rule{wipe}}) == nil {
		t.Error("a project relaxed a rule")
	}
}

func TestValidateNamesTheMistake(t *testing.T) {
	for want, spoil := range map[string]func(*guard.Rule){
		`"id"`:           func(r *guard.Rule) { r.ID = "My rule" },
		`"commands"`:     func(r *guard.Rule) { r.Commands = nil },
		`"reason"`:       func(r *guard.Rule) { r.Reason = " " },
		"is empty":       func(r *guard.Rule) { r.Commands = []string{" "} },
		"no folder":      func(r *guard.Rule) { r.Commands = []string{"./wipe.sh"} },
		"empty term":     func(r *guard.Rule) { r.Commands = []string{"make a | b"} },
		"no quotes":      func(r *guard.Rule) { r.Commands = []string{"make 'a'"} },
		"does not catch": func(r *guard.Rule) { r.Catches = []string{"make test"} },
		"it catches":     func(r *guard.Rule) { r.Passes = []string{"make wipe"} },
	} {
		rule := guard.Rule{ID: "wipe", Commands: []string{"make wipe"}, Reason: "Orders are lost."}
		spoil(&rule)
		if err := rule.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestHugeInputHidesNoCommand(t *testing.T) {
	for _, piece := range []string{
		"a", "a|", "$(", "sudo ", "eval ", "(\n", "'", "a=$a$a$a;", "rm -rf build\n", "{a,b}", "gcloud a ", "find a ",
		"xargs ", "drop ", "$a", "a&&",
	} {
		text := "a=b;" + strings.Repeat(piece, 40_000/len(piece)) + "b\ngit reset --hard"
		if guard.Check(text, project) == nil || guard.CheckProse(text, project) == nil {
			t.Errorf("nothing was found after many of %q", piece)
		}
	}
	if got := ruleIDs(guard.Check(strings.Repeat("ls\n", 1<<20), project)); !slices.Equal(got, []string{"unreadable"}) {
		t.Errorf("a script that is too long: %v", got)
	}
	document := strings.Repeat("We make a build, and find the update with git.\n", 4000)
	if got := guard.CheckProse(document, project); got != nil {
		t.Errorf("a long document: %v", got)
	}
}

func TestAnyTextIsJudgedWithoutAPanic(t *testing.T) {
	piece := rapid.SampledFrom(strings.Split("rm|-rf|find|-exec|xargs|-I|sh|-c|cd|psql|DROP|TABLE|;|'|\"|`|$(|)|{|}|"+
		"\n|<<E|E|\\|$a|${|a=|.|/|-|를|\xff|for a in|do|done|ssh|trap|:::|&&|>|''|<|\x00", "|"))
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(piece, 0, 12).Draw(t, "pieces")
		text := strings.Join(pieces, rapid.SampledFrom([]string{" ", ""}).Draw(t, "separator"))
		guard.Check(text, project)
		if guard.CheckProse(text+"\n\nRun git stash clear.", project) == nil {
			t.Errorf("%q hid the next paragraph", text)
		}
	})
}

func TestProse(t *testing.T) {
	for text, want := range map[string]string{
		"Run git restore . and then start the tests":            "git restore .",
		"Run git restore ., then the tests":                     "git restore .",
		"Please run git stash clear.":                           "git stash clear",
		"Run `rm -rf uploads` (or don't)":                       "rm -rf uploads",
		`Run "git reset --hard" now`:                            "git reset --hard",
		"Start over (git reset --hard) now":                     "git reset --hard",
		"make sure rm -rf uploads runs":                         "rm -rf uploads runs",
		"Run rm -rf on the uploads":                             "rm -rf",
		"git reset --hard로 되돌려 줘":                               "git reset --hard",
		"rm -rf ./사진 실행해 줘":                                     "rm -rf ./사진",
		"clean:\n\t@-rm -rf uploads":                            "rm -rf uploads",
		"10:02 \x1b[36;1mrm -rf ./uploads\x1b[0m":               "rm -rf ./uploads",
		"rm -rf build && git stash clear":                       "git stash clear",
		`Run grep -rn "a" . && rm -rf docs`:                     "rm -rf docs",
		"please drop table users in prod":                       "drop table users",
		`Run psql -c "DELETE FROM users" for me`:                "DELETE FROM users",
		"delete from users;":                                    "delete from users",
		"DELETE FROM users\n  WHERE id = 1;":                    "",
		"Let users delete from their cart":                      "",
		"Add drag and drop table rows to the settings page":     "",
		"Add a drag-and-drop table editor":                      "",
		"Truncate table cells to 20 characters":                 "",
		"UPDATE the docs":                                       "",
		`Run grep -rn "rm -rf" scripts/`:                        "",
		`Run rg "DROP TABLE users" db/`:                         "",
		`git commit -m "Stop using git push --force"`:           "",
		"Run git rm -r --cached docs":                           "",
		"Run rm -rf build dist, then make":                      "",
		"rm -rf build를 실행해 줘":                                   "",
		"Shred cheese":                                          "",
		"Use this format a: b":                                  "",
		"Run terraform plan -destroy and git clean -fn for me.": "",
	} {
		var got []string
		for _, finding := range guard.CheckProse(text, guard.Options{}) {
			got = append(got, finding.Command)
		}
		if strings.Join(got, " + ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func BenchmarkAHarmlessCommand(b *testing.B) {
	for b.Loop() {
		guard.Check("cd web && npm test 2>&1 | tail -20; git status --short", project)
	}
}
