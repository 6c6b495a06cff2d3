package contract_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/dev/testkit"
)

func TestTheStampChangesWithAnyRecord(t *testing.T) {
	repo := testkit.Repo{T: t, Dir: t.TempDir()}
	project := contract.Project{Root: repo.Dir}
	seen := map[string]bool{"": true}
	changed := func(what string) {
		t.Helper()
		stamp := project.Stamp()
		if seen[stamp] || stamp != project.Stamp() {
			t.Errorf("after %s the stamp is %q", what, stamp)
		}
		seen[stamp] = true
	}
	repo.Write(recordPath, "a", "linked.md", "a")
	changed("the first record")
	repo.Write(recordPath, "ab")
	changed("an edit")
	repo.Write("docs/adr/old/0002-b.md", "a")
	changed("a record in another folder")
	if err := os.Symlink("../../linked.md", filepath.Join(repo.Dir, "docs/adr/0003-c.md")); err != nil {
		t.Skip(err)
	}
	changed("a link")
	repo.Write("linked.md", "ab")
	changed("an edit behind the link")
}

func BenchmarkStamp(b *testing.B) {
	project := contract.Project{Root: b.TempDir(), Folder: "."}
	for i := range 1000 {
		if err := os.WriteFile(filepath.Join(project.Root, fmt.Sprintf("%04d-a.md", i)), nil, 0o600); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		project.Stamp()
	}
}
