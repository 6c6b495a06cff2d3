package store

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/atomicfile"
)

// A Spool is the folder, in the data directory, in which the hooks and the checks keep small files. They use it so that
// an ordinary command opens no log, and so that nothing enters the log before it is needed.
type Spool string

// SpoolIn returns the spool of a data directory.
func SpoolIn(dataDir string) Spool { return Spool(filepath.Join(dataDir, "hooks")) }

// WithFallbacks returns the spool, and after it those in temporary folders that stand in for it. A host's sandbox may
// let a command write only there, and may give it a temporary folder of its own. Any folder that another user could
// write to is left out.
func (s Spool) WithFallbacks() []Spool {
	all := []Spool{s}
	absolute, _ := filepath.Abs(string(s))
	name := fmt.Sprintf("ponder-%d-%.6x", os.Getuid(), sha256.Sum256([]byte(absolute)))
	for _, temporary := range slices.Compact([]string{"/tmp", os.TempDir()}) {
		dir := filepath.Join(temporary, name)
		info, err := os.Lstat(dir)
		if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() && info.Mode().Perm() == 0o700 {
			all = append(all, Spool(dir))
		}
	}
	return all
}

// A Kind is a kind of file in the spool. Its value is the end of the file's name.
type Kind string

// The kinds of file.
const (
	Notes     Kind = ".json"      // ids and hashes that belong to one conversation
	Failures  Kind = ".failures"  // the outputs of the commands that keep failing in one conversation
	Attempts  Kind = ".attempts"  // the outputs behind a stall hint, until the agent takes the hint
	LateGate  Kind = ".gate"      // a Gate that the log could not take in time
	Protected Kind = ".protected" // the paths that one session's contract protects
	Lasting   Kind = ".lasting"   // a copy of one project's lasting clauses, which saves reading all its records
	Run       Kind = ".run"       // the latest run of one command in one work tree
	Reviewer  Kind = ".reviewer"  // whether one of Ponder's own sub-agents is about to reply to a step
)

// Lasts returns how long a file of this kind outlives its last change.
func (k Kind) Lasts() time.Duration {
	switch k {
	case Reviewer:
		return time.Minute
	case Failures, Attempts:
		return time.Hour
	case LateGate:
		return 24 * time.Hour
	default:
		return 14 * 24 * time.Hour
	}
}

func (s Spool) path(name string, kind Kind) string {
	return filepath.Join(string(s), filepath.Base(name)+string(kind))
}

// Read decodes a file into a value. It reports false if the file is missing, damaged or out of date.
func (s Spool) Read(name string, kind Kind, into any) bool {
	info, err := os.Stat(s.path(name, kind))
	if err != nil || time.Since(info.ModTime()) > kind.Lasts() {
		return false
	}
	text, err := os.ReadFile(s.path(name, kind))
	return err == nil && json.Unmarshal(text, into) == nil
}

// Write replaces a file with a value.
func (s Spool) Write(name string, kind Kind, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(s.path(name, kind), text, atomicfile.Options{})
}

// Remove removes a file, if it is there.
func (s Spool) Remove(name string, kind Kind) error { return os.RemoveAll(s.path(name, kind)) }

// Names returns the names of the files of one kind.
func (s Spool) Names(kind Kind) (names []string) {
	entries, _ := os.ReadDir(string(s)) // A spool that cannot be read has no files.
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == string(kind) {
			names = append(names, name[:len(name)-len(kind)])
		}
	}
	return names
}

// Tidy removes the files that are out of date. What it cannot remove now, a later call will.
func (s Spool) Tidy() {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > Kind(filepath.Ext(entry.Name())).Lasts() {
			_ = os.Remove(filepath.Join(string(s), entry.Name()))
		}
	}
}

// Forget removes what the spool may hold of some sessions' text.
func (s Spool) Forget(sessions []string) error {
	for _, session := range sessions {
		err := errors.Join(s.Remove(session, Attempts), s.Remove(session, LateGate), s.Remove(session, Protected))
		if err != nil {
			return err
		}
	}
	// Nothing says which session a run went into, and it can be made again.
	for _, spool := range s.WithFallbacks() {
		for _, name := range spool.Names(Run) {
			if err := spool.Remove(name, Run); err != nil {
				return err
			}
		}
	}
	// A data directory of format 2 has outputs in its notes, and nothing says which session they went into.
	for _, name := range s.Names(Notes) {
		if text, _ := os.ReadFile(s.path(name, Notes)); gjson.GetBytes(text, "failures").Exists() {
			if err := s.Remove(name, Notes); err != nil {
				return err
			}
		}
	}
	return nil
}
