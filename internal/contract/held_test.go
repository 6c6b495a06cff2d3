package contract_test

import (
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/dev/testkit"
)

const recordPath = "docs/decisions/0001-a.md"

// heldTo commits some files, writes some edits, and returns the ids of the clauses that the edits are held to.
func heldTo(t *testing.T, files, edits []string) string {
	t.Helper()
	repo := testkit.NewRepo(t, t.TempDir(), files...)
	repo.Write(edits...)
	project := contract.OpenProject(t.Context(), repo.Dir, "")
	defer project.Close()
	c, err := project.InForce(t.Context(), contract.Source{})
	if err != nil {
		t.Fatal(err)
	}
	survey, err := c.Survey(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, clause := range c.Held(t.Context(), survey.Change, survey).Clauses {
		ids = append(ids, clause.ID)
	}
	return strings.Join(ids, " ")
}

func TestAChangeCannotEscapeACheckBySayingWhereItApplies(t *testing.T) {
	const record = "# A\n\n## Clauses\n\n- **D1**: Sums are exact.\n  - Check: `go test ./...`\n"
	const narrowed = record + "  - Applies to: `money/`\n"
	got := heldTo(t, []string{recordPath, record, "sum.go", "a"}, []string{recordPath, narrowed, "sum.go", "b"})
	if got != "0001/D1" {
		t.Errorf("the change that narrows the clause is held to %q", got)
	}
	if got = heldTo(t, []string{recordPath, narrowed, "sum.go", "a"}, []string{"sum.go", "b"}); got != "" {
		t.Errorf("a later change is held to %q", got)
	}
}

func TestALastingPathIsMeantFromTheFolderOfItsOwnRecord(t *testing.T) {
	for path, edited := range map[string]string{"src/api.ts": "web/src/api.ts", "../lib/api.ts": "lib/api.ts"} {
		record := "---\nfolder: web\n---\n# A\n\n## Clauses\n\n- **D1** (lasting): The API stays.\n" +
			"  - Protected paths: `" + path + "`\n"
		files := []string{recordPath, record, "src/api.ts", "a", edited, "a"}
		if got := heldTo(t, files, []string{edited, "b"}); got != "0001/D1" {
			t.Errorf("%s is protected, and an edit to %s is held to %q", path, edited, got)
		}
	}
}
