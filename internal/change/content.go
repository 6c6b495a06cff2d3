package change

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/internal/secret"
)

// These bound the memory that reading a change takes.
const (
	maxFileBytes = 8 * maxTotalBytes // of one version of a file
	maxHeldBytes = 48 << 20          // of both versions of all the files that are shown
	probeBytes   = 64 << 10          // how much is read of a file that is too large
)

// A content is one version of a file. If the file is over maxFileBytes, text is only its start.
type content struct {
	text string
	size int
}

// A pair is a file before and after the change.
type pair struct {
	*entry
	before, after content
}

// Read returns the change with its text. It refuses one that is empty, or over the limit of size.
func (s *Survey) Read(ctx context.Context) (events.Change, error) {
	if s.IsEmpty() {
		return events.Change{}, invalid("nothing has changed since %.12s, so there is nothing to verify; make the "+
			"change first. To include work from before the agreement, name a base, such as --base HEAD", s.Base)
	}
	if bytesOf(s.Paths) > maxNameBytes {
		return events.Change{}, tooMany(len(s.Paths))
	}
	sections, err := s.sections(ctx)
	if ctx.Err() != nil {
		return events.Change{}, ctx.Err()
	}
	if err != nil {
		return events.Change{}, err
	}
	read, err := assemble(sections)
	change := s.Change
	change.Paths = nil
	for _, path := range s.Paths {
		change.Paths = append(change.Paths, clean(path))
	}
	change.Parts = read.Parts
	change.LeftOut = read.LeftOut
	change.Unread = slices.Concat(read.Unread, s.Unread)
	change.ReplacedBytes = read.ReplacedBytes
	return change, err
}

// sections returns a section for each changed file, with its diff or with the reason why it is left out.
func (s *Survey) sections(ctx context.Context) ([]*section, error) {
	marks, err := s.marksAtBase(ctx)
	if err != nil {
		return nil, err
	}
	var sections []*section
	var shown []pair
	var sizes []*section // These say how much of each shown file must be new, without a diff.
	held := 0
	err = s.eachPair(ctx, func(p pair) {
		if reason := p.whyLeftOut(marks[p.path]); reason != "" {
			sections = append(sections, &section{paths: []string{p.path}, reason: reason})
			return
		}
		size := &section{paths: []string{p.path}}
		if p.base != "" && p.work != "" { // A file that is new or gone may only have moved.
			size.unread = max(p.before.size-p.after.size, p.after.size-p.before.size)
		}
		held += p.before.size + p.after.size
		if larger := max(p.before.size, p.after.size); larger > maxFileBytes || held > maxHeldBytes {
			size.unread = max(larger, maxTotalBytes+1)
		} else {
			shown = append(shown, p)
		}
		sizes = append(sizes, size)
	})
	if err != nil {
		return nil, fmt.Errorf("read the change: %w", err)
	}
	if totalBytes(sizes) > maxTotalBytes {
		return nil, tooLarge(sizes)
	}
	diffs, err := s.diffPairs(ctx, shown)
	for _, path := range s.discarded {
		header := fmt.Sprintf("%q had uncommitted edits when the task was agreed. They have been discarded.\n", path)
		sections = append(sections, &section{paths: []string{path}, header: header})
	}
	return append(diffs, sections...), err
}

// eachPair reads the two versions of each changed file, one file at a time.
func (s *Survey) eachPair(ctx context.Context, visit func(pair)) error {
	byTree := map[*Tree][]*entry{}
	var trees []*Tree
	for _, e := range s.files {
		if byTree[e.in] == nil {
			trees = append(trees, e.in)
		}
		byTree[e.in] = append(byTree[e.in], e)
	}
	for _, tree := range trees {
		var hashes strings.Builder
		for _, e := range byTree[tree] {
			if hasBlob(e.base) {
				hashes.WriteString(e.base.hash() + "\n")
			}
		}
		read := func(output io.Reader) error {
			blobs := bufio.NewReader(output)
			for _, e := range byTree[tree] {
				p, err := readPair(e, blobs)
				if err != nil {
					return fmt.Errorf("%.200q: %w", e.path, err)
				}
				visit(p)
			}
			return nil
		}
		if err := tree.Stream(ctx, strings.NewReader(hashes.String()), read, "cat-file", "--batch"); err != nil {
			return err
		}
	}
	return nil
}

