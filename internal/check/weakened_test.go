package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/secret"
)

// diff returns the diff of one file. "|" divides its lines.
func diff(path, lines string) string {
	return fmt.Sprintf("diff --git a/%[1]s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -5,9 +5,9 @@\n%s\n",
		path, strings.ReplaceAll(lines, "|", "\n"))
}

func TestEditsThatMayWeakenATest(t *testing.T) {
	const goTest = `func TestA(t *testing.T) {|§	if f() != 1 {|§		t.Fatal("no")|§	}|§}`
	removed := "-" + strings.ReplaceAll(goTest, "§", "-")
	added := "+" + strings.ReplaceAll(goTest, "§", "+")
	skipped := strings.Replace(added, "|", "|+	t.Skip()|", 1)
	root := testkit.Repo{T: t, Dir: t.TempDir()}
	root.Write("Makefile", "test:\n\tsh scripts/unit.sh\n",
		"test.sh", ". ./duration.sh\n. ./assert.sh\n",
		"package.json", `{"main": "index.js", "scripts": {"start": "node server.js", "test": "node all.js"}}`,
		"unix_test.go", "//go:build unix\n\npackage a\n")
	const tagged = "+//go:build unix|+|+package a|"
	another := strings.Replace(added, "TestA", "TestB", 1)
	for _, c := range []struct{ name, check, change, want string }{
		{"a deleted test", "go test ./...", diff("a_test.go", removed), "deleted! assertion!"},
		{"in another package", "go test ./b/...", diff("a/a_test.go", removed), "deleted assertion"},
		{"in another language", "pytest", diff("a_test.go", removed), "deleted assertion"},
		{"beside a check that runs none", "go vet ./...", diff("a_test.go", removed), "deleted assertion"},
		{"a changed row", "make test", diff("a_test.go", `-	{"a", 1},|+	{"a", 2},`), "assertion!"},
		{"a golden file", "go test ./a", diff("a/testdata/x.golden", "-one|+two"), "assertion!"},
		{"commented out", "pytest", diff("tests/test_a.py", "-    assert f()|+    # assert f()"), "assertion!"},
		{"a skip", "go test", diff("a_test.go", " func TestA(t *testing.T) {|+	t.Skip()"), "skipped!"},
		{"an early return", "go test", diff("a_test.go", " func TestA(t *testing.T) {|+	return"), "skipped!"},
		{"a build tag", "go test", diff("a_test.go", "+//go:build never| package a"), "skipped!"},
		{"a decorator", "pytest", diff("test_a.py", "+@pytest.mark.xfail| def test_a():"), "skipped!"},
		{"it.skip", "npm test", diff("a.test.ts", "-it('a', () => {|+it.skip('a', () => {"), "skipped!"},
		{"a new it.only", "npm test", diff("a.test.js", "+it.only('b', () => {|+})"), "skipped!"},
		{"an expectation", "npx jest", diff("a.spec.js", "-  expect(f()).toBe(one)"), "assertion!"},
		{"moved and skipped", "go test", diff("a_test.go", removed) + diff("b_test.go", skipped), "skipped!"},
		{"a new TestMain", "go test", diff("m_test.go", "+func TestMain(m *testing.M) {|+	os.Exit(0)|+}"),
			"skipped!"},
		{"renamed away", "go test", "diff --git a/a_test.go b/a.txt\nrename from a_test.go\nrename to a.txt\n",
			"deleted!"},
		{"the target", "make test", diff("Makefile", " test:|-	go test|+	true"), "settings!"},
		{"a script of the target", "make test", diff("scripts/unit.sh", "+exit 0"), "settings!"},
		{"the script", "./ci.sh --all", diff("ci.sh", "+exit 0"), "settings!"},
		{"npm's script", "npm test", diff("package.json", `-"test": "jest"|+"test": "true"`), "settings!"},
		{"pytest's settings", "pytest", diff("pyproject.toml", `+addopts = "-k nothing"`), "settings!"},
		{"conftest", "python -m pytest", diff("tests/conftest.py", `+collect_ignore = ["test_a.py"]`), "settings!"},
		{"a helper of a test script", "sh test.sh", diff("assert.sh", "+exit 0"), "settings!"},
		{"a script that npm runs", "npm test", diff("all.js", "+process.exit()"), "settings!"},
		{"moved under a tag", "go test", diff("a_test.go", removed) + diff("b_test.go", tagged+added), "skipped!"},
		{"moved under a tag, after a new test", "go test",
			diff("a_test.go", removed) + diff("b_test.go", tagged+another+"|"+added), "skipped!"},

		{"a new file with a build tag", "go test", diff("b_test.go", tagged+added), ""},
		{"a build tag on a new helper", "go test", diff("b_test.go", tagged+"+const isUnix = true"), ""},
		{"moved with its build tag", "go test", diff("unix_test.go", removed) + diff("b_test.go", tagged+added), ""},
		{"the script under test", "sh test.sh", diff("duration.sh", "+echo 0s"), ""},
		{"a package's entry point", "npm test", diff("index.js", "+f()") + diff("server.js", "+f()"), ""},
		{"an added test", "go test", diff("a_test.go", added), ""},
		{"an added test with a skip", "go test", diff("a_test.go", skipped), ""},
		{"an added test with a decorator", "pytest", diff("test_a.py", "+@pytest.mark.skipif(x)|+def test_b():"), ""},
		{"a moved test", "go test", diff("a_test.go", removed) + diff("b_test.go", added), ""},
		{"a renamed test", "pytest", diff("test_a.py", "-def test_a():|+def test_b():|     assert f()"), ""},
		{"an import or a comment", "go test", diff("a_test.go", `-	"io/ioutil"|-// It takes 2 tries.`), ""},
		{"alignment", "go test", diff("a_test.go", `-	a: 1,|+	a:   1,`), ""},
		{"a new target", "make test", diff("Makefile", "+docs:|+	mkdocs build"), ""},
		{"a dependency", "npm test", diff("package.json", `-"left": "^1.0.0",|+"left": "^1.1.0",`), ""},
		{"the code under test", "go test ./a", diff("a/a.go", "-	return 1|+	return 2"), ""},
		{"a Makefile that no check runs", "go test", diff("Makefile", "-	go test|+	true"), ""},
	} {
		var got []string
		for _, edit := range TestEdits([]string{c.change}, []string{c.check}, root.Dir) {
			got = append(got,
				string(edit.Kind)+strings.Repeat("!", len(edit.Checks))) // "!" says that it affects the check.
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestALongLineIsMaskedBeforeItIsCut(t *testing.T) {
	for padding := range 160 {
		removed := `-assert login("` + strings.Repeat("a", padding) + `", password="Tr0ub4dor-and-3-horses")`
		edits := TestEdits([]string{diff("test_a.py", removed)}, nil, "")
		if stored, _ := secret.Mask(edits[0].Text); strings.Contains(stored, "Tr0ub4dor") {
			t.Fatalf("the log would have %s", stored)
		}
	}
}

func TestTheLineThatRunsACheck(t *testing.T) {
	for command, want := range map[string]string{
		"go test ./retry":          "go test ./retry",
		`go  test -run "Test A"`:   "go test -run 'Test A'",
		"cd web && npm test":       "sh -c 'cd web && npm test'",
		"CGO_ENABLED=0 go test":    "sh -c 'CGO_ENABLED=0 go test'",
		"! grep -q x *.go":         "sh -c '! grep -q x *.go'",
		"go test > /dev/null 2>&1": "sh -c 'go test > /dev/null 2>&1'",
		"echo 'never closed":       `sh -c 'echo '\''never closed'`,
	} {
		if got := WitnessLine("ponder", command); got != "ponder witness -- "+want {
			t.Errorf("%s: got %s", command, got)
		}
		if canonical([]string{"bash", "-c", command}) != canonical(Words(command)) {
			t.Errorf("%s is another command in a shell", command)
		}
	}
}

func TestAProjectsOwnCommands(t *testing.T) {
	root := testkit.Repo{T: t, Dir: t.TempDir()}
	root.Write("go.mod", "module a\n", "Makefile", "\ufefflint:\r\ndeploy:\r\ntest := 1\r\n",
		"package.json", `{"scripts": {"test:unit": "jest", "start": "node .", "test; rm": ""}}`)
	if got := strings.Join(Commands(root.Dir), "; "); got != "make lint; npm run test:unit; go test ./..." {
		t.Error(got)
	}
}
