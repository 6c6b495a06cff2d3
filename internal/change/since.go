package change

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/ponder/ponder/events"
)

const (
	// maxDiffedBytes is the size of a new file above which git is not asked for a diff, since that could not be shown.
	maxDiffedBytes = 8 * maxTotalBytes
	// binaryProbeBytes is how far into a file git looks for a NUL byte.
	binaryProbeBytes = 8000
)

// Since returns the changes under root since base: those that are committed, staged or unstaged, and new files that
// git does not ignore. Paths are relative to root. It writes nothing in the repository.
//
// base is any ref, and need not be trusted; "" means HEAD. If base is not an ancestor of HEAD, the comparison is with
// the last commit that they share. isRecord says which paths are decision records, and may be nil.
func Since(ctx context.Context, root, base string, isRecord func(path string) bool) (events.Change, error) {
	if isRecord == nil {
		isRecord = func(string) bool { return false }
	}
	change, err := since(ctx, root, cmp.Or(strings.TrimSpace(base), "HEAD"), isRecord)
	if ctx.Err() != nil {
		return events.Change{}, ctx.Err() // A git that was stopped says nothing about the input.
	}
	return change, err
}

func since(ctx context.Context, root, base string, isRecord func(string) bool) (events.Change, error) {
	r, err := openRepository(ctx, root)
	if err != nil {
		return events.Change{}, err
	}
	commit, err := r.mergeBase(ctx, base)
	if err != nil {
		return events.Change{}, err
	}
	sections, err := r.sections(ctx, commit, isRecord)
	if err != nil {
		return events.Change{}, fmt.Errorf("reading the change: %w", err)
	}
	if len(sections) == 0 {
		return events.Change{}, invalid("nothing has changed since %.12s, so there is nothing to verify; "+
			"make the change first, or name an earlier base (--base REF)", commit)
	}
	change, err := assemble(sections, isRecord)
	if err != nil {
		return events.Change{}, err
	}
	change.Base = commit
	return change, nil
}

// sections returns a section for each file that differs from a commit, with its reason if it is left out.
func (r *repository) sections(ctx context.Context, commit string, isRecord func(string) bool) ([]*section, error) {
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	sections, err := r.diff(ctx, root, commit)
	if err != nil {
		return nil, err
	}
	generated, err := r.markedGenerated(ctx, sections)
	if err != nil {
		return nil, err
	}
	for _, s := range sections {
		if len(s.paths) == 0 {
			continue
		}
		if every(s.paths, func(path string) bool { return isRecord(clean(path)) }) {
			s.reason = reasonRecord
			continue
		}
		start := cmp.Or(startOfFile(root, s.path(), maxTotalBytes), startInDiff(s))
		s.reason = whyLeftOut(s, facts{start: start, generated: generated[s.path()]})
	}
	return sections, nil
}

// diff compares the work tree, new files included, with a commit.
func (r *repository) diff(ctx context.Context, root *os.Root, commit string) ([]*section, error) {
	folder, err := os.MkdirTemp("", "ponder-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := r.copyIndex(ctx, folder); err != nil {
		return nil, err
	}
	untracked, err := r.Run(ctx, "", "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	var names []string
	var undiffed []*section
	for name := range strings.FieldsFuncSeq(untracked, func(r rune) bool { return r == 0 }) {
		if s := withoutDiff(root, name); s != nil {
			undiffed = append(undiffed, s)
		} else {
			names = append(names, name)
		}
	}
	if err := r.track(ctx, names); err != nil {
		return nil, err
	}
	// Unlike git diff, diff-index ignores the user's settings for colour, prefixes and order.
	patch, err := r.Run(ctx, "", "diff-index", "--patch", "--find-renames", "--relative",
		"--no-ext-diff", "--no-textconv", commit, "--")
	return append(parse(patch), undiffed...), err
}

// withoutDiff returns the section of a new file that git should not be asked to diff, or nil for any other.
func withoutDiff(root *os.Root, name string) *section {
	if folder, found := strings.CutSuffix(name, "/"); found {
		header := fmt.Sprintf("The new folder %q is a git repository of its own. Its files are not shown.\n", folder)
		return &section{paths: []string{folder}, header: header}
	}
	info, err := root.Lstat(name)
	if err != nil || info.Size() <= maxDiffedBytes {
		return nil
	}
	binary := strings.Contains(startOfFile(root, name, binaryProbeBytes), "\x00")
	return &section{paths: []string{name}, unread: int(info.Size()), binary: binary}
}

// startOfFile returns the first bytes of a regular file, or "" if there is no such file.
func startOfFile(root *os.Root, name string, limit int64) string {
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := root.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, limit)) // What could be read is enough to judge the file by.
	return string(start)
}
