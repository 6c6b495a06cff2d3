package workspace_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/workspace"
)

func TestRepository(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	if got := workspace.Workspace("").Repository(t.Context()); got != nil {
		t.Errorf("the empty workspace is %+v", got)
	}
	root := t.TempDir()
	git := func(args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", root}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return strings.TrimSpace(string(out))
	}
	expect := func(dir string, want events.Repository) {
		t.Helper()
		if got := workspace.Workspace(dir).Repository(t.Context()); *got != want {
			t.Errorf("got %+v, want %+v", *got, want)
		}
	}
	expect(root, events.Repository{Root: root})
	git("init", "-q", "-b", "main")
	expect(root, events.Repository{Root: root, Branch: "main"})
	git("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-q", "--no-gpg-sign", "--allow-empty", "-m.")
	commit := git("rev-parse", "HEAD")
	inner := filepath.Join(root, "inner")
	if err := os.Mkdir(inner, 0o700); err != nil {
		t.Fatal(err)
	}
	for address, remote := range map[string]string{
		"https://me:SECRET@Example.com/team/shop.git/": "example.com/team/shop",
		"https://example.com/team/shop?token=SECRET":   "example.com/team/shop",
		"ssh://git@example.com:2222/team/shop.git":     "example.com/team/shop",
		"git@example.com:team/shop.git":                "example.com/team/shop",
		"https://me:12/SECRET@example.com/team/shop":   "",
		"file:///srv/shop.git":                         "",
		"../shop":                                      "",
	} {
		git("config", "remote.origin.url", address)
		expect(inner, events.Repository{Root: root, Remote: remote, Commit: commit, Branch: "main", Folder: "inner"})
	}
}
