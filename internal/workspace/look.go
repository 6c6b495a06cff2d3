package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/projections/text"
)

// Look implements worker.Workspace.
func (w Workspace) Look(ctx context.Context, lookup events.Lookup) (events.Excerpt, error) {
	root, err := os.OpenRoot(string(w))
	if err != nil {
		return events.Excerpt{}, errors.New("the workspace cannot be opened")
	}
	defer root.Close()
	files, err := w.files(ctx, root)
	if err != nil {
		return events.Excerpt{}, err
	}
	switch lookup.Tool {
	case events.ToolRead:
		return read(root, files, cmp.Or(lookup.Path, lookup.Pattern))
	case events.ToolGrep:
		return grep(ctx, root, files, lookup)
	}
	pattern := cmp.Or(lookup.Pattern, lookup.Path)
	files, err = within(root, files, pattern)
	return excerpt("glob "+strconv.Quote(pattern), files), err
}

var fromLine = regexp.MustCompile(`^(.+):(\d+)$`)

// read returns an excerpt of one of the files. place is a path, or PATH:LINE to start at that line.
func read(root *os.Root, files []string, place string) (events.Excerpt, error) {
	name := place
	first := 1
	if m := fromLine.FindStringSubmatch(place); m != nil {
		name = m[1]
		first, _ = strconv.Atoi(m[2]) // past the range of an int is past the end of the file
	}
	name = path.Clean(name)
	i := slices.IndexFunc(files, func(file string) bool { return decode.Clean(file) == name || file == name })
	if i < 0 {
		return events.Excerpt{}, whyNot(root, name)
	}
	all, err := lines(root, files[i])
	if err != nil {
		return events.Excerpt{}, err
	}
	return excerpt(path.Clean(place), all[min(max(first, 1)-1, len(all)):]), nil
}

// grep returns the lines that match the pattern, in any case. It stops once the excerpt is full.
func grep(ctx context.Context, root *os.Root, files []string, lookup events.Lookup) (events.Excerpt, error) {
	pattern, err := regexp.Compile("(?i)" + lookup.Pattern)
	if err != nil || lookup.Pattern == "" {
		return events.Excerpt{}, errors.New("the pattern is no regular expression")
	}
	if files, err = within(root, files, lookup.Path); err != nil {
		return events.Excerpt{}, err
	}
	var matches []string
	for size := 0; len(files) > 0 && size <= events.MaxExcerptBytes && ctx.Err() == nil; files = files[1:] {
		all, _ := lines(root, files[0]) // a file that may not be read has no matches
		for i, line := range all {
			if pattern.MatchString(line) {
				matches = append(matches, fmt.Sprintf("%s:%d: %s", files[0], i+1, text.Clip(line, 240)))
				size += len(matches[len(matches)-1])
			}
		}
	}
	return excerpt("grep "+strconv.Quote(lookup.Pattern), matches), nil
}

// within keeps the files that a glob matches, or that are in a folder.
func within(root *os.Root, files []string, pattern string) ([]string, error) {
	switch pattern = path.Clean(pattern); {
	case pattern == ".":
		return files, nil
	case path.IsAbs(pattern) || pattern == ".." || strings.HasPrefix(pattern, "../"):
		return nil, whyNot(root, pattern)
	case !doublestar.ValidatePattern(pattern):
		return nil, errors.New("the pattern is no glob")
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		file = decode.Clean(file)
		return !doublestar.MatchUnvalidated(pattern, file) && !strings.HasPrefix(file, pattern+"/")
	})
	if len(files) == 0 && !strings.ContainsAny(pattern, "*?[{") {
		return nil, whyNot(root, pattern)
	}
	return files, nil
}

// excerpt joins lines, and cuts the result to events.MaxExcerptBytes.
func excerpt(name string, lines []string) events.Excerpt {
	const cut = "\n(cut here; there is more)"
	content := cmp.Or(strings.Join(lines, "\n"), "(nothing)")
	if len(content) > events.MaxExcerptBytes {
		content = strings.ToValidUTF8(content[:events.MaxExcerptBytes-len(cut)], "") + cut
	}
	return events.Excerpt{Path: name, Text: content}
}
