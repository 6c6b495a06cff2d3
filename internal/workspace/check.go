package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/internal/lazy"
)

// maxCandidates is how many files are tried for a path that gives only the end of a name.
const maxCandidates = 50

var (
	// lineRange matches the ways to name lines after a path: :12, :12-20, :12:5, #L12-L20 and (lines 12-20).
	lineRange = lazy.Regexp(`(?i)(:L?|#L|,? \(?(lines? |L)| \()\d[-–\d:, L]*\)?$`)
	// notAPath matches a command, a pattern, a list or an address that is given in place of a path.
	notAPath = lazy.Regexp(`(?i)^(grep|rg|git|go|ls|find|glob|cat|sed|head|tail|search)(:? |$)|` +
		`^~|[*?"|]|:/|, | -| [^.]*$`)
	search = lazy.Regexp(`(?i)^(grep|rg|git grep)\b`)
	// searchHit matches a line of grep's output, and gives the file and the text.
	searchHit = lazy.Regexp(`^([^:]+):\d+:(.*)$`)

	errCannotCheck = errors.New("the excerpt cannot be checked")
)

// Check compares a host's excerpts with the files that they name. The error is worded for that host, and says which
// excerpt is not from the workspace. all is false if some excerpt could not be compared.
//
// It reads only what a look-up may read, so its answers give away nothing of the other files' text.
func (w Workspace) Check(ctx context.Context, excerpts []events.Excerpt) (all bool, err error) {
	root, err := os.OpenRoot(string(w))
	if err != nil {
		return false, nil //nolint:nilerr // A workspace that cannot be read is no fault of the excerpts.
	}
	defer root.Close()
	listed, err := w.list(ctx, "")
	if err != nil {
		return false, nil //nolint:nilerr // As above.
	}
	c := checker{root: root, files: listed.files, sources: map[string]*source{}}
	all = true
	for i, excerpt := range excerpts {
		// Only this much of an excerpt is stored, and so can be quoted.
		stored := strings.ToValidUTF8(excerpt.Text[:min(len(excerpt.Text), events.MaxExcerptBytes)], "")
		switch err := c.check(excerpt.Path, decode.Clean(stored)); {
		case errors.Is(err, errCannotCheck):
			all = false
		case err != nil:
			return false, fmt.Errorf("excerpts[%d]: %w", i, err)
		}
	}
	return all, nil
}

// A checker compares the excerpts of one reply, and reads each file at most once.
type checker struct {
	root    *os.Root
	files   []string
	sources map[string]*source
}

func (c checker) check(place, text string) error {
	name := c.relative(lineRange().ReplaceAllString(strings.Trim(place, "` \t\r\n"), ""))
	if candidates := c.named(name); len(candidates) > 0 {
		return c.inAny(candidates, text)
	}
	_, err := c.root.Lstat(name)
	if !errors.Is(err, fs.ErrNotExist) || notAPath().MatchString(name) {
		return c.checkSearch(text, search().MatchString(name))
	}
	return fmt.Errorf("the project has no file %.200q; give the path from the project's root of a file that "+
		"you have read, or leave the excerpt out", name)
}

// relative returns a path with slashes, and from the workspace's root if it is inside the workspace.
func (c checker) relative(name string) string {
	name = path.Clean(strings.ReplaceAll(strings.TrimPrefix(decode.Clean(name), "file://"), `\`, "/"))
	if !filepath.IsAbs(name) {
		return name
	}
	// The host may know the workspace by another name, through a link.
	top, _ := c.root.Stat(".")
	for dir := name; dir != path.Dir(dir); dir = path.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, top) {
			return path.Clean("." + name[len(dir):])
		}
	}
	return name
}

// named returns the files that a path may mean. A host that works in a subfolder gives only the end of a path.
func (c checker) named(name string) []string {
	if _, found := slices.BinarySearch(c.files, name); found {
		return []string{name}
	}
	if _, err := c.root.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return nil // It is a folder, is outside the workspace, or may not be read.
	}
	var candidates []string
	ending := "/" + strings.ToLower(name)
	for _, file := range c.files {
		if strings.HasSuffix("/"+strings.ToLower(decode.Clean(file)), ending) {
			candidates = append(candidates, file)
		}
	}
	return candidates
}

// inAny returns nil if one of the files has the text.
func (c checker) inAny(candidates []string, text string) error {
	var problem error
	unread := len(candidates) > maxCandidates
	for _, name := range candidates[:min(len(candidates), maxCandidates)] {
		file := c.source(name)
		if file == nil {
			unread = true
			continue
		}
		missing := file.firstMissing(text)
		if missing == "" {
			return nil
		}
		problem = fmt.Errorf("%.200q does not have %.120q at that place; read the file again and copy its lines "+
			"exactly, with ... where you skip some and no words of your own, or leave the excerpt out", name, missing)
	}
	if unread {
		return errCannotCheck
	}
	return problem
}

// source returns a file's text, or nil if that may not be read.
func (c checker) source(name string) *source {
	if _, known := c.sources[name]; !known {
		c.sources[name] = nil
		if text, _, err := contents(c.root, name); err == nil {
			c.sources[name] = newSource(name, lines(text))
		}
	}
	return c.sources[name]
}

// checkSearch checks an excerpt that is not of one readable file. That is possible for lines of grep's output.
// A compiler's messages have the same form, so a line that is not in its file is refused only if fromGrep is set.
func (c checker) checkSearch(text string, fromGrep bool) error {
	var result error
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		if line != "" && isFiller(line) {
			continue
		}
		hit := searchHit().FindStringSubmatch(line)
		if hit == nil {
			result = errCannotCheck
			continue
		}
		err := errCannotCheck
		if candidates := c.named(c.relative(hit[1])); len(candidates) > 0 {
			err = c.inAny(candidates, hit[2])
		}
		if fromGrep && err != nil && !errors.Is(err, errCannotCheck) {
			return err
		}
		if err != nil {
			result = errCannotCheck
		}
	}
	return result
}
