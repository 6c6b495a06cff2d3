// Package change finds what a task has done to a project, from git or from a diff that the user gives, and divides it
// into parts that a model can check one at a time. It holds the one place where Ponder runs git.
package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/decode"
)

const (
	maxPartBytes  = 24 << 10
	maxTotalBytes = 1 << 20   // of all parts
	maxNameBytes  = 256 << 10 // of all paths, which are stored even if their files are left out
)

// A section is the diff of one file, or text that belongs to no file.
type section struct {
	// paths has the file's name, or for a rename the old name and then the new. Other text has none.
	paths  []string
	header string
	hunks  []string
	binary bool
	// unread is the size of a file that is too large to be worth a diff.
	unread int
	// reason says why the file is left out. It is empty if the file is shown.
	reason string
}

// path returns the name that the file has after the change, or "" for text that belongs to no file.
func (s *section) path() string {
	if len(s.paths) == 0 {
		return ""
	}
	return s.paths[len(s.paths)-1]
}

func (s *section) text() string { return s.header + strings.Join(s.hunks, "") }

// assemble makes a change of sections whose reasons have been set.
func assemble(sections []*section) (events.Change, error) {
	var change events.Change
	var shown []*section
	for _, s := range sections {
		for _, path := range s.paths {
			change.Paths = append(change.Paths, clean(path))
		}
		file := events.LeftOut{Path: clean(s.path()), Reason: s.reason}
		switch s.reason {
		case "":
			shown = append(shown, s)
			_, replaced := decode.Replace(s.text())
			change.ReplacedBytes += replaced
		case events.UnreadNotText:
			change.Unread = append(change.Unread, file)
		default:
			change.LeftOut = append(change.LeftOut, file)
		}
	}
	change.Paths = sortedOnce(change.Paths)
	change.LeftOut = sortedOnce(change.LeftOut)

	if totalBytes(shown) > maxTotalBytes {
		return events.Change{}, tooLarge(shown)
	}
	if bytesOf(change.Paths) > maxNameBytes {
		return events.Change{}, tooMany(len(change.Paths))
	}
	change.Parts = divide(shown)
	if bytesOf(change.Parts) > maxTotalBytes {
		return events.Change{}, tooLarge(shown)
	}
	if len(change.Parts) == 0 {
		change.Parts = []string{"No text has changed that can be shown."}
	}
	return change, nil
}

func tooMany(files int) error {
	return invalid("the change has %d files, which is too many to list; "+
		"have git ignore those that are installed or built, or verify a smaller change", files)
}

func (s *section) size() int { return len(s.header) + bytesOf(s.hunks) + s.unread }

func totalBytes(sections []*section) int {
	total := 0
	for _, s := range sections {
		total += s.size()
	}
	return total
}

func bytesOf(texts []string) int {
	total := 0
	for _, text := range texts {
		total += len(text)
	}
	return total
}

// tooLarge returns the refusal of a change that is over the limit.
func tooLarge(shown []*section) error {
	slices.SortStableFunc(shown, func(a, b *section) int { return cmp.Compare(b.size(), a.size()) })
	var largest []string
	for _, s := range shown[:min(len(shown), 5)] {
		name := "text that belongs to no file"
		if s.path() != "" {
			name = fmt.Sprintf("%.200q", clean(s.path()))
		}
		largest = append(largest, fmt.Sprintf("%s (%d KiB)", name, (s.size()+1023)>>10))
	}
	return invalid("the change is over the limit of %d MiB. The largest: %s. Verify a smaller change, have git "+
		"ignore such files, or first merge a .gitattributes that marks them linguist-generated",
		maxTotalBytes>>20, strings.Join(largest, ", "))
}

// clean normalises a text, and replaces the bytes that are not UTF-8 text.
func clean(text string) string {
	text, _ = decode.Replace(text)
	return decode.Clean(strings.ReplaceAll(text, "\x00", "\ufffd"))
}

func invalid(format string, args ...any) error {
	return actors.Refuse(actors.ErrInvalid, format, args...)
}
