package blocks

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// uncutSuffix ends the name of a block's copy that waits in the damaged folder to be put back.
const uncutSuffix = ".uncut"

// A Rescue keeps the blocks that a running server is about to cut, until that server has stopped.
// Nothing that the server does after the first Keep may be acknowledged, because PutBack can undo it.
type Rescue struct {
	Store Store

	mu sync.Mutex
	// kept has the path of each block, and its content if there was no room for a copy on the disk.
	kept map[string][]byte
}

// Keep saves a block as it is now, unless it has done so already.
func (r *Rescue) Keep(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, done := r.kept[path]; done {
		return
	}
	if r.kept == nil {
		r.kept = map[string][]byte{}
	}
	data, err := os.ReadFile(path)
	r.kept[path] = nil
	copyPath := filepath.Join(string(r.Store), DamagedFolder, filepath.Base(path)+uncutSuffix)
	if err == nil && WriteFile(copyPath, data) != nil {
		r.kept[path] = data
	}
}

// Begun reports whether Keep has been called.
func (r *Rescue) Begun() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.kept != nil
}

// PutBack gives each kept block its content back, including those that a killed process kept.
// The blocks are then still damaged, and have to be salvaged. No server may be running.
func (r *Rescue) PutBack() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for path, data := range r.kept {
		if data == nil {
			continue
		}
		if err := errors.Join(removeIfPresent(r.Store.indexPath()), overwrite(path, data)); err != nil {
			return err
		}
		r.kept[path] = nil
	}
	folder := filepath.Join(string(r.Store), DamagedFolder)
	entries, _ := os.ReadDir(folder) // Usually there is no such folder.
	for _, entry := range entries {
		name, isCopy := strings.CutSuffix(entry.Name(), uncutSuffix)
		if !isCopy {
			continue
		}
		if err := removeIfPresent(r.Store.indexPath()); err != nil {
			return err
		}
		// The cut block is kept too, because after a crash an earlier release may have added events to it.
		path := filepath.Join(r.Store.folder(), name)
		cut := filepath.Join(folder, time.Now().UTC().Format("cut-20060102-150405.000000-")+name)
		if err := os.Rename(path, cut); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.Rename(filepath.Join(folder, entry.Name()), path); errors.Is(err, fs.ErrNotExist) {
			continue // The store has been removed as a whole.
		} else if err != nil {
			return err
		}
	}
	return nil
}

// overwrite replaces a file's content in place, so it needs no room for a second copy.
// data is the only copy of some events, so on a full disk it waits a while for room.
func overwrite(path string, data []byte) error {
	const roomTimeout = 20 * time.Second
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	for deadline := time.Now().Add(roomTimeout); ; time.Sleep(50 * time.Millisecond) {
		if _, err = file.WriteAt(data, 0); err == nil {
			return errors.Join(file.Truncate(int64(len(data))), file.Sync())
		}
		if !errors.Is(err, syscall.ENOSPC) || time.Now().After(deadline) {
			return err
		}
	}
}
