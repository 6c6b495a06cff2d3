// Package record writes a run as a decision record in the shape of MADR, and reads such records back.
// People edit the files, and the edited clauses are what counts, so reading takes far more forms than writing makes.
package contract

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/think"
)

// DefaultFolder is where a repository keeps its records, relative to its root.
const DefaultFolder = "docs/decisions"

// The bounds on reading a folder.
const (
	maxRecords     = 1000
	maxFileBytes   = 1 << 20
	maxFolderBytes = 8 << 20
)

// A Record is what Ponder reads from a decision record.
type Record struct {
	// Path is relative to the repository's root, with slashes. [Parse] leaves it empty.
	Path    string
	Title   string
	Request string // the title, if the record quotes no request
	Status  string // in lower case
	Commit  string
	Session string
	Run     int

	Language events.Language
	// Clauses have their ID, Text, Boundary and Paths. The options behind a decision are prose, and are not read.
	Clauses []events.Clause
	// Problem says why a record of Ponder's own could not be read. Such a record has no clauses.
	Problem error
}

// ClausesOf returns the contract of a think run. If nothing was agreed, the request itself is the one clause.
func ClausesOf(s *think.State) []events.Clause {
	if clauses := s.Clauses(); len(clauses) > 0 {
		return clauses
	}
	return []events.Clause{{ID: "request", Text: s.Started.Input}}
}

// ownRecord finds the session and the run in a record that Ponder wrote, even if the rest cannot be read.
var ownRecord = lazy.Regexp(`(?m)^session: "?([\w-]+)"?\s+^run: (\d+)`)

// Withdrawn reports whether the record's status says that it no longer holds, or never did.
func (r Record) Withdrawn() bool { return withdrawn().MatchString(r.Status) }

// InFolder returns the records in a folder of root, in the order of their names. It leaves out files that are
// no records or are too large, and follows no link out of root. If there are too many, it keeps the last ones.
func InFolder(root, folder string) []Record {
	folder, err := folderIn(root, folder)
	if err != nil {
		return nil
	}
	tree, err := os.OpenRoot(root)
	if err != nil {
		return nil
	}
	defer tree.Close()
	names := markdownFiles(tree, folder)
	var records []Record
	total := 0
	for _, name := range slices.Backward(names[max(0, len(names)-maxRecords):]) {
		content, ok := readSmall(tree, name)
		if !ok {
			continue
		}
		if total += len(content); total > maxFolderBytes {
			break
		}
		if record, err := Parse(content); err == nil {
			record.Path = name
			records = append(records, record)
		} else if named := ownRecord().FindStringSubmatch(content); named != nil {
			run, _ := strconv.Atoi(named[2])
			records = append(records, Record{Path: name, Session: named[1], Run: run, Problem: err})
		}
	}
	slices.Reverse(records)
	return records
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

// markdownFiles returns the sorted paths of a folder's Markdown files. A folder that cannot be read has none.
func markdownFiles(tree *os.Root, folder string) []string {
	if info, err := tree.Stat(folder); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := fs.ReadDir(tree.FS(), folder)
	var names []string
	for _, entry := range entries {
		if strings.EqualFold(path.Ext(entry.Name()), ".md") {
			names = append(names, path.Join(folder, entry.Name()))
		}
	}
	return names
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

func invalid(format string, args ...any) error {
	return actors.Refuse(actors.ErrInvalid, format, args...)
}
