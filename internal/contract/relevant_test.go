package contract

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ponder/ponder/events"
)

func recordOf(path, status string, texts ...string) Record {
	record := Record{Path: path, Status: status}
	for i, text := range texts {
		record.Clauses = append(record.Clauses, events.Clause{ID: "D" + string(rune('1'+i)), Text: text})
	}
	return record
}

func relevant(records []Record, request string) []events.RecordedClause {
	return Shelf{Records: records, refs: shortNames(records)}.Relevant(request)
}

func TestEveryLastingClauseIsShownWhileTheyFit(t *testing.T) {
	record := recordOf("0001-a.md", "", "No new dependencies", "Rename the flag")
	record.Clauses[1].Span = events.ThisTask
	if got := relevant([]Record{record}, "Add regex to install_requires"); len(got) != 1 || got[0].Ref != "0001/D1" {
		t.Errorf("got %+v", got)
	}
}

func TestTooManyClausesAreChosenByTheirWords(t *testing.T) {
	records := []Record{
		recordOf("d/0001-a.md", "accepted", "Add a cache, and make it small", "Cached prices expire", "Retry twice"),
		recordOf("d/0002-b.md", "superseded by 0003", "Prices are never cached"),
		recordOf("d/0003-c.md", "rejected", "Drop the cache"),
		recordOf("d/0004-d.md", "", "캐시는 메모리에 추가한다", "재시도 횟수는 3번", "키는 API에서 받는다"),
		recordOf("d/0005-e.md", "", slices.Repeat([]string{strings.Repeat("filler ", 80)}, 6)...),
	}
	for request, want := range map[string][]string{
		"Stop caching the price":        {"0001/D2", "0001/D1"},
		"Log all retries":               {"0001/D3"},
		"Add a flag, and make it do so": nil,
		"캐시를 비워줘":                       {"0004/D1"},
		"재시도를 없애줘":                      {"0004/D2"},
		"키를 교체":                         {"0004/D3"},
		"버튼을 추가해줘":                      nil,
		"":                              nil,
	} {
		var got []string
		for _, clause := range relevant(records, request) {
			got = append(got, clause.Ref)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", request, got, want)
		}
	}
}

func TestRelevantKeepsToItsBudget(t *testing.T) {
	long := strings.Repeat("cache ", 500)
	length := 0
	for _, clause := range relevant([]Record{recordOf("0001-a.md", "", long, long, long, long, long, long)}, "cache") {
		length += len([]rune(clause.Text))
	}
	if length == 0 || length > 3000 {
		t.Errorf("got %d characters", length)
	}
}

func TestAProjectReadsOnlyRecordsInsideTheRoot(t *testing.T) {
	outside := t.TempDir()
	root := t.TempDir()
	for _, err := range []error{
		os.Mkdir(filepath.Join(root, "d"), 0o755),
		os.WriteFile(filepath.Join(root, "d/0001-a.md"), []byte(sample), 0o644),
		os.WriteFile(filepath.Join(root, "d/README.md"), []byte("# Decisions"), 0o644),
		os.WriteFile(filepath.Join(root, "d/0002-big.md"), []byte(sample+strings.Repeat("a", maxFileBytes)), 0o644),
		os.WriteFile(filepath.Join(outside, "0003-c.md"), []byte(sample), 0o644),
		os.Symlink(filepath.Join(outside, "0003-c.md"), filepath.Join(root, "d/0003-c.md")),
		os.Symlink(outside, filepath.Join(root, "link")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if got := (Project{Root: root, Folder: "./d/"}).Shelf().Records; len(got) != 1 || got[0].Path != "d/0001-a.md" {
		t.Errorf("got %+v", got)
	}
	for _, folder := range []string{"link", "missing", outside, "../" + filepath.Base(outside)} {
		if got := (Project{Root: root, Folder: folder}).Shelf().Records; got != nil {
			t.Errorf("%s: got %+v", folder, got)
		}
	}
}

func TestTwoRecordsWithOneNumberHaveDistinctReferences(t *testing.T) {
	clauses := []events.Clause{{ID: "D1", Text: "Retry twice"}}
	var refs []string
	for _, clause := range relevant([]Record{
		{Path: "d/0003-a.md", Clauses: clauses}, {Path: "d/0004-a.md", Clauses: clauses},
		{Path: "d/0004-b.md", Clauses: clauses}, {Path: "d/sub/0004-b.md", Clauses: clauses},
	}, "retry") {
		refs = append(refs, clause.Ref)
	}
	if got := strings.Join(refs, " "); got != "d/sub/0004-b/D1 d/0004-b/D1 0004-a/D1 0003/D1" {
		t.Error(got)
	}
}
