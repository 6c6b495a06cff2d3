package broker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/ponder/ponder/events"
)

// NATS cannot open a store without writing to it. So a process reads a full or read-only directory through a
// private copy, which takes no writes, and goes back to the directory when that can be written again.

// spareBytes is the room that a server needs beyond the event that it stores.
const spareBytes = 32 << 10

const copyPrefix = "ponder-copy-"

// probe returns the reason why the directory cannot take size more bytes, or nil if it can. d may be nil.
func (d *directory) probe(size int) error {
	if d == nil {
		return nil
	}
	if wanted := d.wantedBytes.Load(); wanted > 0 && freeBytes(d.path) < wanted {
		return fmt.Errorf("it needs %d MB for a second copy of its log: %w", wanted>>20+1, syscall.ENOSPC)
	}
	file, err := os.CreateTemp(d.path, "probe-")
	if err == nil {
		if os.Remove(file.Name()) != nil { // Windows cannot remove an open file. Elsewhere, a kill now leaves none.
			defer os.Remove(file.Name())
		}
		content := make([]byte, size+spareBytes)
		_, _ = rand.Read(content) // A file system that compresses would need no room for zeros.
		_, err = file.Write(content)
		if closeErr := file.Close(); err == nil {
			err = closeErr
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return errRemoved
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("it cannot be written: %w", pathErr.Err)
	}
	return err
}

// copyParents returns the folders that may hold a copy. Linux has one in memory.
// It comes first, because the usual one may be on the same full disk.
func copyParents() []string { return []string{"/dev/shm", os.TempDir()} }

// openCopy starts a server on a temporary copy of the directory. The caller must hold d.mu.
func (d *directory) openCopy() (err error) {
	for _, parent := range copyParents() {
		var copied *directory
		if copied, err = d.copyInto(parent); err == nil {
			d.copied.Store(copied)
			d.watchCopy(copied)
			return nil
		}
	}
	return fmt.Errorf("a copy to read from could not be made (set TMPDIR to a folder with room): %w", err)
}

func (d *directory) copyInto(parent string) (*directory, error) {
	removeAbandonedCopies(parent)
	path, err := os.MkdirTemp(parent, copyPrefix)
	if err != nil {
		return nil, err
	}
	copied := &directory{path: path, lock: newOwnerLock(path)}
	copied.mu.Lock()
	defer copied.mu.Unlock()
	_, _ = copied.lock.folder.TryLock() // This marks the copy as in use while it is being made.
	err = os.CopyFS(path, ownFiles{os.DirFS(d.path)})
	if err == nil {
		err = copied.tryToOwn()
	}
	if err == nil && copied.server == nil {
		err = errors.New("another process has locked the copy")
	}
	if err == nil {
		err = copied.server.seal()
	}
	if err != nil {
		copied.release()
		_ = os.RemoveAll(path)
		return nil, err
	}
	return copied, nil
}

// removeAbandonedCopies deletes the copies that killed processes have left in a folder.
func removeAbandonedCopies(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), copyPrefix) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		if !(&directory{path: path}).hasLog() {
			continue // Its process may not have locked it yet.
		}
		lock := newOwnerLock(path)
		if free, _ := lock.folder.TryLock(); free {
			_ = os.RemoveAll(path)
			lock.unlock()
		}
	}
}

// ownFiles is a data directory with only what a copy needs: the store, and the notes about its log.
type ownFiles struct{ fs.FS }

// ReadDir implements fs.ReadDirFS.
func (f ownFiles) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.FS, name)
	if name != "." {
		return entries, err
	}
	var needed []fs.DirEntry
	for _, entry := range entries {
		isNote := entry.Type().IsRegular() && strings.HasPrefix(entry.Name(), "log.")
		if isNote || entry.Name() == storeFolder {
			// Stat follows a link. A link in the copy would let its server write to the real store.
			info, err := fs.Stat(f.FS, entry.Name())
			if err != nil {
				return nil, err
			}
			needed = append(needed, fs.FileInfoToDirEntry(info))
		}
	}
	return needed, err
}

// seal makes the server refuse every append, from any client.
func (e *embedded) seal() error {
	stream, err := e.client.Stream(context.Background(), events.LogStream)
	if err != nil {
		return err
	}
	config := stream.CachedInfo().Config
	config.Sealed = true
	_, err = e.client.UpdateStream(context.Background(), config)
	return err
}

// watchCopy drops the copy when the directory can be written again, or has a new owner. The caller must hold d.mu.
func (d *directory) watchCopy(copied *directory) {
	before, _ := d.readAddress()
	go d.watch(time.Second, func() bool {
		if d.copied.Load() != copied {
			return false
		}
		if now, _ := d.readAddress(); now != before || d.probe(0) == nil {
			d.dropCopy()
		}
		return true
	})
}

// dropCopy stops the copy's server and deletes the copy, if there is one. The caller must hold d.mu.
func (d *directory) dropCopy() {
	if copied := d.copied.Load(); copied != nil {
		copied.close()
		d.copied.Store(nil)
		_ = os.RemoveAll(copied.path)
	}
}

// leaveCopy prepares for a write. If this process reads from a copy, it goes back to the directory,
// or returns the reason why it cannot. d may be nil.
func (d *directory) leaveCopy() error {
	if d == nil || d.copied.Load() == nil {
		return nil
	}
	if err := d.probe(0); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.dropCopy()
	return nil
}

// inUse returns the directory whose files this process reads: the copy if there is one, or else d. d may be nil.
func (d *directory) inUse() *directory {
	if d == nil {
		return nil
	}
	return cmp.Or(d.copied.Load(), d)
}
