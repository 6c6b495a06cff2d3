package contract

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/events"
)

// ticks lets a test write a backtick as an acute accent.
func ticks(s string) string { return strings.ReplaceAll(s, "´", "`") }

const (
	checkLine   = "  - Check: ´make test´\n"
	appliesLine = "  - Applies to: ´src/app´, ´Makefile´\n"
	everyLine   = "# Prices\n\n## Clauses\n\n" +
		"- **D1** (boundary, lasting): The API stays\n" +
		"  - Protected paths: ´api/**´, ´go.mod´\n" + checkLine + appliesLine +
		"  - Superseded 2026-01-02: ~~The API may grow~~ — clients broke\n" +
		"- **D2** (this task): Entries expire\n" +
		"- ~~**D3**: Use Redis~~\n" +
		"  - Withdrawn 2026-01-03: too costly\n"
)

var everyClause = []events.Clause{
	{
		ID: "D1", Text: "The API stays", Boundary: true, Span: events.Lasting, Check: "make test",
		Paths: []string{"api/**", "go.mod"}, AppliesTo: []string{"src/app", "Makefile"},
		Earlier: []events.Superseded{{Date: "2026-01-02", Text: "The API may grow", Why: "clients broke"}},
	},
	{ID: "D2", Text: "Entries expire", Span: events.ThisTask},
}

func parseEdited(pairs []string) (Record, error) {
	return Parse(ticks(strings.NewReplacer(pairs...).Replace(everyLine)))
}

func TestEditsOfFormKeepTheDetails(t *testing.T) {
	for name, pairs := range map[string][]string{
		"as written":         {},
		"nested paths":       {appliesLine, "  - Applies to:\n    - src/app\n    - Makefile\n"},
		"paths beside":       {appliesLine, "  - Applies to:\n  - ´src/app´\n  - Makefile\n"},
		"fenced paths":       {appliesLine, "  - Applies to:\n    ´´´\n    src/app\n    Makefile\n    ´´´\n"},
		"linked paths":       {"´go.mod´", "[go.mod](../../go.mod)", "´api/**´", "api/**"},
		"link after code":    {"´go.mod´", "[´go.mod´](../../go.mod)"},
		"fenced check":       {checkLine, "  - Check:\n    ´´´sh\n    $ make test\n    ´´´\n"},
		"fence beside":       {checkLine, "  - Check:\n  ´´´\n  make test\n  ´´´\n"},
		"check in paragraph": {checkLine, "\n  Check:\n\n  ´´´\n  make test\n  ´´´\n\n"},
		"nested check":       {checkLine, "  - Checks:\n    - ´make test´\n"},
		"wrapped":            {"make test", "make\n    test", "´, ´", "´,\n    ´", "clients ", "clients\n    "},
		"no bullets":         {"  - ", "  ", "´, ´", "´,\n  ´", "clients ", "clients\n  "},
		"one bullet":         {"  - Check", "    Check", "  - Applies", "    Applies"},
		"not indented":       {"  - ", "- "},
		"nested deeper":      {"  - Applies", "    - Applies"},
		"bold labels":        {"Check:", "**Check:**", "Applies to", "**Applies to**", "Superseded", "**Superseded**"},
		"bold dates":         {"Superseded 2026-01-02:", "**Superseded 2026-01-02:**"},
		"italic labels":      {"Check:", "*Check:*", "Applies to:", "_Applies to:_"},
		"letter case":        {"Check", "CHECK", "Applies to", "applies To", "lasting", "Lasting"},
		"other labels":       {"Applies to", "Apply to paths", "Check", "Check command"},
		"no colons":          {"Applies to:", "Applies to", "Check:", "Check -"},
		"hyphen":             {"—", "-"},
		"marks with and":     {"boundary, lasting", "lasting and boundary"},
		"bold marks":         {"(this task)", "(**this task**)", "(boundary, lasting)", "[boundary] [lasting]"},
		"struck id":          {"~~**D3**: Use Redis~~", "~~**D3**~~: Use Redis"},
		"struck with remark": {"Redis~~", "Redis~~ (see the minutes)"},
		"struck text":        {"~~**D3**: Use Redis~~", "**D3**: ~~Use Redis~~ (withdrawn)"},
		"no paths":           {"expire\n", "expire\n  - Protected paths: none\n"},
		"colours":            {"- **D1**", "- \x1b[32m**D1**", "stays", "stays\x1b[0m"},
		"decomposed":         {"lasting", norm.NFD.String("계속 적용"), "Check", norm.NFD.String("검사")},
		"Korean": {
			"Clauses", "조항", "boundary, lasting", "경계, 계속 적용", "this task", "이번 작업", "Check", "검사",
			"Protected paths", "보호 경로", "Applies to", "적용 대상", "Superseded", "대체됨", "Withdrawn", "철회됨",
		},
	} {
		got, err := parseEdited(pairs)
		if err != nil || !reflect.DeepEqual(got.Clauses, everyClause) || len(got.Gone) != 1 || got.Gone[0].ID != "D3" {
			t.Errorf("%s: got %+v, gone %+v, %v", name, got.Clauses, got.Gone, err)
		}
	}
}

func TestUnclearDetailsAreRefused(t *testing.T) {
	for cause, pairs := range map[string][]string{
		"is no mark":             {"boundary, lasting", "boundary, lastng"},
		"keep one":               {"boundary, lasting", "this task, lasting"},
		"between the id":         {" (this task): Entries expire", ": Entries expire (this task)"},
		"a mark goes":            {" (this task):", ": (this task)"},
		"is not struck out":      {"~~**D3**: Use Redis~~", "**D3**: Use Redis"},
		"needs the old words":    {"~~The API may grow~~", "The API may grow"},
		"for every file":         {appliesLine, "  - Applies to: all files\n"},
		"names no path":          {appliesLine, "  - Applies to:\n"},
		"between backticks":      {"´make test´", "make test"},
		"a check must be one co": {checkLine, "  - Check:\n    ´´´\n    cd api\n    make test\n    ´´´\n"},
	} {
		if got, err := parseEdited(pairs); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %+v, %v", cause, got.Clauses, err)
		}
	}
}

func TestWordsThatLookLikeMarksAreReadBack(t *testing.T) {
	for _, words := range []string{"Keep it (lasting)", "(boundary) is a mark", "[경계] 유지 (이번 작업)."} {
		want := []events.Clause{{ID: "D1", Text: words}}
		got, err := Parse("# T\n\n## Clauses\n\n" + clauseList(want, "en"))
		if err != nil || !reflect.DeepEqual(got.Clauses, want) {
			t.Errorf("%q: got %+v, %v", words, got.Clauses, err)
		}
	}
}
