package contract

import (
	"errors"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
)

const (
	specKit  = "# Export\n\n**Status**: Draft\n\n## Requirements\n\n### Functional Requirements\n\n- **FR-001**: One\n"
	openSpec = "# Export\n\n## ADDED Requirements\n\n### Requirement: CSV Export\nIt SHALL export.\n"
	kiro     = "# Export\n\n### Requirement 1: CSV\n\n**User Story:** Mine\n\n#### Acceptance Criteria\n\n1. One\n"
	kiroNext = kiro + "\n### Requirement 2\n\n#### Acceptance Criteria\n\n"
	issue    = "# Export\n\n## Steps\n- [ ] Write it\n\n## Acceptance Criteria\n- [ ] One\n"
)

// foreignFiles has the clauses of some files, by their format.
var foreignFiles = map[string]map[string]string{
	"spec-kit": {
		specKit + "- **FR-008a:** Two\n  lines\n  - part\n":      "FR-001 One|FR-008a Two lines\n- part",
		specKit + "- NFR-A1 — Two\n":                             "FR-001 One|NFR-A1 Two",
		specKit + "\n## Success Criteria\n- **SC-001**: Fast\n":  "FR-001 One",
		specKit + "\n´´´\n## Changes\n- **FR-002**: Two\n´´´\n":  "FR-001 One\n## Changes\n- **FR-002**: Two",
		specKit + "<!--\n- FR-2: Two\n-->\n- ~~FR-3~~: Three\n":  "FR-001 One",
		specKit + "- Storage\n  - **FR-002** (P1): Two\n":        "FR-001 One|FR-002 (P1) Two",
		specKit + "- **SEC-1**: Two\n":                           "FR-001 One|SEC-1 Two",
		specKit + "- FR-002 Two\n\n#### FR-003: Three\n\nMore\n": "FR-001 One|FR-002 Two|FR-003 Three\nMore",
		specKit + "\n| FR-002 | Two |\n":                         "FR-001 One|FR-002 Two",
		specKit + "\n## Coverage\n- FR-001: tested\n":            "FR-001 One",
		specKit + "- **FR-002**: Flag ´[NEEDS CLARIFICATION]´\n": "FR-001 One|FR-002 Flag ´[NEEDS CLARIFICATION]´",
		specKit + "\n## Acceptance Criteria\n- Two\n":            "FR-001 One|AC1 Two",
	},
	"openspec": {
		openSpec + "#### Scenario: Empty\n- WHEN none\n\n## Why\n- Tax\n": "csv-export CSV Export\nIt SHALL export.\n" +
			"Scenario: Empty\n- WHEN none",
		"## REMOVED Requirements\n### Requirement: Old\nIt SHALL.\n" +
			"## MODIFIED Requirements\n### Requirement: A/b: \"c\"\nX": "a-b-c A/b: \"c\"\nX",
		"### Requirement: 파일 내보내기\nX\n### Scenario: Y\n### Requirement: Request\nZ": "파일-내보내기 파일 내보내기\nX\n" +
			"Scenario: Y|request-requirement Request\nZ",
	},
	"kiro": {
		kiroNext + "1. Two\n3. Three\n":                                "1.1 One|2.1 Two|2.3 Three",
		kiroNext + "1. Two\n1. Three\n   - part\n":                     "1.1 One|2.1 Two|2.2 Three\n- part",
		kiroNext + "2.1. Two\n2.2. Three\n\n2.3 Four\n":                "1.1 One|2.1 Two|2.2 Three|2.3 Four",
		kiroNext + "1. 2.5 GB fit\n":                                   "1.1 One|2.1 2.5 GB fit",
		kiro + "\n## Acceptance Criteria Summary\n1. All of it\n":      "1.1 One",
		"### 要件１: 出力\n#### 受け入れ基準\n1. 一\n":                             "1.1 一",
		"### 요구사항 2: 출력\n#### 수용 기준\n1. 하나\n":                          "2.1 하나",
		"### Requirement 1\n#### Kriterier\n1. It SHALL run\n":         "1.1 It SHALL run",
		"### Requirement 1\n**Acceptance Criteria:**\n- One\n- Two\n ": "1.1 One|1.2 Two",
	},
	"acceptance-criteria": {
		issue + "- [x] Two\n  - [ ] part\n\nCloses #3\n\n## Notes\n- No\n":      "AC1 One|AC2 Two\n- part",
		issue + "- [ ] ~~Two~~\n- [ ] ~~Old~~ New\n":                            "AC1 One|AC3 ~~Old~~ New",
		issue + "- **AC-1**: Two\n- 1.5 GB at most\n":                           "AC2 One|AC-1 Two|AC3 1.5 GB at most",
		issue + "### Web\n- Two\n### Out of scope\n- No\n":                      "AC1 One|AC2 Two",
		issue + "\nIt has:\n- Two\n\nThree\n":                                   "AC1 One|AC2 It has: Two|AC3 Three",
		"Do it.\n**Acceptance criteria:**\n1. One\n\n**Tasks**\n- [ ] Write it": "AC1 One",
		"Acceptance criteria:\n- One\n\nTasks:\n- Write it":                     "AC1 One",
		"Acceptance criteria:\n- One\n**Tasks**\n- Write it":                    "AC1 One",
		"Acceptance criteria\n---\nOne\n\nTwo":                                  "AC1 One|AC2 Two",
		"## ✅ 완료 조건\n- [ ] 하나\n":                                                "AC1 하나",
	},
}

