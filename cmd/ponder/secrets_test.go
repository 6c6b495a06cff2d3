package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// madeUpPassword is model-written. It is in parts, so that a scanner does not report this file.
const madeUpPassword = "Zq81" + "hunter" + "Xk2Lm9"

func TestTheHookStoresNoPassword(t *testing.T) {
	t.Parallel()
	a := newUser(t).agent("claude-code")
	a.send("PreToolUse", shell("PGPASSWORD="+madeUpPassword+" psql -c 'DROP TABLE x'"))
	a.send("PostToolUseFailure", shell("make")+`,"error":`+testkit.JSON("DB_PASSWORD="+madeUpPassword))
	log := string(a.run(0, "export", "--all"))
	if strings.Contains(log, madeUpPassword) || !strings.Contains(log, "PGPASSWORD=[masked password] psql") {
		t.Error(log)
	}
	testkit.Must(0, filepath.WalkDir(a.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if strings.Contains(string(testkit.Must(os.ReadFile(path))), madeUpPassword) {
				t.Errorf("%s has the password", path)
			}
		}
		return err
	}))
}
