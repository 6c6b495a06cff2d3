package broker

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/internal/blocks"
)

// eraseSetAside takes some sessions out of every file under damaged/.
func eraseSetAside(dir string, sessions []string) error {
	return fs.WalkDir(os.DirFS(dir), blocks.DamagedFolder, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || !entry.Type().IsRegular() {
			return err
		}
		path := filepath.Join(dir, name)
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) { // It was left by a crash, and has just replaced its original.
			return nil
		} else if err != nil {
			return err
		}
		kept := recordsOfOthers(data, sessions)
		if len(kept) == 0 && !strings.Contains(entry.Name(), ".blk") {
			kept = linesOfOthers(data, sessions)
		}
		if len(kept) == len(data) {
			return nil
		}
		return replaceSynced(path, kept)
	})
}

// recordsOfOthers returns the records of a damaged block that can be seen to belong to other sessions, unchanged.
// Everything else is dropped, because a fragment that has lost its subject may be part of a forgotten event.
func recordsOfOthers(data []byte, sessions []string) []byte {
	return blocks.Select(data, func(m blocks.Message) bool {
		session := strings.TrimPrefix(m.Subject, events.LogSubject(""))
		// The subject and the event must agree. A damaged length can make a record swallow the next ones, whose
		// binary prefixes have zero bytes, which JSON never has.
		whole := hasEventOf(m.Body, session) && !bytes.Contains(m.Body, []byte{0})
		return whole && !slices.Contains(sessions, session)
	})
}

// linesOfOthers returns a file that is no block, such as an export, without the lines that hold the sessions' events.
func linesOfOthers(data []byte, sessions []string) (kept []byte) {
	for line := range bytes.Lines(data) {
		if !slices.ContainsFunc(sessions, func(session string) bool { return hasEventOf(line, session) }) {
			kept = append(kept, line...)
		}
	}
	return kept
}

// hasEventOf looks for a session as the subject of a CloudEvent. It does not parse, since the JSON may be damaged.
// An imported event may have a space after the colon.
func hasEventOf(data []byte, session string) bool {
	return bytes.Contains(data, []byte(`"subject":"`+session+`"`)) ||
		bytes.Contains(data, []byte(`"subject": "`+session+`"`))
}
