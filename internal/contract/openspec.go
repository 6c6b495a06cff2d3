package contract

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/internal/lazy"
)

// maxNameRunes is how much of a requirement's name its id keeps.
const maxNameRunes = 48

var (
	requirementName = lazy.Regexp(`(?i)^[*_~]*(?:requirement|요구 ?사항|要件)[*_]*\s*[:：][*_]*\s*(.*?)[*_]*$`)
	scenarioName    = lazy.Regexp(`(?i)^(?:scenario|시나리오|シナリオ)\s*[:：]`)
	deltaHeading    = lazy.Regexp(`(?i)^\PL*(added|modified|removed|renamed)(?: requirements?\b.*|\PL*)$`)
	nameWords       = lazy.Regexp(`[\pL\pM\pN]+`)
)

// isRequirementName reports whether an entry begins a requirement of OpenSpec's, as a heading or as a line in bold.
func isRequirementName(e *entry) bool {
	isBold := !e.isItem && !e.isCode && strings.HasPrefix(e.words, "**") && strings.HasSuffix(e.words, "**")
	return (e.level > 0 || isBold) && requirementName().MatchString(norm.NFC.String(e.words))
}

// readOpenSpec reads each requirement, with its scenarios, as one clause.
func readOpenSpec(entries []*entry) (found []requirement, err error) {
	var delta *entry // The heading that says what becomes of the requirements below it.
	for i, e := range entries {
		switch {
		case e.level > 0 && deltaHeading().MatchString(e.plain()) && !e.isRead:
			delta = e
		case isRequirementName(e):
			name := requirementName().FindStringSubmatch(norm.NFC.String(e.words))[1]
			body := requirementBody(entries[i:])
			r := newRequirement(idFromName(decode(name)), name, body)
			r.isOut = r.isOut || delta != nil && strings.Contains(strings.ToLower(delta.words), "removed")
			if !r.isOut && (r.id == "" || len(body) == 1 && !binding().MatchString(name)) {
				return nil, invalid("line %d: the requirement %.40q needs both a name and some text under it",
					e.line, name)
			}
			found = append(found, r)
		case delta != nil && e.level > 0 && e.level <= delta.level && !e.isRead:
			delta = nil
		}
	}
	stray := slices.IndexFunc(entries, func(e *entry) bool {
		if len(found) == 0 || e.isRead || e.isCode || e.isUnder(removedHeading()) || hasSpecID(e) {
			return false
		}
		isScenario := e.level > 0 && scenarioName().MatchString(e.plain())
		return isScenario || binding().MatchString(e.words) && e.isUnder(requirementsHeading())
	})
	if stray >= 0 {
		return nil, invalid("line %d, %.40q, belongs to no requirement; put it under a heading “### Requirement: Name”",
			entries[stray].line, entries[stray].words)
	}
	return found, nil
}

var removedHeading = lazy.Regexp(`(?i)^\PL*(?:removed|renamed)\b`)

// requirementBody returns a requirement's entries. A scenario is one of them even if its heading is too high.
func requirementBody(entries []*entry) []*entry {
	level := entries[0].level
	if level == 0 {
		level = 3 // Bold stands for the usual heading.
	}
	end := slices.IndexFunc(entries[1:], func(e *entry) bool {
		return isRequirementName(e) || e.level > 0 && e.level <= level && !scenarioName().MatchString(e.plain())
	})
	if end < 0 {
		return entries
	}
	return entries[:end+1]
}

// idFromName returns an id of only letters, digits and hyphens. It depends on the name alone, so it stays the same
// when requirements are added or moved.
func idFromName(name string) string {
	id := strings.Join(nameWords().FindAllString(strings.ToLower(name), -1), "-")
	if runes := []rune(id); len(runes) > maxNameRunes {
		return fmt.Sprintf("%s-%.3x", strings.TrimRight(string(runes[:maxNameRunes]), "-"), sha256.Sum256([]byte(id)))
	}
	if ownID().MatchString(id) { // Ponder's own ids have meanings.
		return id + "-requirement"
	}
	return id
}
