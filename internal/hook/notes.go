package hook

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/ponder/ponder/internal/store"
)

// notes are what the hooks remember of one conversation: ids and hashes, and no text. Losing them costs only a hint.
type notes struct {
	// Sessions are those that Ponder's tools have named in the conversation, the latest last.
	Sessions []string `json:"sessions,omitempty"`
	// Folder is a hash of the project that the latest of them was named in, and Named is when.
	Folder string    `json:"folder,omitempty"`
	Named  time.Time `json:"named,omitzero"`

	// Began is when the conversation started, if its project has lasting clauses. Told has those that it was given.
	Began time.Time `json:"began,omitzero"`
	Told  []string  `json:"told,omitempty"`
	// Reminded lists the states of the work for which the agent has been sent back to verify, the latest last.
	Reminded []string `json:"reminded,omitempty"`
	// InThisTurn counts the reminders since the user last spoke. Verdicts is how many the work had at the last one.
	InThisTurn int `json:"in_this_turn,omitempty"`
	Verdicts   int `json:"verdicts,omitempty"`
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// appendUpTo appends an item to a list, and drops the oldest items if there are then more than most.
func appendUpTo(list []string, item string, most int) []string {
	return append(list[max(0, len(list)-most+1):], item)
}

// fileName returns the name of a conversation's files in the spool.
func (h Hook) fileName(e event) string { return digest(h.Host.name + " " + e.conversation) }

// read returns one of a conversation's files. If it is missing or damaged, the value is empty.
func read[T any](h Hook, e event, kind store.Kind) T {
	var value, empty T
	if !h.Spool.Read(h.fileName(e), kind, &value) {
		return empty
	}
	return value
}

func (h Hook) readNotes(e event) notes { return read[notes](h, e, store.Notes) }

// edit changes one of a conversation's files under a lock, since a host may run several hooks at once.
// It reports whether it could, and warns if not.
func edit[T any](ctx context.Context, h Hook, e event, kind store.Kind, change func(*T)) bool {
	lock := flock.New(string(h.Spool) + ".lock")
	defer lock.Close()
	err := os.MkdirAll(string(h.Spool), 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 5*time.Millisecond)
	}
	if err == nil {
		h.Spool.Tidy()
		value := read[T](h, e, kind)
		change(&value)
		err = h.Spool.Write(h.fileName(e), kind, value)
	}
	if err != nil {
		h.Warn(err)
	}
	return err == nil
}

func (h Hook) editNotes(ctx context.Context, e event, change func(*notes)) bool {
	return edit(ctx, h, e, store.Notes, change)
}

// inherit gives a forked conversation its parent's sessions. No host says which conversation that is, so it takes the
// one that last used Ponder in the same project.
func (h Hook) inherit(ctx context.Context, e event) {
	if len(h.readNotes(e).Sessions) > 0 {
		return
	}
	var parent notes
	project := digest(e.project())
	for _, name := range h.Spool.Names(store.Notes) {
		var other notes
		if h.Spool.Read(name, store.Notes, &other) && other.Folder == project && other.Named.After(parent.Named) {
			parent = other
		}
	}
	if len(parent.Sessions) > 0 {
		h.editNotes(ctx, e, func(n *notes) { n.Sessions = parent.Sessions })
	}
}
