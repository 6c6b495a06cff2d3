package contract

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/text"
)

// A Shelf is all that a project's folders of records hold.
type Shelf struct {
	// Records are in the order of their paths. Prose has the files that list no clauses, and Broken has those that
	// should be records and cannot be read.
	Records, Prose, Broken []Record
	// refs has the short name of each record, by its path.
	refs map[string]string
}

// Shelf reads the project's records.
func (p Project) Shelf() Shelf {
	var shelf Shelf
	for _, record := range p.read(p.files(), "") {
		switch {
		case record.Problem == nil:
			shelf.Records = append(shelf.Records, record)
		case errors.Is(record.Problem, ErrProse):
			shelf.Prose = append(shelf.Prose, record)
		default:
			shelf.Broken = append(shelf.Broken, record)
		}
	}
	shelf.refs = shortNames(shelf.Records)
	return shelf
}

// Stamp returns a hash that changes when any record does. It reads none of them. It is "" if there is none.
func (p Project) Stamp() string {
	var listing []byte
	p.eachFile(func(name string, entry fs.DirEntry) {
		info, err := entry.Info() // An os.Root has read this with the folder, so it costs no system call.
		if entry.Type() == fs.ModeSymlink {
			info, err = os.Stat(filepath.Join(p.Root, name))
		}
		if err == nil {
			listing = fmt.Appendln(listing, name, info.Size(), info.ModTime().UnixNano())
		}
	})
	if listing == nil {
		return ""
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(listing))
}

func (s Shelf) without(name string) Shelf {
	s.Records = slices.DeleteFunc(s.Records, func(r Record) bool { return r.Path == name })
	s.Prose = slices.DeleteFunc(s.Prose, func(r Record) bool { return r.Path == name })
	return s
}

var fileNumber = lazy.Regexp(`^\d+`)

// shortNames returns what tells each record from the others: its number, or else its file's name, or else its path.
func shortNames(records []Record) map[string]string {
	candidates := func(r Record) []string {
		whole := strings.TrimSuffix(r.Path, path.Ext(r.Path))
		return slices.Compact([]string{fileNumber().FindString(path.Base(whole)), path.Base(whole), whole})
	}
	count := map[string]int{}
	for _, record := range records {
		for _, name := range candidates(record) {
			count[name]++
		}
	}
	names := map[string]string{}
	for _, record := range records {
		for _, name := range slices.Backward(candidates(record)) {
			if name != "" && count[name] == 1 || names[record.Path] == "" {
				names[record.Path] = name
			}
		}
	}
	return names
}

// Ref returns the name of a clause among all the project's, such as 0003/D1.
func (s Shelf) Ref(record, id string) string {
	if name, found := s.refs[record]; found {
		return name + "/" + id
	}
	return shortNames([]Record{{Path: record}})[record] + "/" + id
}

// Find returns the path of the record and the id of the clause that a ref names. The path is "" if it names none.
func (s Shelf) Find(ref string) (record, id string) {
	cut := strings.LastIndex(ref, "/")
	for path, name := range s.refs {
		if cut > 0 && strings.EqualFold(name, ref[:cut]) {
			return path, ref[cut+1:]
		}
	}
	return "", ref
}

// refer returns a record's clauses as another contract has them: each with its ref for an id, and with its origin.
func (s Shelf) refer(record string, clauses []events.Clause) []events.Clause {
	clauses = slices.Clone(clauses)
	for i := range clauses {
		clauses[i].ID = s.Ref(record, clauses[i].ID)
		clauses[i].From = &events.Origin{Record: record}
	}
	return clauses
}

// Lasting returns every clause that later changes are held to.
func (s Shelf) Lasting() (clauses []events.Clause) {
	for _, record := range s.Records {
		clauses = append(clauses, s.refer(record.Path, record.Lasting())...)
	}
	return clauses
}

// Protects returns the paths that a lasting clause protects, and what they mean from its record's own folder.
func (s Shelf) Protects(clause events.Clause) (paths []string) {
	if len(clause.Paths) == 0 {
		return nil
	}
	i := slices.IndexFunc(s.Records, func(r Record) bool { return r.Path == clause.From.Record })
	for _, text := range clause.Paths {
		paths = append(paths, change.Meanings(text, s.Records[i].Folder)...)
	}
	return paths
}

// Skipped returns the files that hold nothing in force, each with the reason.
func (s Shelf) Skipped(v text.Voice) (files []events.SkippedFile) {
	for _, record := range slices.Concat(s.Broken, s.Records, s.Prose) {
		file := events.SkippedFile{Path: record.Path}
		switch {
		case record.Withdrawn():
			file.Reason = v.Say("withdrawn", "철회됨")
		case errors.Is(record.Problem, ErrProse):
			file.Reason = v.Say("lists no clauses", "조항 없음")
		case record.Problem != nil:
			file.Reason = record.Problem.Error()
		case record.IsUndecided():
			file.Reason = v.Say("not accepted yet", "아직 채택되지 않음")
		default:
			continue
		}
		files = append(files, file)
	}
	return files
}

// Covering returns the first of some files that one of some paths covers, or "" if there is none.
func Covering(paths, files []string) string {
	for _, path := range paths {
		pattern := change.NewPattern(path, "")
		if i := slices.IndexFunc(files, pattern.Covers); i >= 0 {
			return files[i]
		}
	}
	return ""
}
