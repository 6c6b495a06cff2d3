package store

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/atomicfile"
)

// A Spool is the folder, in the data directory, in which the hooks keep small files. They use it so that an ordinary
// command opens no log, and so that nothing enters the log before it is needed.
type Spool string

// SpoolIn returns the spool of a data directory.
func SpoolIn(dataDir string) Spool { return Spool(filepath.Join(dataDir, "hooks")) }

// A Kind is a kind of file in the spool. Its value is the end of the file's name.
type Kind string

// The kinds of file.
const (
	Notes    Kind = ".json"     // ids and hashes that belong to one conversation
	Failures Kind = ".failures" // the outputs of the commands that keep failing in one conversation
	Attempts Kind = ".attempts" // the outputs behind a stall hint, until the agent takes the hint
	LateGate Kind = ".gate"     // a Gate that the log could not take in time
)

// Lasts returns how long a file of this kind outlives its last change.
func (k Kind) Lasts() time.Duration {
	switch k {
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
		if err := errors.Join(s.Remove(session, Attempts), s.Remove(session, LateGate)); err != nil {
			return err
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
