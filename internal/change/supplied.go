package change

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/internal/secret"
	"github.com/ponder/ponder/projections/verify"
)

// Supplied returns the change that a text describes. The text is a unified diff, from git or not, or any other text.
// Protected paths are checked against the files that it names.
//
// survey is the work tree's own change, or nil if that is not known. The text cannot hide any of it: what the task has
// changed and the text lacks is unread, and a protected file that it has touched is touched.
func Supplied(ctx context.Context, text string, q Query, survey *Survey) (events.Change, error) {
	text = decode.Clean(decode.Shown(text))
	if strings.TrimSpace(text) == "" {
		return events.Change{}, invalid("the change is empty; give a diff, or a description of what was done")
	}
	sections := parse(text)
	for _, s := range sections {
		if len(s.paths) > 0 {
			s.reason = whyLeftOutOfDiff(s)
		}
		if actors.HoldsKey(s.text()) {
			s.header = secret.MaskKeys(s.header)
			s.hunks = []string{secret.MaskKeys(strings.Join(s.hunks, ""))}
		}
	}
	sections = slices.DeleteFunc(sections, func(s *section) bool { return slices.Contains(q.Records, s.path()) })
	change, err := assemble(sections)
	if err != nil {
		return change, err
	}
	change.Supplied = true
	for _, pattern := range q.patterns("") {
		for _, path := range change.Paths {
			if pattern.atAnyDepth().Covers(path) {
				touch := events.Touch{Pattern: pattern.Text, Path: path, Where: events.InDiff}
				change.Touched = append(change.Touched, touch)
			}
		}
	}
	change.Touched = sortedOnce(change.Touched)
	if survey == nil || survey.IsEmpty() {
		return change, nil
	}
	actual, err := survey.Read(ctx)
	if err != nil {
		return change, err
	}
	return withTree(change, actual), nil
}

// withTree adds to a supplied change what the work tree shows. If the two have the same lines, they are one change.
func withTree(supplied, actual events.Change) events.Change {
	given := changedLines(supplied)
	found := changedLines(actual)
	var lacking []events.LeftOut
	for _, path := range actual.Paths {
		isMissing := func(line string) bool {
			_, has := slices.BinarySearch(given[path], line)
			return !has
		}
		if !slices.Contains(supplied.Paths, path) || slices.ContainsFunc(found[path], isMissing) {
			lacking = append(lacking, events.LeftOut{Path: path, Reason: events.UnreadNotInDiff})
		}
	}
	if len(lacking) == 0 && maps.EqualFunc(given, found, slices.Equal) {
		actual.Supplied = true
		return actual
	}
	supplied.Tree = true
	supplied.Base = actual.Base
	supplied.Agreed = actual.Agreed
	supplied.Touched = sortedOnce(append(supplied.Touched, actual.Touched...))
	supplied.Unmatched = actual.Unmatched
	supplied.Unread = slices.Concat(supplied.Unread, actual.Unread, lacking)
	return supplied
}

// changedLines returns the lines that a change adds or removes in each file, sorted and each once.
func changedLines(change events.Change) map[string][]string {
	lines := map[string][]string{}
	for _, part := range change.Parts {
		for _, line := range verify.Lines(part) {
			if line.Sign == '+' || line.Sign == '-' {
				lines[line.Path] = append(lines[line.Path], string(line.Sign)+strings.TrimSpace(line.Text))
			}
		}
	}
	for path := range lines {
		slices.Sort(lines[path])
		lines[path] = slices.Compact(lines[path])
	}
	return lines
}
