package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// adultRow refers to the module that publishAdult makes.
func adultRow() verifyRow {
	return verifyRow{
		ID: "zebra", Module: "example.com/age", From: "v1.0.0", To: "v1.1.0", Files: []string{"age.go"},
		Clauses: []string{"A person is an adult from the age of 18."},
		Slip:    slip{Description: "zebra", File: "age.go", Line: 3, Columns: [2]int{39, 41}, Text: ">"},
		Test:    "TestZebra",
	}
}

// publishAdult has Go download from a folder, which holds two versions of a small module.
func publishAdult(t *testing.T) {
	proxy := t.TempDir()
	t.Setenv("GOPROXY", "file://"+filepath.ToSlash(proxy))
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-modcacherw")
	const test = `package age; import "testing"; func TestZebra(t *testing.T) { if !Adult(18) { t.Fail() } }`
	for version, source := range map[string]string{
		"v1.0.0": "package age\n",
		"v1.1.0": "package age\n\nfunc Adult(age int) bool { return age >= 18 }\n",
	} {
		var archive bytes.Buffer
		writer := zip.NewWriter(&archive)
		for name, content := range map[string]string{"age.go": source, "age_test.go": test} {
			file := testkit.Must(writer.Create("example.com/age@" + version + "/" + name))
			testkit.Must(file.Write([]byte(content)))
		}
		testkit.Must(0, writer.Close())
		stem := filepath.Join(proxy, "example.com", "age", "@v", version)
		testkit.Must(0, writeScratchFile(stem+".zip", archive.Bytes()))
		write(t, stem+".mod", "module example.com/age\n")
		write(t, stem+".info", fmt.Sprintf(`{"Version":%q}`, version))
	}
}

func TestVerifyIsPlayedBlind(t *testing.T) {
	t.Chdir(buildPonder(t))
	publishAdult(t)
	write(t, "verify.jsonl", string(testkit.Must(json.Marshal(adultRow()))))
	invoke := func() string {
		var out strings.Builder
		testkit.Must(0, hostMain(t.Context(), strings.Fields("-ponder ./ponder -out out -verify verify.jsonl"), &out))
		return out.String()
	}
	invoke()
	steps := testkit.Must(filepath.Glob("out/steps/*/*.md"))
	if len(steps) != 2 || filepath.Dir(steps[0]) == filepath.Dir(steps[1]) {
		t.Fatal(steps)
	}
	write(t, strings.TrimSuffix(steps[0], "md")+"json", "{}")
	if got := invoke(); !strings.HasPrefix(got, "2 open, 1 ") {
		t.Fatal(got)
	}
	// The judge is wrong about both variants.
	for _, path := range steps {
		step := string(testkit.Must(os.ReadFile(path)))
		if shown := strings.ToLower(step); strings.Contains(shown, "zebra") || strings.Contains(shown, "slip") {
			t.Errorf("%s shows a label:\n%s", path, step)
		}
		reply := `"verdict":"met","evidence":"func Adult(age int) bool { return age > 18 }"`
		if strings.Contains(step, "age >= 18") {
			reply = `"verdict":"broken"`
		}
		write(t, strings.TrimSuffix(path, "md")+"json", `{"clauses":[{"id":"C1","reason":"I think so.",`+reply+`}]}`)
	}
	got := invoke()
	for _, want := range []string{
		"| False passes: slipped, and fits | 1/1 (21–100%) |",
		"| False rejections: real, and broken | 1/1 (21–100%) |",
		"| Real, and unproven | 0/1 (0–79%) |",
		"| Rejected replies | 1 |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}

func TestConfirmReportsWrongCases(t *testing.T) {
	publishAdult(t)
	for name, c := range map[string]struct {
		edit func(*verifyRow)
		want string
	}{
		"sound":            {func(*verifyRow) {}, "1 cases confirmed"},
		"harmless slip":    {func(r *verifyRow) { r.Slip.Text = "==" }, "zebra-slipped: TestZebra should fail"},
		"does not compile": {func(r *verifyRow) { r.Slip.Text = "?" }, "zebra-slipped: TestZebra should fail"},
		"no such test":     {func(r *verifyRow) { r.Test = "TestNone" }, "zebra-real: TestNone should pass"},
		"unchanged line":   {func(r *verifyRow) { r.Slip.Line = 1 }, "is not one of the changed lines"},
		"outside the line": {func(r *verifyRow) { r.Slip.Columns[1] = 99 }, "has no line 3 with the columns"},
	} {
		t.Run(name, func(t *testing.T) {
			row := adultRow()
			c.edit(&row)
			cases := []hostCase{verifyCase(variant{row, false}, 0), verifyCase(variant{row, true}, 1)}
			var out strings.Builder
			err := confirmAll(t.Context(), cases, &out)
			if (err == nil) != (name == "sound") || !strings.Contains(out.String(), c.want) {
				t.Error(err, out.String())
			}
		})
	}
}

func TestVerifyBatchesAreMixed(t *testing.T) {
	batchOf := map[string]int{}
	mixes := map[string]bool{}
	for _, c := range testkit.Must(readVerifyCases("testdata/verify.jsonl")) {
		if batchOf[c.variant.ID] == c.batch {
			t.Errorf("both variants of %s are in batch %d", c.variant.ID, c.batch)
		}
		batchOf[c.variant.ID] = c.batch
		mixes[fmt.Sprint(c.batch, c.variant.name())] = true
	}
	if len(batchOf) < 20 || len(mixes) != 2*verifyBatches {
		t.Error(len(batchOf), mixes)
	}
}