func TestParseReadsOtherFormats(t *testing.T) {
	for format, files := range foreignFiles {
		for file, want := range files {
			for _, text := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", " \r\n")} {
				record, err := Parse(ticks(text))
				var got []string
				for _, clause := range record.Clauses {
					if clause.Span == events.ThisTask {
						got = append(got, clause.ID+" "+clause.Text)
					}
				}
				isRight := err == nil && strings.Join(got, "|") == ticks(want)
				if !isRight || record.Format != format || record.IsUndecided() {
					t.Errorf("%q: got %q in %q, %v", text, got, record.Format, err)
				}
			}
		}
	}
}

func TestFaultsInOtherFormatsAreNamed(t *testing.T) {
	for file, cause := range map[string]string{
		specKit + "- **FR-002**: Keep for [NEEDS CLARIFICATION: how long?]": "line 10: FR-002 still says [NEEDS",
		specKit + "- **fr-001**: Two":                                       "lines 9 and 10 both have the id FR-001",
		specKit + "- **FR-002**:":                                           "FR-002 has no text",
		specKit + "- It is fast":                                            "has no id",
		specKit + "\n´´´\n- **FR-002**: Two\n":                              "line 11 opens a code fence",
		specKit + "\n<!--\n- **FR-002**: Two\n":                             "line 11 opens a code fence or a comment",
		openSpec + "### Requirement: csv export\nAgain":                     "both have the id csv-export",
		openSpec + "### Requirement: Empty":                                 "needs both a name and some text",
		openSpec + "### PDF Export\nIt SHALL print.":                        "belongs to no requirement",
		strings.Replace(openSpec, "ADDED", "REMOVED", 1):                    "removed or struck out",
		kiro + "\n### Requirement 2\nA story":                               "has no criteria",
		kiro + "2. Two\n2. Three":                                           "both have the id 1.2",
		kiro + "- Two":                                                      "has no number",
	} {
		_, err := Parse(ticks(file))
		if !errors.Is(err, actors.ErrInvalid) || errors.Is(err, ErrProse) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: want %q, got %v", file, cause, err)
		}
	}
}

func TestLongNamesGiveShortDistinctIDs(t *testing.T) {
	name := strings.Repeat("word ", 40)
	if a, b := idFromName(name+"a"), idFromName(name+"b"); a == b || len(a) > maxNameRunes+7 {
		t.Errorf("got %s and %s", a, b)
	}
}

func TestProseKeepsItsTitleAndStatus(t *testing.T) {
	const decision = "\n\n## Decision\n\nWe use queues.\n"
	for file, want := range map[string]string{
		"# T\n\n## Status\n\nAccepted" + decision + "## Acceptance Criteria\n- One": "holds",
		"# T\n\n## Status\n\nSuperseded by [9](9.md)" + decision:                    "withdrawn",
		"# T\n\n## Status\n\nAccepted\n\nSuperseded by 9" + decision:                "withdrawn",
		"# T\n\n## Status\n\n~~Accepted~~ Superseded" + decision:                    "withdrawn",
		"# T\n\n## Status: Superseded" + decision:                                   "withdrawn",
		"# T\n\n| Status | Rejected |\n|---|---|" + decision:                        "withdrawn",
		"# T\n\n## Status\n\nAccepted\n\nSupersedes 2" + decision:                   "holds",
		"# T\n\n## Status\n\nPartly superseded" + decision:                          "holds",
		"# T\n\n## Status\n\nSuperseded in part by 9" + decision:                    "holds",
		"# T\n\n## 상태\n\n일부 대체됨" + decision:                                         "holds",
		"---\nstatus: on hold\n---\n# T" + decision:                                 "undecided",
		"# T\n\n´´´\nstatus: on hold\n´´´" + decision:                               "holds",
		"# T\n\n## Status\n\n´´´\nrejected\n´´´" + decision:                         "holds",
		"# T\n\n## Steps\n\n1. Meet FR-001.\n- FR-002 comes later.":                 "holds",
		"# T\n\n### Acceptance Criteria\n\n_No response_":                           "holds",
	} {
		record, err := Parse(ticks(file))
		got := "holds"
		if record.Withdrawn() {
			got = "withdrawn"
		} else if record.IsUndecided() {
			got = "undecided"
		}
		if !errors.Is(err, ErrProse) || record.Title != "T" || got != want {
			t.Errorf("%q: got %s, %+v, %v", file, got, record, err)
		}
	}
}
