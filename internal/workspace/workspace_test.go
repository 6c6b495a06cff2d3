package workspace_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/workspace"
)

func project(t *testing.T, repository bool) workspace.Workspace {
	outer := t.TempDir()
	dir := filepath.Join(outer, "project")
	var errs []error
	for name, content := range map[string]string{
		"../outside.txt":            "SECRET",
		".gitignore":                "build/\n*.log\n",
		"build/out.txt":             "SECRET",
		"debug.log":                 "SECRET",
		".env":                      "SECRET",
		"ops/.ENV.prod":             "SECRET",
		"ops/tls.pem":               "SECRET",
		"a.tfstate.backup":          "SECRET",
		"credentials.csv":           "SECRET",
		"secrets/db.txt":            "SECRET",
		"secrets.prod.yaml":         "SECRET",
		"ops/notes.txt":             "-----BEGIN PRIVATE KEY-----\nSECRET",
		"ops/backup.asc":            "-----BEGIN PGP PRIVATE KEY BLOCK-----\nSECRET",
		"lib/inner/b.go":            "package inner",
		"lib/inner/deep/c.go":       "package deep",
		"lib/inner/.gitignore":      "local.txt",
		"lib/inner/local.txt":       "SECRET",
		"build/repo/d.go":           "SECRET",
		"module/e.go":               "package module",
		"ci.txt":                    "1%\r\x1b[32m100%\x1b[0m\nok\ncaf\xe9\n",
		"logo.png":                  "SECRET\x00",
		"big.txt":                   strings.Repeat("한 줄\n", 5000) + "last",
		"src/a.go":                  "package a\nfunc Find() {}\n",
		"문서/\u1112\u1161\u11ab글.md": "\ufeff첫 줄\r\nfind me\r\n",
		"wide.txt":                  "\xff\xfeh\x00i\x00",
	} {
		path := filepath.Join(dir, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
	}
	errs = append(errs,
		os.Symlink("../outside.txt", dir+"/out"),
		os.Symlink(".env", dir+"/in"),
		os.Symlink("..", dir+"/up"),
	)
	git := func(args ...string) {
		errs = append(errs, exec.Command("git", append([]string{"-C", dir}, args...)...).Run())
	}
	for _, nested := range []string{"lib/inner", "lib/inner/deep", "build/repo", "module"} {
		git("init", "-q", nested)
	}
	if repository {
		git("init", "-q")
		git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",module") // a submodule
	}
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	return testkit.Must(workspace.Open(dir))
}

func TestLookups(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	for _, repository := range []bool{true, false} {
		w := project(t, repository)
		for lookup, want := range map[[3]string]string{
			{"read", "./src/a.go"}:                    "package a",
			{"read", "문서/한글.md"}:                      "첫 줄\nfind me",
			{"read", "wide.txt"}:                      "hi",
			{"read", "big.txt"}:                       "(cut here",
			{"read", "big.txt:5001"}:                  "last",
			{"grep", "", "find"}:                      "src/a.go:2: func Find() {}\n문서/",
			{"grep", "src", "find"}:                   "src/a.go:2",
			{"grep", "", "secret"}:                    "(nothing)",
			{"grep", "", "("}:                         "no regular expression",
			{"grep", "..", "x"}:                       "leaves the workspace",
			{"glob", "", "**/*.go"}:                   "src/a.go",
			{"glob", "", "**/*.{log,pem,prod}"}:       "(nothing)",
			{"glob", "", "../*"}:                      "leaves the workspace",
			{"read", "../outside.txt"}:                "leaves the workspace",
			{"read", string(w) + "/../outside.txt"}:   "leaves the workspace",
			{"read", "out"}:                           "link",
			{"read", "in"}:                            "link",
			{"read", "up/outside.txt"}:                "link",
			{"read", "build/out.txt"}:                 "git ignores",
			{"read", "src/../.env"}:                   "credentials",
			{"read", "ops/.ENV.prod"}:                 "credentials",
			{"read", ".git/config"}:                   "credentials",
			{"read", "ops/notes.txt"}:                 "private key",
			{"read", "logo.png"}:                      "binary",
			{"read", "src"}:                           "folder",
			{"read", "ops/backup.asc"}:                "private key",
			{"read", "lib/inner/b.go"}:                "package inner",
			{"read", "lib/inner/deep/c.go"}:           "package deep",
			{"read", "module/e.go"}:                   "package module",
			{"read", "lib/inner/local.txt"}:           "git ignores",
			{"read", "build/repo/d.go"}:               "git ignores",
			{"read", "ci.txt"}:                        "100%\nok\ncaf\ufffd\n\n(Bytes in",
			{"glob", "", "**/?.go"}:                   "lib/inner/b.go\nlib/inner/deep/c.go\nmodule/e.go",
			{"grep", "", "absent"}:                    "Skipped 1, such as logo.png: the file is binary",
			{"grep", "ops", "absent"}:                 "Skipped 2: the file holds a private key",
			{"glob", "", strings.Repeat("{a,*}", 30)}: "simpler",
			{"read", "none"}:                          "no such file",
		} {
			request := events.Lookup{Tool: events.LookupTool(lookup[0]), Path: lookup[1], Pattern: lookup[2]}
			excerpt, err := w.Lookup(t.Context(), request)
			got := excerpt.Text
			if err != nil {
				got = fmt.Sprint(err)
			}
			if !strings.Contains(got, want) || strings.Contains(got, "SECRET") || len(got) > events.MaxExcerptBytes {
				t.Errorf("%q: got %.200q, want %q", lookup, got, want)
			}
		}
	}
}

func TestOneReadDoesNotListTheTree(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	w := project(t, true)
	allocations := func() float64 {
		return testing.AllocsPerRun(1, func() {
			testkit.Must(w.Lookup(t.Context(), events.Lookup{Tool: events.ToolRead, Path: "src/a.go"}))
		})
	}
	small := allocations()
	for i := range 1000 {
		if err := os.WriteFile(fmt.Sprintf("%s/src/%d.go", w, i), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if large := allocations(); large > small+500 {
		t.Errorf("%v allocations in a small tree, and %v in a large one", small, large)
	}
}
