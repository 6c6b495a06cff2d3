package hook

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/ponder/ponder/internal/atomicfile"
)

// notes are what the hooks remember of one conversation. They are kept in a small file, and not in the log, so that an
// ordinary command opens no store. Losing them costs only a hint.
type notes struct {
	// Failures holds the output of each failure since a command last succeeded, by a digest of the command.
	Failures map[string][]string `json:"failures,omitempty"`
	// Sessions are those that Ponder's tools have named in the conversation, the latest last.
	Sessions []string `json:"sessions,omitempty"`
	// Reminded lists the contracts for which the agent has been sent back to verify.
	Reminded []string `json:"reminded,omitempty"`
}

// keepNotes is how long the notes of a conversation outlive its last change.
const keepNotes = 14 * 24 * time.Hour

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

func (h Hook) notesFile(e event) string {
	return filepath.Join(h.NotesFolder, digest(h.Host.name+" "+e.conversation)+".json")
}

// readNotes returns a conversation's notes. If they are missing or damaged, they are empty.
func (h Hook) readNotes(e event) notes {
	var n notes
	text, _ := os.ReadFile(h.notesFile(e))
	if json.Unmarshal(text, &n) != nil {
		n = notes{}
	}
	if n.Failures == nil {
		n.Failures = map[string][]string{}
	}
	return n
}

// changeNotes changes a conversation's notes under a lock, since a host may run several hooks at once.
func (h Hook) changeNotes(ctx context.Context, e event, change func(*notes)) error {
	if err := os.MkdirAll(h.NotesFolder, 0o700); err != nil {
		return err
	}
	lock := flock.New(h.NotesFolder + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	path := h.notesFile(e)
	if _, err := os.Stat(path); err != nil {
		h.removeOldNotes()
	}
	n := h.readNotes(e)
	change(&n)
	text, err := json.Marshal(n)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, text, atomicfile.Options{})
}

// removeOldNotes is best effort: what it cannot remove now, the next new conversation will.
func (h Hook) removeOldNotes() {
	entries, _ := os.ReadDir(h.NotesFolder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepNotes {
			_ = os.Remove(filepath.Join(h.NotesFolder, entry.Name()))
		}
	}
}
