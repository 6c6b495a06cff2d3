package secret_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/secret"
)

// TestRealCode measures how many lines of real code are masked, and prints each of them, so that they can be labelled.
// PONDER_TEST_CORPUS lists the folders to read, separated by white space. The figures are in docs/evaluation.md.
func TestRealCode(t *testing.T) {
	folders := strings.Fields(os.Getenv("PONDER_TEST_CORPUS"))
	if len(folders) == 0 {
		t.Skip("PONDER_TEST_CORPUS is not set")
	}
	lines, changed := 0, 0
	measure := func(path string, entry fs.DirEntry, err error) error {
		isConfiguration := strings.Contains(" .json .yaml .yml .toml .conf ", " "+filepath.Ext(path)+" ")
		if err != nil || !entry.Type().IsRegular() || !actors.IsSource(path) && !isConfiguration {
			return err
		}
		text := string(testkit.Must(os.ReadFile(path)))
		before := strings.Split(text, "\n")
		after := strings.Split(maskAndCheck(t, text), "\n")
		lines += strings.Count(text, "\n")
		for i := range before {
			if before[i] != after[i] {
				changed++
				_, kinds := secret.Mask(before[i])
				t.Logf("%s:%d: %v %.160s", path, i+1, kinds, strings.TrimSpace(before[i]))
			}
		}
		return nil
	}
	for _, folder := range folders {
		testkit.Must(0, filepath.WalkDir(folder, measure))
	}
	t.Logf("%d of %d lines were masked", changed, lines)
}
