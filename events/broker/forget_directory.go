package broker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ponder/ponder/internal/atomicfile"
)

// The log's stream denies deletion, and no update can lift that. So in a data directory the journal is rewritten,
// and the stream is made again from it. The request is a file, and whichever process next takes the lock carries it out
// before it starts its server. A crash at any point therefore leaves work that the next owner finishes.

const (
	requestsFolder   = "forgetting"   // holds an empty file named after each session that is yet to be erased
	eraseFailureFile = "forget.error" // why the last owner could not erase them
)

// eraseInDirectory leaves a request for each session, and has the server restarted until they have been carried out.
// The restart also empties the work queue, which is in memory.
func (c *Conn) eraseInDirectory(ctx context.Context, sessions []string) error {
	if err := c.dir.requestErasure(sessions); err != nil {
		return err
	}
	waiting := func() bool {
		return slices.ContainsFunc(sessions, func(session string) bool {
			_, err := os.Stat(filepath.Join(c.dir.file(requestsFolder), session))
			return !errors.Is(err, fs.ErrNotExist)
		})
	}
	for try := 0; try < 3 && waiting(); try++ {
		if err := c.restartOwner(ctx); err != nil {
			return err
		}
	}
	if !waiting() {
		for _, parent := range copyParents() {
			removeAbandonedCopies(parent) // A reader that was killed may have left a copy of the log.
		}
		return nil
	}
	if reason, _ := os.ReadFile(c.dir.file(eraseFailureFile)); len(reason) > 0 {
		return errors.New(string(reason))
	}
	if pid := c.dir.otherOwner(); pid != 0 {
		return fmt.Errorf("process %d owns %s and does not give it up; end that process", pid, c.place)
	}
	return fmt.Errorf("the files of %s cannot be rewritten; check that its disk has room", c.place)
}

func (d *directory) requestErasure(sessions []string) error {
	folder := d.file(requestsFolder)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	for _, session := range sessions {
		if err := os.WriteFile(filepath.Join(folder, session), nil, 0o600); err != nil {
			return err
		}
	}
	_ = os.Remove(d.file(eraseFailureFile)) // It is about an earlier request, if it is there at all.
	return errors.Join(atomicfile.SyncFolder(folder), atomicfile.SyncFolder(d.path))
}

func (d *directory) erasureRequests() (sessions []string) {
	entries, _ := os.ReadDir(d.file(requestsFolder)) // Usually there is no such folder.
	for _, entry := range entries {
		sessions = append(sessions, entry.Name())
	}
	return sessions
}

// ifRoomToErase returns some requests, or none if the disk cannot take a new copy of the log. The requester then reads
// why. A later owner erases, and until then the other sessions stay in reach.
func (d *directory) ifRoomToErase(requests []string) []string {
	room := d.roomToMend()
	if len(requests) > 0 && freeBytes(d.path) < room {
		_ = d.replace(eraseFailureFile, fmt.Appendf(nil, "the disk of %s needs %d MB of room", d.path, room>>20+1))
		return nil
	}
	return requests
}

// finishErasure ends the requests for some sessions, which both copies of the log no longer have.
func (d *directory) finishErasure(sessions []string) error {
	if err := d.eraseSetAside(sessions); err != nil {
		return err
	}
	_ = os.Remove(d.file(eraseFailureFile))
	for _, session := range sessions {
		afterEraseStep()
		_ = os.Remove(filepath.Join(d.file(requestsFolder), session)) // If it stays, the work is only repeated.
	}
	return nil
}

// afterEraseStep is called between the steps that change a store. Tests crash there.
var afterEraseStep = func() {}

// replaceSynced gives a file new content. Even after a power cut it has all of the old content or all of the new.
func replaceSynced(path string, content []byte) error {
	defer afterEraseStep()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	options := atomicfile.Options{Sync: true, Temporary: path + ".new", BeforeRename: afterEraseStep}
	return atomicfile.Write(path, content, options)
}
