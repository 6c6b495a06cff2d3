package contract

import (
	"context"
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
)

// The bounds on reading records.
const (
	maxFileBytes   = 1 << 20
	maxFolderBytes = 64 << 20
)

// A Project is a folder that may have decision records. The zero Project has none.
type Project struct {
	Root string
	// Folder holds the records. It is relative to Root, and "" means [DefaultFolder].
	Folder string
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

// Records returns the records in the project's folder and below it, in the order of their paths. A file that is no
// record is left out, unless Ponder wrote it: then its Problem says what is wrong.
func (p Project) Records() []Record { return p.read(p.files(), "") }

// files returns the sorted paths of the Markdown files in the project's folder. It follows no link to a folder.
func (p Project) files() []string {
	folder, err := folderIn(p.Root, p.Folder)
	if err != nil || p.Root == "" {
		return nil
	}
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return nil
	}
	defer root.Close()
	return markdownFiles(root, folder)
}

func markdownFiles(root *os.Root, folder string) (names []string) {
	if info, err := root.Stat(folder); err != nil || !info.IsDir() {
		return nil
	}
	// A folder that cannot be read has no records.
	_ = fs.WalkDir(root.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && strings.EqualFold(path.Ext(name), ".md") {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// read returns the records among some files that have a text in them. It follows no link out of the project.
func (p Project) read(names []string, having string) (records []Record) {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return nil
	}
	defer root.Close()
	total := 0
	for _, name := range slices.Backward(names) { // If there is too much, the newest are kept.
		content, ok := readSmall(root, name)
		if total += len(content); total > maxFolderBytes {
			break
		}
		if content = normalise(content); !ok || !strings.Contains(content, having) {
			continue
		}
		record, err := Parse(content)
		if err != nil {
			record = Record{Problem: err}
			record.Session, record.Run = runNamedIn(content)
		}
		if record.Path = name; err == nil || record.Session != "" {
			records = append(records, record)
		}
	}
	slices.Reverse(records)
	return records
}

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
		return slices.DeleteFunc(p.read(names, session), func(r Record) bool { return r.Session != session || r.Run != run })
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

// Read returns the record at a path of the project.
func (p Project) Read(name string) (*Record, error) {
	name = path.Clean(filepath.ToSlash(name))
	if p.Root == "" || !strings.EqualFold(path.Ext(name), ".md") {
		return nil, invalid("record must be the path of a .md file in the workspace, not %.200q", name)
	}
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	content, ok := readSmall(root, name)
	if !ok {
		return nil, invalid("the workspace has no record %.200q of at most 1 MiB", name)
	}
	record, err := Parse(content)
	if err != nil {
		return nil, invalid("%s: %v", name, err)
	}
	record.Path = name
	return &record, nil
}

// folderIn returns the folder relative to root, with slashes. An empty folder means the default.
func folderIn(root, folder string) (string, error) {
	if folder == "" {
		return DefaultFolder, nil
	}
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
