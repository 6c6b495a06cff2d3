package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/reference"
	"github.com/ponder/ponder/projections/sessions"
)

// Each testdata/format* folder is what a version of Ponder stored, with scripted or model-written
// replies. They are never rewritten: a new format gets a new folder.

// savedStore returns a user whose data directory is a copy of the one in a format folder.
func savedStore(t *testing.T, format string) user {
	u := newUser(t)
	testkit.Must(0, os.CopyFS(u.dir, os.DirFS(filepath.Join(format, "data"))))
	return u
}

func TestWhatWasStoredStillOpens(t *testing.T) {
	t.Parallel()
	for _, format := range testkit.Must(filepath.Glob("testdata/format*")) {
		export := testkit.Must(filepath.Abs(format + "/all.jsonl"))
		saved := savedStore(t, format)
		imported := newUser(t)
		imported.run(0, "import", export)
		imported.run(0, "audit", export)
		rebuilt := savedStore(t, format) // Its first use gives it a journal, from which all of it comes back.
		rebuilt.run(0, "sessions")
		testkit.Must(0, os.RemoveAll(filepath.Join(rebuilt.dir, "jetstream")))
		for _, u := range []user{saved, imported, rebuilt} {
			u.run(0, "audit", "--all")
			u.run(0, "rebuild")
			if !bytes.Equal(u.run(0, "export", "--all"), testkit.Must(os.ReadFile(export))) {
				t.Errorf("%s: the export differs", format)
			}
		}
		for _, entry := range decode[[]sessions.Entry](saved.run(0, "sessions", "--json")) {
			sameReport := bytes.Equal(saved.run(0, "show", entry.Session), imported.run(0, "replay", entry.Session))
			graph := []string{"graph", entry.Session, "--json"}
			sameGraph := bytes.Equal(saved.run(0, graph...), imported.run(0, graph...))
			if !sameReport || !sameGraph {
				t.Errorf("%s: session %s differs once imported", format, entry.Session)
			}
			if entry.Status == "waiting" { // and it can still be finished
				saved.withModel(testkit.Scoring(.9)).run(0, "resume", entry.Session, "--model", "openai/scripted")
			}
		}
	}
}

func TestTheFixturesHaveEveryTypeAndFitTheirSchemas(t *testing.T) {
	var stored []gjson.Result
	for _, export := range testkit.Must(filepath.Glob("testdata/format*/all.jsonl")) {
		for line := range bytes.Lines(testkit.Must(os.ReadFile(export))) {
			stored = append(stored, gjson.ParseBytes(line))
		}
	}
	for _, entry := range reference.Entries() {
		schema := testkit.Must(decode[*jsonschema.Schema](entry.Schema).Resolve(nil))
		found := entry.Stream != events.LogStream // only the log's events need a fixture
		for _, e := range stored {
			if e.Get("type").Str == entry.Type {
				found = true
				if err := schema.Validate(e.Get("data").Value()); err != nil {
					t.Errorf("%s: %v", entry.Type, err)
				}
			}
		}
		if !found || entry.Summary == "" {
			t.Errorf("%s has no fixture, or no summary", entry.Type)
		}
	}
}

func TestAFlippedBitFromBeforeTheJournalFailsTheAudit(t *testing.T) {
	t.Parallel()
	u := savedStore(t, "testdata/format1")
	damaged := gjson.Parse(strings.Split(string(testkit.Must(os.ReadFile("testdata/format1/session.jsonl"))), "\n")[6])
	block := testkit.Must(filepath.Glob(u.dir + "/jetstream/*/streams/PONDER_LOG/msgs/1.blk"))[0]
	data := testkit.Must(os.ReadFile(block))
	data[bytes.Index(data, []byte(damaged.Get("id").Str))] ^= 1
	testkit.Must(0, os.WriteFile(block, data, 0o600))
	for _, what := range []string{damaged.Get("subject").Str, "--all"} {
		if out := u.run(1, "audit", what, "--json"); gjson.GetBytes(out, `faults.#(sequence==7).session`).Str == "" {
			t.Errorf("audit %s: %s", what, out)
		}
	}
}

func TestTheReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	page := string(testkit.Must(os.ReadFile("../../docs/events.md")))
	head, _, _ := strings.Cut(page, "-->\n")
	for name, want := range map[string]string{
		"events.md":     head + "-->\n" + reference.Markdown(),
		"asyncapi.json": gjson.GetBytes(u.run(0, "schema", "--asyncapi"), `@pretty:{"width":160}`).Raw,
		"openapi.json":  u.serve().call("GET", "/openapi.json", "").Get(`@pretty:{"width":160}`).Raw,
	} {
		if *update {
			testkit.Must(0, os.WriteFile("../../docs/"+name, []byte(want), 0o644))
		} else if string(testkit.Must(os.ReadFile("../../docs/"+name))) != want {
			t.Errorf("docs/%s is out of date: run this test with -update", name)
		}
	}
}
