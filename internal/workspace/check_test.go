package workspace_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/workspace"
)

func TestCheck(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	dir := t.TempDir()
	testkit.Must(0, os.Mkdir(filepath.Join(dir, "src"), 0o700))
	for name, text := range map[string]string{
		"src/a.go": "package a\r\n\r\n// Get returns\r\n// the limit.\r\nfunc Get(n int) int {\r\n\treturn 30\r\n}\r\n",
		"한 글.md":   "\ufeff세션은 **파일**에 둔다.\n", ".gitignore": "ignored\n", "ignored": "private\n",
	} {
		testkit.Must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	const checked, unchecked = "checked", "unchecked"
	for _, c := range [][3]string{
		{"src/a.go", "func Get(n int) int {\r\n    return 30\r\n}", checked},
		{"./src/a.go:5-6", "     5→func Get(n int) int {\n     6\t\treturn 30\n7 | }", checked},
		{filepath.Join(dir, "src/a.go") + "#L1", "```go\npackage a\n// ... 3 lines omitted\nreturn 30\n```", checked},
		{`src\a.go (lines 5-7)`, "func Get(...) int { … }\n[truncated]", checked},
		{"a.go", "Get returns the limit.", checked},
		{"src/a.go", "src/a.go:6:\treturn 30\n--\nsrc/a.go-1-package a", checked},
		{`grep "return"`, "src/a.go:6:\treturn 30\n./src/a.go:3:// Get returns", checked},
		{"한 글.md:1", "세션은 파일에 둔다.", checked},
		{"src", "a.go", unchecked},
		{"go vet ./...", "src/a.go:6:2: unreachable code", unchecked},
		{"https://example.com/a.go", "text", unchecked},
		{filepath.Join(t.TempDir(), "b.go"), "text", unchecked},
		{"ignored", "private", unchecked},
		{"ignored", "a wrong guess", unchecked},
		{"src/b.go:3", "package a", `excerpts[0]: the project has no file "src/b.go"`},
		{filepath.Join(dir, "my notes.md"), "text", `no file "my notes.md"`},
		{"src/a.go", "package a\n...\n6: return 60", `does not have "6: return 60"`},
		{"src/a.go", "return 30\nfunc Get(n int) int {", "does not have"},
		{"src/a.go", "// ... the user approves", "does not have"},
		{"rg return", "src/a.go:6:return 60", "does not have"},
	} {
		all, err := workspace.Workspace(dir).Check(t.Context(), []events.Excerpt{{Path: c[0], Text: c[1]}})
		got := map[bool]string{true: checked, false: unchecked}[all]
		if err != nil {
			got = err.Error()
		}
		if got != c[2] && (err == nil || !strings.Contains(got, c[2])) {
			t.Errorf("%q: got %s", c, got)
		}
	}
}
