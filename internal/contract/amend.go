package contract

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/text"
)

// Propose returns the amendment that puts a successor in the place of one of the contract's clauses, or that withdraws
// the clause if successor is nil. Of the successor it takes the text, the protected paths and the check. The old paths
// and check go with the old words, but the clause still applies to those paths.
func (c *Contract) Propose(id string, successor *events.Clause, why string) (*events.AmendSettings, error) {
	i := slices.IndexFunc(c.Clauses, func(clause events.Clause) bool { return strings.EqualFold(clause.ID, id) })
	switch {
	case c.Source.Outside || c.Format != "":
		return nil, invalid("%s is no record of this project's, and Ponder never changes it; edit it yourself", c.Path)
	case i < 0:
		var ids []string
		for _, clause := range c.Clauses {
			ids = append(ids, clause.ID)
		}
		return nil, invalid("there is no clause %.40q; the clauses are %s", id, text.Join(ids))
	}
	was := *bare(c.Clauses[i])
	settings := &events.AmendSettings{Run: c.Run, Record: c.Path, Was: was}
	if successor != nil {
		now := events.Clause{ID: was.ID, Text: successor.Text, Paths: successor.Paths, Check: successor.Check}
		now.Span = was.Span
		now.Boundary = was.Boundary || len(now.Paths) > 0
		if was.Lasts() != now.Lasts() {
			now.Span = events.Lasting
		}
		if was.Lasts() {
			now.AppliesTo = slices.Compact(slices.Concat(was.AppliesTo, was.Paths))
		}
		old := events.Superseded{Date: day(time.Now()), Text: was.Text, Why: why}
		now.Earlier = append(slices.Clone(was.Earlier), old)
		settings.Now = &now
	}
	_, err := c.project.amended(*settings, why) // If the file cannot take it, the user is not asked in vain.
	return settings, err
}

// Amend writes an amendment into its record, if it has one. It does nothing if the clause is no longer as it was.
func (p Project) Amend(settings events.AmendSettings, why string) error {
	content, err := p.amended(settings, why)
	if content == "" || err != nil {
		return err
	}
	return overwrite(p.Root, settings.Record, content)
}

// amended returns a record's text with an amendment, or "" if there is nothing to write.
func (p Project) amended(settings events.AmendSettings, why string) (string, error) {
	if settings.Record == "" {
		return "", nil
	}
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	original, _ := readSmall(root, settings.Record)
	content := normalise(original)
	record, err := Parse(content)
	isUnchanged := func(clause events.Clause) bool {
		return clause.ID == settings.Was.ID && sameWords(clause, settings.Was) &&
			len(clause.Earlier) == len(settings.Was.Earlier)
	}
	if err != nil || !slices.ContainsFunc(masked(record.Clauses), isUnchanged) {
		return "", err
	}
	v := text.Voice(record.Language)
	gone := settings.Was
	gone.Earlier = append(slices.Clone(gone.Earlier), events.Superseded{Date: day(time.Now()), Why: why})
	item := withdrawnItem(gone, v)
	if settings.Now != nil {
		item = clauseList([]events.Clause{*settings.Now}, v)
	}
	if content, err = replaceItem(content, settings.Was.ID, settings.Now, item); err != nil {
		return "", invalid("%s: %v", settings.Record, err)
	}
	content = withAgreed(content, record.Fingerprint, settings)
	if at := confirmationSection().FindStringIndex(content); at != nil {
		heading, verdict, _ := strings.Cut(content[at[0]:], "\n")
		notice := v.Say("%s was amended after this check.", "이 검증 뒤에 %s 조항이 바뀌었습니다.", inline(settings.Was.ID))
		content = content[:at[0]] + heading + "\n\n**" + notice + "**\n" + verdict
	}
	if strings.Contains(original, "\r\n") {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	return content, nil
}

// withAgreed returns a record whose front matter has the hashes of an amended clause in place of the old ones.
func withAgreed(content string, marks []string, settings events.AmendSettings) string {
	old := fingerprint([]events.Clause{settings.Was})
	marks = slices.DeleteFunc(slices.Clone(marks), func(mark string) bool { return slices.Contains(old, mark) })
	if settings.Now != nil {
		marks = append(marks, fingerprint([]events.Clause{*settings.Now})...)
	}
	front, _ := splitFrontMatter(content)
	updated := agreedLine().ReplaceAllLiteralString(front, strings.TrimSpace("agreed: "+strings.Join(marks, " "))+"\n")
	return strings.Replace(content, front, updated, 1)
}

// itemStart matches the start of a list's entry. Its groups are the indentation and the bullet.
var itemStart = lazy.Regexp(`^([ \t]*)([-*+•]|\d+[.)])[ \t]+`)

// replaceItem returns a record with some Markdown in the place of one clause's item. now is the clause that the
// Markdown stands for, or nil. People write items in many forms, so it tries each, and reads the record again to see
// whether that one clause has changed and no other.
func replaceItem(content, id string, now *events.Clause, markdown string) (string, error) {
	before, err := Parse(content)
	if err != nil {
		return "", err
	}
	wanted := withEdit(slices.Clone(before.Clauses), events.ClauseEdit{ID: id, Now: now})
	isSame := func(a, b events.Clause) bool {
		return a.ID == b.ID && kindOfEdit(a, b) == "" && len(a.AppliesTo) == len(b.AppliesTo)
	}
	lines := strings.Split(content, "\n")
	for first, line := range lines {
		start := itemStart().FindStringSubmatch(line)
		if start == nil {
			continue
		}
		indent := start[1] + strings.Repeat(" ", len([]rune(start[2]))-1)
		item := start[1] + start[2] + strings.ReplaceAll(strings.TrimPrefix(markdown, "-"), "\n", "\n"+indent)
		edited := strings.Join(slices.Concat(lines[:first], []string{item}, lines[endOfItem(lines, first):]), "\n")
		if after, err := Parse(edited); err == nil && slices.EqualFunc(wanted, after.Clauses, isSame) {
			return edited, nil
		}
	}
	return "", invalid("Ponder cannot rewrite the clause %s without touching the others; make it an item of a list, "+
		"or edit it yourself", id)
}

// endOfItem returns the number of the first line that is no part of the entry which begins at some line.
func endOfItem(lines []string, first int) int {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	end := first + 1
	for i := end; i < len(lines); i++ {
		words := itemStart().ReplaceAllString(lines[i], "")
		continues := i == end && words == lines[i] && !strings.HasPrefix(words, "#") && !hasID(words)
		switch {
		case strings.TrimSpace(lines[i]) == "":
		case depth(lines[i]) > depth(lines[first]), isDetail(words), continues:
			end = i + 1
		default:
			return end
		}
	}
	return end
}
