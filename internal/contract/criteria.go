package contract

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/internal/lazy"
)

// This file reads acceptance criteria: Kiro's, which are numbered within each requirement, and an issue's or a plan's.

var (
	criteriaHeading = lazy.Regexp(`(?i)^\PL*(?:acceptance[ -]criteri(?:a|on)|(?:인수|수락|수용|승인|완료|합격) ?(?:기준|조건)|` +
		`(?:受け?入れ?|受諾|承認)(?:基準|条件)|验收标准|驗收標準|criterios de aceptación|critérios de aceit\pL+|` +
		`critères d.acceptation|akzeptanzkriterien|критерии при[её]мки)` +
		`(?:\s*[(（].*[)）]|\s+[/&—–-] .*|\s+(?:for|and) .*|\s+checklist|[:：].*)?\PL*$`)
	kiroHeading = lazy.Regexp(`(?i)^\PL*(?:requirement|要件|要求|需求|요구 ?사항|요건|requisito|exigence|anforderung|` +
		`требование)\s*#?(\d+(?:\.\d+)*[a-z]?)(?:$|[^\pL\d])`)
	// criterionLabel matches a criterion's own id: the first group is one such as AC-1, and the second one such as 1.2.
	criterionLabel = lazy.Regexp(`^[*_~\[]*(?:((?i:AC)[- ]?\d+(?:\.\d+)*[a-z]?)\b|(\d+(?:\.\d+)+[a-z]?))` +
		`[*_\]]*(?:\s*[:：]|[.)]|\s[—–-])?[*_]*(?:\s+|$)`)
	// aside matches the heading of a part that demands nothing.
	aside = lazy.Regexp(`(?i)^\PL*(?:out of scope|non-goals?|notes?|future(?: \pL+)?|참고|비고|범위 ?(?:밖|외))\PL*$`)
	// filler matches a paragraph that is no criterion: what a form leaves in an empty field, or a link to an issue.
	filler = lazy.Regexp(`(?i)^(?:no response|n/a|tbd|todo|none|없음)\.?$|` +
		`^(?:closes|fixes|resolves|related|refs?)\b.*#\d`)
	// leadIn matches a paragraph that says only that a list follows.
	leadIn = lazy.Regexp(`(?i)\b(?:following|below|these|criteria|(?:done|complete|accepted) (?:when|if))\b|다음|아래`)
)

// isCriteriaLabel reports whether acceptance criteria follow an entry, which is a heading or stands for one.
func isCriteriaLabel(e *entry) bool {
	isBareTitle := !e.isItem && !strings.ContainsAny(e.words, ":：.")
	return !e.isCode && (e.level > 0 || isBareTitle || isLabel(e)) && criteriaHeading().MatchString(e.plain())
}

// isLabel reports whether an entry has the look of a heading: all in bold, or with a colon at its end.
func isLabel(e *entry) bool {
	isBold := strings.HasPrefix(e.words, "**") && strings.HasSuffix(e.words, "**") && strings.Count(e.words, "**") == 2
	return isBold || strings.HasSuffix(e.plain(), ":") || strings.HasSuffix(e.plain(), "：")
}

// isGroupLabel reports whether an entry only names or introduces the items below it.
func isGroupLabel(e *entry) bool {
	return !e.isItem && !e.isCode && !criterionLabel().MatchString(e.words) && (e.level > 0 || isLabel(e))
}

// criteriaSection returns the entries under the label that some entries begin with. Under a label that is no heading,
// they end at the next label, unless they are in groups with labels from the start.
func criteriaSection(entries []*entry) []*entry {
	label := entries[0]
	if label.level > 0 || label.isItem {
		return extent(entries, isCriteriaLabel)[1:]
	}
	rest := entries[1:]
	for i, e := range rest {
		if e.level > 0 || isCriteriaLabel(e) || isGroupLabel(e) && e.indent <= label.indent && !isGroupLabel(rest[0]) {
			return rest[:i]
		}
	}
	return rest
}

// A criterion is a requirement whose id may still be missing.
type criterion struct {
	requirement
	first *entry
}

// criteriaIn returns the criteria of a section. What is nested under one is part of it.
func criteriaIn(section []*entry) (found []criterion, err error) {
	subject := "" // Words such as "The export must:" begin each item below them.
	isAside := false
	for i, e := range section {
		switch {
		case e.isRead:
		case isGroupLabel(e) && (e.level > 0 || i+1 < len(section)):
			isAside = aside().MatchString(e.plain())
			subject = ""
			if strings.HasSuffix(e.words, ":") && !leadIn().MatchString(e.words) {
				subject = e.words + " "
			}
		case isAside:
		case !e.isItem && (filler().MatchString(e.plain()) || i == 0 && introduction().MatchString(e.words)):
		case strings.HasPrefix(e.words, "|") && !e.isCode:
			return nil, prose("line %d: its acceptance criteria are in a table; write them as a list", e.line)
		default:
			if !e.isItem && !e.isCode {
				subject = ""
			}
			found = append(found, newCriterion(subject, section[i:]))
		}
	}
	return found, nil
}

// newCriterion returns the criterion that some entries begin with.
func newCriterion(subject string, entries []*entry) criterion {
	first := entries[0]
	id, words := "", first.words
	if match := criterionLabel().FindStringSubmatch(words); match != nil && (match[1] != "" || isNumbered(first)) {
		id = strings.ToUpper(strings.ReplaceAll(match[1], " ", "-")) + match[2]
		words = words[len(match[0]):]
	}
	parts := extent(entries, func(e *entry) bool {
		isBeside := first.level == 0 && e.indent <= first.indent+1
		return e.isRead || isBeside && e.isItem && (id == "" || e.number != "" || criterionLabel().MatchString(e.words))
	})
	r := newRequirement(id, words, parts)
	r.text = decode(subject) + r.text
	return criterion{r, first}
}