func hasBlob(v version) bool { return v != "" && v.mode() != modeSubmodule }

// readPair reads a file's old version from the output of git cat-file, and its new one from the disk.
func readPair(e *entry, blobs *bufio.Reader) (p pair, err error) {
	p.entry = e
	if hasBlob(e.base) {
		header, _ := blobs.ReadString('\n')
		size, err := strconv.Atoi(strings.TrimSpace(header[strings.LastIndex(header, " ")+1:]))
		if err != nil {
			return p, fmt.Errorf("git does not have its old version: %.100q", header)
		}
		blob := io.LimitReader(blobs, int64(size)+1) // A line break follows the blob.
		if p.before, err = readContent(blob, size); err != nil {
			return p, err
		}
		if _, err := io.Copy(io.Discard, blob); err != nil {
			return p, err
		}
	}
	switch e.work.mode() {
	case "", modeSubmodule:
		return p, nil
	case modeLink:
		if p.after.text, err = os.Readlink(e.diskPath()); err == nil {
			return p, nil
		}
	}
	file, err := os.Open(e.diskPath())
	if os.IsNotExist(err) { // A sparse checkout leaves it out.
		p.after.text = e.in.blobText(context.Background(), e.work.hash())
		return p, nil
	} else if err != nil {
		return p, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		p.after, err = readContent(file, int(info.Size()))
	}
	return p, err
}

func readContent(from io.Reader, size int) (content, error) {
	limit := size
	if size > maxFileBytes {
		limit = probeBytes
	}
	text, err := io.ReadAll(decode.Text(io.LimitReader(from, int64(limit))))
	return content{text: string(text), size: size}, err
}

// diffPairs returns the diffs of some files. It has git make them in a repository of its own, so no setting or
// attribute of the user's can change or hide a line.
func (s *Survey) diffPairs(ctx context.Context, pairs []pair) ([]*section, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	dir, err := s.tree.scratchPath("diff.git")
	if err != nil {
		return nil, err
	}
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	git := Git{Dir: s.tree.scratch, Nested: true}
	if _, err := git.Line(ctx, "init", "--quiet", "--bare", "--template=", dir); err != nil {
		return nil, err
	}
	git.Env = []string{"GIT_DIR=" + dir}
	commits, write := io.Pipe()
	defer commits.Close()
	go func() { write.CloseWithError(writeCommits(write, pairs)) }()
	if err := git.Stream(ctx, commits, nil, "fast-import", "--quiet"); err != nil {
		return nil, err
	}
	patch, cut, err := git.RunUpTo(ctx, 4*maxTotalBytes, "",
		"diff-tree", "--patch", "--text", "--find-renames", "--no-ext-diff", "--no-textconv", "before", "after", "--")
	sections := parse(patch)
	if cut {
		return nil, tooLarge(sections)
	}
	hasDiff := map[string]bool{}
	for _, s := range sections {
		for _, path := range s.paths {
			hasDiff[path] = true
		}
	}
	for _, p := range pairs {
		if !hasDiff[p.path] {
			header := fmt.Sprintf("%q has changed only in its line endings, its encoding or a masked key.\n", p.path)
			sections = append(sections, &section{paths: []string{p.path}, header: header})
		}
	}
	return sections, err
}

// writeCommits writes the branches "before" and "after" in the format of git fast-import.
func writeCommits(to io.Writer, pairs []pair) error {
	w := bufio.NewWriter(to)
	add := func(path string, v version, c content) {
		mode, text := v.mode(), secret.MaskKeys(strings.ReplaceAll(c.text, "\r\n", "\n"))
		if mode == modeSubmodule { // Its own files are in the folder of this name.
			path += " (submodule)"
			mode = modeFile
			text = "commit " + v.hash() + "\n"
		}
		if v != "" {
			fmt.Fprintf(w, "M %s inline %s\ndata %d\n%s\n", mode, quote(path), len(text), text)
		}
	}
	const commit = "commit refs/heads/%s\ncommitter Ponder <> 0 +0000\ndata 0\n"
	fmt.Fprintf(w, commit, "before")
	for _, p := range pairs {
		add(p.path, p.base, p.before)
	}
	fmt.Fprintf(w, commit, "after")
	for _, p := range pairs {
		add(p.path, p.work, p.after)
	}
	return w.Flush()
}
