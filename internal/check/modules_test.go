package check

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// TestEditsInRealModules measures false alarms on the versions in testdata/modules.txt, which it downloads.
func TestEditsInRealModules(t *testing.T) {
	if os.Getenv("PONDER_TEST_MODULES") == "" {
		t.Skip("set PONDER_TEST_MODULES=1 to download the modules")
	}
	tried, raised := map[string]int{}, map[string]int{}
	measure := func(kind, where, root, change string) {
		edits := TestEdits([]string{change}, []string{"go test ./..."}, root)
		tried[kind]++
		raised[kind] += min(len(edits), 1)
		for _, edit := range edits {
			t.Logf("%s: %s %s:%d %s %q", kind, where, edit.Path, edit.Line, edit.Kind, edit.Text)
		}
	}
	for line := range strings.Lines(string(testkit.Must(os.ReadFile("testdata/modules.txt")))) {
		module, versions, _ := strings.Cut(line, " ")
		repo := testkit.Repo{T: t, Dir: t.TempDir()}
		git := func(args ...string) string {
			return string(testkit.Must(exec.Command("git", append([]string{"-C", repo.Dir}, args...)...).Output()))
		}
		git("init", "-q")
		var before, source string
		for _, version := range strings.Fields(versions) {
			download := exec.Command("go", "-C", repo.Dir, "mod", "download", "-json", module+"@"+version)
			source = gjson.GetBytes(testkit.Must(download.Output()), "Dir").Str
			git("--work-tree", source, "add", "-Af")
			if before != "" {
				change := git("diff", "--cached", "-M", before)
				measure("pair", module+"@"+version, source, change)
				for file := range strings.SplitSeq(change, "\ndiff --git ") {
					header, hunks, _ := strings.Cut(file, "\n@@")
					if strings.HasSuffix(header, "_test.go") && !strings.Contains(hunks, "\n-") {
						measure("added", module+"@"+version, source, "diff --git "+file)
					}
				}
			}
			before = strings.TrimSpace(git("write-tree"))
		}
		git("checkout-index", "-a")
		for _, file := range strings.Fields(git("ls-files", "*_test.go")) {
			for kind, files := range rearranged(file, string(testkit.Must(os.ReadFile(filepath.Join(source, file))))) {
				repo.Write(files...)
				git("add", "-Nf", files[2])
				measure(kind, module, repo.Dir, git("diff", "-M", before, "--", file, files[2]))
				git("rm", "-qf", files[2])
			}
		}
	}
	// One file that only gains lines is rightly raised: rapid v1.2.0 puts its old examples under a build constraint.
	for kind, allowed := range map[string]int{"pair": tried["pair"], "added": 1, "moved": 0, "split": 0, "swapped": 0} {
		t.Logf("total %s: %d of %d raise something", kind, raised[kind], tried[kind])
		if tried[kind] < 30 || raised[kind] > allowed {
			t.Errorf("%s needs 30 cases, of which at most %d may raise something", kind, allowed)
		}
	}
}

// rearranged returns three ways to move the tests of a file. Each has two paths, with the new text after each.
func rearranged(file, text string) map[string][]string {
	starts := regexp.MustCompile(`(?m)^(//.*\n)*func (Test|Example|Fuzz)`).FindAllStringIndex(text, -1)
	if len(starts) < 2 {
		return nil
	}
	first, middle := starts[0][0], starts[len(starts)/2][0]
	imports := text[:regexp.MustCompile(`(?m)^(func|type|var|const) `).FindStringIndex(text)[0]]
	other := strings.TrimSuffix(file, "_test.go") + "_more_test.go"
	return map[string][]string{
		"moved":   {file, text[:first], other, imports + text[first:]},
		"split":   {file, text[:middle], other, imports + text[middle:]},
		"swapped": {file, text[:first] + text[middle:] + "\n" + text[first:middle], other, ""},
	}
}
