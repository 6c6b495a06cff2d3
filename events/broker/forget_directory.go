package broker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ponder/ponder/events/internal/blocks"
	"github.com/ponder/ponder/internal/atomicfile"
)

// The log's stream denies deletion, and no update can lift that. So in a data directory the files are rewritten
// while no server has them open. The request is a file, and whichever process next takes the lock carries it out
// before it starts its server. A crash at any point therefore leaves work that the next owner finishes.

const (
	requestsFolder   = "forgetting"   // holds an empty file named after each session that is yet to be erased
	eraseFailureFile = "forget.error" // why the last owner could not erase them
	restartSubject   = "ponder.owner.restart"
	unfinishedSuffix = ".tmp" // of a file that is to replace another, as NATS names its own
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

// restartOwner asks the owner to stop its server, and waits until some process serves again.
// If the owner does not react within two seconds, it just returns.
func (c *Conn) restartOwner(ctx context.Context) error {
	link := c.Link()
	if c.NATS.Publish(restartSubject, nil) == nil {
		select {
		case <-link.Done():
		case <-ctx.Done():
		case <-time.After(2 * time.Second):
		}
	}
	return c.Do(ctx, "wait for the files to be rewritten", func(ctx context.Context) error {
		if !c.NATS.IsConnected() || c.NATS.FlushWithContext(ctx) != nil {
			return nats.ErrDisconnected
		}
		return nil
	})
}

// restartOnRequest makes this process give the directory up, if it is the owner, when a session is to be erased.
func (c *Conn) restartOnRequest() error {
	_, err := c.NATS.Subscribe(restartSubject, func(*nats.Msg) {
		if len(c.dir.erasureRequests()) > 0 {
			c.Suspend(func() {})
		}
	})
	return err
}

func (d *directory) erasureRequests() (sessions []string) {
	entries, _ := os.ReadDir(d.file(requestsFolder)) // Usually there is no such folder.
	for _, entry := range entries {
		sessions = append(sessions, entry.Name())
	}
	return sessions
}

// eraseRequested carries out the requests. The caller must hold the lock, must have salvaged the store, and must
// not have started its server.
// A failure is left for the requester to read, because it must not stop anyone from using the other sessions.
func (d *directory) eraseRequested() {
	sessions := d.erasureRequests()
	if len(sessions) == 0 {
		return
	}
	err := blocks.Store(d.path).Edit(newEraser(sessions).erase, replaceBlock)
	if err := errors.Join(err, eraseSetAside(d.path, sessions)); err != nil {
		_ = d.replace(eraseFailureFile, []byte(err.Error()))
		return
	}
	_ = os.Remove(d.file(eraseFailureFile))
	for _, session := range sessions {
		afterEraseStep()
		_ = os.Remove(filepath.Join(d.file(requestsFolder), session)) // If it stays, the work is only repeated.
	}
}

// replaceBlock first removes the server's index, which has the old size of the block. The server makes it again.
func replaceBlock(path string, content []byte) error {
	folder := filepath.Dir(path)
	if err := os.Remove(filepath.Join(folder, "index.db")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := atomicfile.SyncFolder(folder); err != nil {
		return err
	}
	afterEraseStep()
	return replaceSynced(path, content)
}

// afterEraseStep is called between the steps that change a store. Tests crash there.
var afterEraseStep = func() {}

// replaceSynced gives a file new content. Even after a power cut it has all of the old content or all of the new.
func replaceSynced(path string, content []byte) error {
	defer afterEraseStep()
	options := atomicfile.Options{Sync: true, Temporary: path + unfinishedSuffix, BeforeRename: afterEraseStep}
	return atomicfile.Write(path, content, options)
}
