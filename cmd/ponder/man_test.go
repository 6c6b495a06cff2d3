package main

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra/doc"

	"github.com/ponder/ponder/internal/dev/testkit"
)

var manPages = flag.String("man-pages", "", "the `folder` in which TestEveryCommandHasAManPage leaves the pages")

// A release takes its man pages from this test.
func TestEveryCommandHasAManPage(t *testing.T) {
	folder := cmp.Or(*manPages, t.TempDir())
	root := new(app).root()
	root.DisableAutoGenTag = true
	// The real default is a folder of whoever builds the release.
	dataDir := root.PersistentFlags().Lookup("data-dir")
	ownFolder := dataDir.DefValue
	dataDir.DefValue = "$XDG_DATA_HOME/ponder"
	header := &doc.GenManHeader{Section: "1", Source: "Ponder", Manual: "Ponder manual"}
	testkit.Must(0, doc.GenManTree(root, header, folder))

	for _, command := range root.Commands() {
		if command.Name() == "help" {
			continue
		}
		page := string(testkit.Must(os.ReadFile(filepath.Join(folder, "ponder-"+command.Name()+".1"))))
		if !strings.Contains(page, "ponder "+command.Name()) || strings.Contains(page, ownFolder) {
			t.Errorf("the page of %s is\n%s", command.Name(), page)
		}
	}
}
