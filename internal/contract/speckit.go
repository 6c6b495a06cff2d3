package contract

import (
	"slices"
	"strings"

	"github.com/ponder/ponder/internal/lazy"
)

const (
	// idStart and idEnd are around an id at the start of an entry. Bold or a separator tells a label from a mention.
	// The one group of idEnd is a remark in brackets.
	idStart = `^\|?\s*[*_~` + "`" + `\[]*`
	idEnd   = `[\]` + "`" + `]?(?:[*_~]*\s*(\([^)]*\)|\[[^\]]*\])?[*_~]*\s*` +
		`(?:[:：|](?:\*\*|__)?|[.)—–-](?:\*\*)?(?:\s|$)|$)|\*\*|__)\s*`
)

var (
	// specLabel matches the label of an item with an id such as FR-008a or NFR-A1. The first group is the id.
	specLabel = lazy.Regexp(idStart +
		`((?i:N?FR)[-‑–_ ]?(?:[A-Za-z]+-?)?\d+(?:[.-]\d+)*[a-z]?|[A-Z]{1,5}-\d+[a-z]?)` + idEnd)
	// looseSpecLabel matches such an id with only a space after it, which may also be a mention.
	looseSpecLabel      = lazy.Regexp(idStart + `((?i:N?FR)-(?:[A-Za-z]+-?)?\d+(?:[.-]\d+)*[a-z]?)()\s+`)
	functionalID        = lazy.Regexp(`^(?i:N?FR)`)
	requirementsHeading = lazy.Regexp(`(?i)^\PL*(?:[\pL-]+ )?(?:requirements|요구 ?사항|\pL*要件)\s*(?:\(.*\))?\PL*$`)
	functionalHeading   = lazy.Regexp(`(?i)functional requirements|기능 ?요구`)
)

// specID returns the id that an entry begins with, and its other words. The id is "" if it is no requirement.
// Success criteria are none: they measure a product in use, and a change cannot show them.
func specID(e *entry) (id, rest string) {
	if e.isCode {
		return "", ""
	}
	match := specLabel().FindStringSubmatch(e.words)
	standsOut := e.level > 0 || strings.HasPrefix(e.words, "**")
	if match == nil && (standsOut || e.indent < 2 && e.isUnder(functionalHeading())) {
		match = looseSpecLabel().FindStringSubmatch(e.words)
	}
	if match == nil || strings.HasPrefix(match[1], "SC-") {
		return "", ""
	}
	if !functionalID().MatchString(match[1]) && !e.isUnder(requirementsHeading()) {
		return "", ""
	}
	rest = e.words[len(match[0]):]
	if strings.Count(match[0], "**") == 1 { // The bold goes on over a title.
		rest = strings.Replace(rest, "**", "", 1)
	}
	if strings.HasPrefix(e.words, "|") {
		rest = strings.TrimRight(rest, "| ")
	}
	id = functionalID().ReplaceAllStringFunc(match[1], strings.ToUpper)
	return strings.NewReplacer(" ", "-", "‑", "-", "–", "-").Replace(id), strings.TrimSpace(match[2] + " " + rest)
}

func hasSpecID(e *entry) bool {
	id, _ := specID(e)
	return id != ""
}

// readSpecKit reads the FR and NFR items, and those with other ids that stand among them.
func readSpecKit(entries []*entry) (found []requirement, err error) {
	defined := map[string]bool{}
	isSpec := false
	for _, e := range entries {
		if id, _ := specID(e); id != "" && !e.isRead {
			defined[id] = defined[id] || e.isUnder(requirementsHeading())
			isSpec = isSpec || functionalID().MatchString(id)
		}
	}
	if !isSpec {
		return nil, nil
	}
	lists := map[*entry]bool{} // The headings that have requirements directly under them.
	for i, e := range entries {
		id, rest := specID(e)
		// Outside the requirements, an id that they define only refers to one of them.
		if id == "" || e.isRead || defined[id] && !e.isUnder(requirementsHeading()) {
			continue
		}
		found = append(found, newRequirement(id, rest, extent(entries[i:], hasSpecID)))
		lists[e.parent] = true
	}
	for i, e := range entries {
		if e.isRead || e.isCode || e.level > 0 || isStruck(e.words) || e.isUnder(criteriaHeading()) {
			continue
		}
		isGroup := e.isItem && slices.ContainsFunc(extent(entries[i:], func(*entry) bool { return false }), hasSpecID)
		isDemand := binding().MatchString(e.words) && !strings.HasSuffix(e.plain(), ":")
		isStray := lists[e.parent] && (e.isItem || isDemand) || isDemand && e.isUnder(functionalHeading())
		if isStray && !isGroup {
			return nil, invalid("line %d, %.40q, stands among the requirements and has no id; "+
				"begin it with one such as **FR-001**:, or move it", e.line, e.words)
		}
	}
	return found, nil
}
