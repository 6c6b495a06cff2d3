package workspace

import (
	"context"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/events"
)

// maxLocated bounds the excerpts that Locate returns, and maxGap the unquoted lines inside one.
const (
	maxLocated = 40
	maxGap     = 10
)

// Locate returns the lines of the workspace's files that a host's excerpts stand for, each run of lines with its file
// and the number of its first line. What it cannot find in a file is left out, so every word in the result is true.
// It never returns nil.
func (w Workspace) Locate(ctx context.Context, excerpts []events.Excerpt) []events.Excerpt {
	located := []events.Excerpt{}
	root, err := os.OpenRoot(string(w))
	if err != nil {
		return located
	}
	defer root.Close()
	listed, err := w.list(ctx, "")
	if err != nil {
		return located
	}
	c := checker{root: root, files: listed.files}
	for _, excerpt := range excerpts {
		quoted := c.quotedByFile(excerpt)
		for _, name := range slices.Sorted(maps.Keys(quoted)) {
			if text, _, err := contents(root, name); err == nil {
				located = append(located, locate(name, lines(text), quoted[name])...)
			}
		}
	}
	return located[:min(len(located), maxLocated)]
}

// quotedByFile returns the lines of an excerpt, by each file that they may be from.
func (c checker) quotedByFile(excerpt events.Excerpt) map[string][]string {
	quoted := map[string][]string{}
	named := c.named(c.relative(lineRange().ReplaceAllString(strings.Trim(excerpt.Path, "` \t\r\n"), "")))
	for _, line := range lines(excerpt.Text[:min(len(excerpt.Text), events.MaxExcerptBytes)]) {
		files := named
		if hit := searchHit().FindStringSubmatch(line); hit != nil && len(c.named(c.relative(hit[1]))) > 0 {
			files = c.named(c.relative(hit[1]))
			line = hit[2]
		}
		for _, name := range files[:min(len(files), maxCandidates)] {
			quoted[name] = append(quoted[name], line)
		}
	}
	return quoted
}

// locate returns the runs of a file's lines that have some quoted lines in them.
func locate(name string, file, quoted []string) (runs []events.Excerpt) {
	squeezed := make([]string, len(file))
	for i, line := range file {
		squeezed[i] = withoutSpace(line)
	}
	var found []int
	from := 0
	for _, line := range quoted {
		forms := []string{withoutSpace(line), withoutSpace(lineNumber().ReplaceAllString(line, ""))}
		has := func(line string) bool {
			return slices.ContainsFunc(forms, func(form string) bool {
				return len(form) > 2 && strings.Contains(line, form)
			})
		}
		if at := slices.IndexFunc(squeezed[from:], has); at >= 0 {
			from += at
			found = append(found, from)
		} else if at := slices.IndexFunc(squeezed, has); at >= 0 {
			found = append(found, at)
		}
	}
	slices.Sort(found)
	for len(found) > 0 {
		count := 1
		for count < len(found) && found[count]-found[count-1] <= maxGap {
			count++
		}
		runs = append(runs, excerpt(name+":"+strconv.Itoa(found[0]+1), file[found[0]:found[count-1]+1], ""))
		found = found[count:]
	}
	return runs
}
