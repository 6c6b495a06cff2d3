package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/text"
)

// Lookup implements worker.Workspace.
func (w Workspace) Lookup(ctx context.Context, lookup events.Lookup) (events.Excerpt, error) {
	root, err := os.OpenRoot(string(w))
	if err != nil {
		return events.Excerpt{}, errors.New("the workspace cannot be opened")
	}
	defer root.Close()
	switch lookup.Tool {
	case events.ToolRead:
		return w.read(ctx, root, cmp.Or(lookup.Path, lookup.Pattern))
	case events.ToolGrep:
		return w.grep(ctx, root, lookup)
	}
	pattern := cmp.Or(lookup.Pattern, lookup.Path)
	listed, err := w.within(ctx, root, pattern)
	if err != nil {
		return events.Excerpt{}, err
	}
	return excerpt("glob "+strconv.Quote(pattern), listed.files, skipped(listed.leftOut, len(listed.files))), nil
}

var fromLine = lazy.Regexp(`^(.+):(\d+)$`)

// read returns an excerpt of one file. place is a path, or PATH:LINE to start at that line.
func (w Workspace) read(ctx context.Context, root *os.Root, place string) (events.Excerpt, error) {
	name := place
	first := 1
	if m := fromLine().FindStringSubmatch(place); m != nil {
		name = m[1]
		first, _ = strconv.Atoi(m[2]) // past the range of an int is past the end of the file
	}
	if name = path.Clean(name); filepath.IsLocal(name) {
		name = onDisk(root, name)
	}
	if !filepath.IsLocal(name) || actors.HoldsSecrets(name) || !regular(root, name) {
		return events.Excerpt{}, whyNot(root, name)
	}
	listed, err := w.list(ctx, name)
	if err != nil {
		return events.Excerpt{}, err
	}
	if !slices.Contains(listed.files, name) {
		for folder, why := range listed.leftOut {
			if strings.HasPrefix(name, folder+"/") {
				return events.Excerpt{}, why
			}
		}
		return events.Excerpt{}, whyNot(root, name)
	}
	content, replaced, err := contents(root, name)
	if err != nil {
		return events.Excerpt{}, err
	}
	var note string
	if replaced > 0 {
		note = fmt.Sprintf("\n(Bytes in this file that are not UTF-8, and were replaced: %d.)", replaced)
	}
	all := lines(decode.Shown(content))
	return excerpt(path.Clean(place), all[min(max(first, 1)-1, len(all)):], note), nil
}

// onDisk returns a path as the file system spells it. macOS, for example, stores Korean as separate letters.
func onDisk(root *os.Root, name string) string {
	if _, err := root.Lstat(name); name == "." || !errors.Is(err, fs.ErrNotExist) {
		return name
	}
	folder := onDisk(root, path.Dir(name))
	if info, err := root.Lstat(folder); err != nil || !info.IsDir() {
		return name
	}
	entries, _ := fs.ReadDir(root.FS(), folder) // A folder that cannot be read has no match.
	wanted := decode.Clean(path.Base(name))
	for _, entry := range entries {
		if decode.Clean(entry.Name()) == wanted {
			return path.Join(folder, entry.Name())
		}
	}
	return name
}

// grep returns the lines that match the pattern, in any case. It stops once the excerpt is full.
func (w Workspace) grep(ctx context.Context, root *os.Root, lookup events.Lookup) (events.Excerpt, error) {
	pattern, err := regexp.Compile("(?i)" + lookup.Pattern)
	if err != nil || lookup.Pattern == "" {
		return events.Excerpt{}, errors.New("the pattern is no regular expression")
	}
	listed, err := w.within(ctx, root, lookup.Path)
	if err != nil {
		return events.Excerpt{}, err
	}
	var matches []string
	size := 0
	for _, file := range listed.files {
		if size > events.MaxExcerptBytes {
			break
		}
		content, _, err := contents(root, file)
		if err != nil {
			listed.leftOut[file] = err
			continue
		}
		for i, line := range lines(decode.Shown(content)) {
			if err := ctx.Err(); err != nil {
				return events.Excerpt{}, err
			}
			if pattern.MatchString(line) {
				matches = append(matches, fmt.Sprintf("%s:%d: %s", file, i+1, text.Clip(line, 240)))
				size += len(matches[len(matches)-1])
			}
		}
	}
	return excerpt("grep "+strconv.Quote(lookup.Pattern), matches, skipped(listed.leftOut, len(matches))), nil
}

// skipped returns a note on what a search left out, one line for each reason. It names no file with credentials.
func skipped(leftOut map[string]error, found int) string {
	const maxNames = 3
	counts := map[string]int{}
	names := map[string][]string{}
	for _, file := range slices.Sorted(maps.Keys(leftOut)) {
		why := leftOut[file]
		reason := why.Error()
		counts[reason]++
		if len(names[reason]) < maxNames && !errors.Is(why, errCredentials) && !errors.Is(why, errPrivateKey) {
			names[reason] = append(names[reason], text.Clip(file, 80))
		}
	}
	var note strings.Builder
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&note, "\n(Skipped %d", counts[reason])
		if len(names[reason]) > 0 {
			note.WriteString(", such as " + text.Join(names[reason]))
		}
		note.WriteString(": " + reason + ".)")
	}
	if found == 0 {
		note.WriteString("\n(Files that git ignores are not searched.)")
	}
	return note.String()
}

// excerpt joins lines and adds a note. It cuts the lines so that the whole fits events.MaxExcerptBytes.
func excerpt(name string, lines []string, note string) events.Excerpt {
	const cut = "\n(cut here; there is more)"
	content := cmp.Or(strings.Join(lines, "\n"), "(nothing)")
	if room := events.MaxExcerptBytes - len(note); len(content) > room {
		content = strings.ToValidUTF8(content[:room-len(cut)], "") + cut
	}
	return events.Excerpt{Path: name, Text: content + note}
}
