package contract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/amend"
)

// The bounds on reading records.
const (
	maxFileBytes   = 1 << 20
	maxFolderBytes = 64 << 20
)

// A Project is a folder that may have decision records. The zero Project has none.
type Project struct {
	Root string
	// Folder holds the records. It is relative to Root. "" means the usual folders, and "none" means none.
	Folder string
	// Amendments returns those that the user has accepted to a record, as far as the log knows. It may be nil.
	Amendments func(Record) []*amend.State
	// Tree is the git work tree at Root. If it is nil, NoTree says why.
	Tree   *change.Tree
	NoTree error
}

// OpenProject opens the project that a folder is in: its git work tree, or else the folder itself.
// dir may be empty. The caller must close the project.
func OpenProject(ctx context.Context, dir, recordFolder string) Project {
	p := Project{Root: dir, Folder: recordFolder}
	if p.Tree, p.NoTree = change.Open(ctx, dir); p.Tree != nil {
		p.Root = p.Tree.Dir
	}
	return p
}

// Close removes the project's temporary files.
func (p Project) Close() {
	if p.Tree != nil {
		p.Tree.Close()
	}
}

func (p Project) amendmentsTo(record Record) []*amend.State {
	if p.Amendments == nil || record.Path == "" {
		return nil
	}
	return p.Amendments(record)
}

// usualFolders are where teams keep their decisions.
var usualFolders = []string{
	DefaultFolder, "docs/adr", "doc/adr", "docs/adrs", "docs/architecture/decisions",
	"doc/architecture/decisions", "adr",
}

// folderFile is the file in which adr-tools names the folder.
const folderFile = ".adr-dir"

// folders returns the folders that hold the project's records. A new record goes into the first.
func (p Project) folders() ([]string, error) {
	if strings.EqualFold(p.Folder, "none") {
		return nil, nil
	}
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if p.Folder != "" {
		folder, err := folderIn(p.Root, p.Folder)
		return []string{folder}, err
	}
	named, _ := readSmall(root, folderFile)
	var found []string
	for _, folder := range append([]string{path.Clean(strings.TrimSpace(normalise(named)))}, usualFolders...) {
		if folder != "." && isFolder(root, folder) && !slices.Contains(found, folder) {
			found = append(found, folder)
		}
	}
	if !slices.Contains(found, DefaultFolder) {
		found = append(found, DefaultFolder)
	}
	return found, nil
}

// files returns the sorted paths of the Markdown files in the project's folders.
func (p Project) files() (names []string) {
	p.eachFile(func(name string, _ fs.DirEntry) { names = append(names, name) })
	slices.Sort(names)
	return slices.Compact(names)
}

// eachFile visits the Markdown files in the project's folders. A folder that cannot be read has none.
func (p Project) eachFile(visit func(name string, entry fs.DirEntry)) {
	folders, err := p.folders()
	if err != nil {
		return
	}
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return
	}
	defer root.Close()
	for _, folder := range folders {
		eachMarkdownFile(root, folder, visit)
	}
}

// eachMarkdownFile visits the Markdown files in a folder and below it. It follows no link to a folder below it.
func eachMarkdownFile(root *os.Root, folder string, visit func(name string, entry fs.DirEntry)) {
	if !isFolder(root, folder) {
		return
	}
	_ = fs.WalkDir(root.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // What cannot be read has no records.
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir() && isMarkdown(name):
			visit(name, entry)
		}
		return nil
	})
}

func isFolder(root *os.Root, name string) bool {
	info, err := root.Stat(name)
	return err == nil && info.IsDir()
}

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// read reads those of some files that have a text in them. If one is no record, its Problem says why.
// It follows no link out of the project.
func (p Project) read(names []string, having string) (records []Record) {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return nil
	}
	defer root.Close()
	total := 0
	for _, name := range slices.Backward(names) { // If there is too much, the newest are kept.
		content, ok := readSmall(root, name)
		total += len(content)
		if !ok || total > maxFolderBytes {
			records = append(records, Record{Path: name, Problem: errUnread})
			continue
		}
		if content = normalise(content); !strings.Contains(content, having) {
			continue
		}
		record, err := Parse(content)
		if err != nil {
			record.Problem = err
			record.Session, record.Run = runNamedIn(content)
		}
		record.Path = name
		records = append(records, record)
	}
	slices.Reverse(records)
	return records
}

var errUnread = errors.New("it is no plain file in the project, or is over the limit of 1 MiB a file and 64 MiB in all")

// namedRun matches the session and the run in a record that Ponder wrote: in its front matter, or in its last section.
var namedRun = lazy.Regexp("(?m)^session: \"?([\\w-]+)\"?\\s+^run: (\\d+)|`ponder record ([\\w-]+) --run (\\d+)`")

// runNamedIn returns the run that a record is of, even if the rest of it cannot be read.
func runNamedIn(content string) (session string, run int) {
	if named := namedRun().FindStringSubmatch(content); named != nil {
		run, _ = strconv.Atoi(named[2] + named[4])
		return named[1] + named[3], run
	}
	return "", 0
}

// RecordOf returns the record of a run, wherever in the project it has been moved to. It returns nil if there is none.
func (p Project) RecordOf(ctx context.Context, session string, run int) (*Record, error) {
	find := func(names []string) []Record {
		return slices.DeleteFunc(p.read(names, session), func(r Record) bool {
			return r.Session != session || r.Run != run
		})
	}
	found := find(p.files())
	if len(found) == 0 && p.Tree != nil {
		found = find(p.Tree.Grep(ctx, session))
	}
	switch len(found) {
	case 0:
		return nil, nil
	case 1:
		return &found[0], nil
	}
	return nil, invalid("%s and %s are both the record of run %d of session %s; delete one of them",
		found[0].Path, found[1].Path, run, session)
}

// Text returns the text of a Markdown file in the project.
func (p Project) Text(name string) (string, error) {
	name = path.Clean(filepath.ToSlash(name))
	if p.Root == "" || !isMarkdown(name) {
		return "", invalid("record must be the path of a .md file in the workspace, not %.200q", name)
	}
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	content, ok := readSmall(root, name)
	if !ok {
		return "", invalid("the workspace has no record %.200q of at most 1 MiB", name)
	}
	return normalise(content), nil
}

// Read returns the record at a path of the project.
func (p Project) Read(name string) (*Record, error) {
	content, err := p.Text(name)
	if err != nil {
		return nil, err
	}
	return ParseFile(name, content)
}

// ParseFile is like [Parse], but the record and any error have the file's name. The record is never nil.
func ParseFile(name, content string) (*Record, error) {
	record, err := Parse(content)
	record.Path = path.Clean(filepath.ToSlash(name))
	if err != nil {
		err = fmt.Errorf("%s: %w", record.Path, err)
	}
	return &record, err
}

// folderIn returns the folder relative to root, with slashes.
func folderIn(root, folder string) (string, error) {
	relative := folder
	if filepath.IsAbs(folder) {
		relative, _ = filepath.Rel(root, folder) // It is empty after an error, and so is refused below.
	}
	if !filepath.IsLocal(relative) {
		return "", invalid("the folder for records, %s, is outside %s; give --decisions-dir one inside", folder, root)
	}
	return filepath.ToSlash(filepath.Clean(relative)), nil
}

// readSmall reads a regular file of at most maxFileBytes. It reports false for anything else.
func readSmall(tree *os.Root, name string) (string, bool) {
	info, err := tree.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return "", false
	}
	file, err := tree.Open(name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes))
	return string(content), err == nil
}