var dottedNumber = lazy.Regexp(`^[*_~]*\d+(?:\.\d+)+[a-z]?(?:[.:)*]|\s+(?:WHEN|IF|THE|WHILE|WHERE)\b)`)

// isNumbered reports whether the number that an entry begins with is an id, and no amount as in "1.5 GB at most".
func isNumbered(e *entry) bool {
	if dottedNumber().MatchString(e.words) {
		return true
	}
	for heading := e.parent; heading != nil && e.number == ""; heading = heading.parent {
		if number := kiroNumber(heading); number != "" {
			return strings.HasPrefix(e.plain(), number+".")
		}
	}
	return false
}

// readCriteria reads an issue's or a plan's criteria. One with no id gets the first of AC1, AC2 and so on that is free.
func readCriteria(entries []*entry) (found []requirement, err error) {
	for i, e := range entries {
		if e.isRead || !isCriteriaLabel(e) {
			continue
		}
		criteria, err := criteriaIn(criteriaSection(entries[i:]))
		if err != nil {
			return nil, err
		}
		for _, c := range criteria {
			found = append(found, c.requirement)
		}
	}
	taken := map[string]bool{}
	for _, r := range found {
		taken[strings.ReplaceAll(r.id, "-", "")] = true
	}
	number := 0
	for i := range found {
		for found[i].id == "" {
			number++
			if id := "AC" + strconv.Itoa(number); !taken[id] {
				found[i].id = id
			}
		}
	}
	return found, nil
}

// kiroNumber returns the number in a heading such as "Requirement 2: Name", or "" for any other entry.
func kiroNumber(e *entry) string {
	if e.level == 0 {
		return ""
	}
	if match := kiroHeading().FindStringSubmatch(norm.NFKC.String(e.plain())); match != nil {
		return match[1]
	}
	return ""
}

// readKiro reads the criteria of each numbered requirement. The Mth of requirement N has the id N.M.
func readKiro(entries []*entry) (found []requirement, err error) {
	var empty *entry
	for i, e := range entries {
		if e.isRead || kiroNumber(e) == "" {
			continue
		}
		criteria, err := criteriaIn(kiroSection(entries[i:]))
		if err != nil {
			return nil, err
		}
		numbered, err := numberCriteria(kiroNumber(e), criteria)
		if err != nil {
			return nil, err
		}
		isPart := func(part *entry) bool { return part.parent == e && kiroNumber(part) != "" }
		if len(numbered) == 0 && empty == nil && !isStruck(e.words) && !slices.ContainsFunc(entries[i:], isPart) {
			empty = e
		}
		for _, r := range numbered {
			r.isOut = r.isOut || isStruck(e.words)
			found = append(found, r)
		}
	}
	if empty != nil && len(found) > 0 {
		return nil, invalid("line %d, %.40q, has no criteria; list them under “Acceptance Criteria”, or delete it",
			empty.line, empty.plain())
	}
	return found, nil
}

// kiroSection returns the entries that have the criteria of the requirement which some entries begin with.
func kiroSection(entries []*entry) (section []*entry) {
	end := 1
	for end < len(entries) && kiroNumber(entries[end]) == "" {
		// The first heading for criteria belongs to the requirement even if it is too high.
		isOwn := isCriteriaLabel(entries[end]) && !slices.ContainsFunc(entries[:end], isCriteriaLabel)
		if !entries[0].holds(entries[end]) && !isOwn {
			break
		}
		end++
	}
	body := entries[1:end]
	for i, e := range body {
		if isCriteriaLabel(e) {
			e.isRead = true
			section = append(section, criteriaSection(body[i:])...)
		}
	}
	// Under a heading in an unknown language, or none, the criteria still have numbers and say SHALL.
	first := slices.IndexFunc(body, func(e *entry) bool { return e.number != "" || isNumbered(e) })
	isBinding := func(e *entry) bool { return binding().MatchString(e.words) }
	if section == nil && first >= 0 && slices.ContainsFunc(body[first:], isBinding) {
		return body[first:]
	}
	return section
}

// numberCriteria gives ids to a requirement's criteria. Other files refer to the numbers as they were typed, so those
// count, unless all are the same or there are none.
func numberCriteria(parent string, criteria []criterion) (found []requirement, err error) {
	byPlace := !slices.ContainsFunc(criteria, func(c criterion) bool {
		return c.id != "" || c.first.number != criteria[0].first.number
	})
	for i, c := range criteria {
		switch {
		case strings.HasPrefix(c.id, "AC") && !strings.Contains(c.id, "."):
			c.id = parent + "." + strings.TrimLeft(c.id, "AC-")
		case c.id != "":
		case byPlace && (len(criteria) > 1 || c.first.number == ""):
			c.id = parent + "." + strconv.Itoa(i+1)
		case c.first.number != "":
			c.id = parent + "." + c.first.number
		case !c.first.isItem && !binding().MatchString(c.text): // A remark is part of the criterion above it, if any.
			if len(found) > 0 {
				found[len(found)-1].text += "\n" + c.text
			}
			continue
		default:
			return nil, invalid("line %d, %.40q, stands among numbered criteria and has no number; give it one",
				c.line, c.text)
		}
		found = append(found, c.requirement)
	}
	return found, nil
}
