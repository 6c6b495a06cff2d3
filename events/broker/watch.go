package broker

import (
	"errors"
	"io/fs"
	"net"
	"time"
)

// A data directory can change under a running server: files are deleted, the disk fills, the whole directory goes.
// The owner checks for that on a timer, even when it is idle. Every process also checks before and after each
// operation, so that no result counts which came from a server that should have stopped.

const (
	watchInterval = time.Second
	// stuckTimeout is how long a server may give no answer before its files are looked at.
	stuckTimeout = 3 * time.Second
)

var (
	errRemoved = errors.New("its log was removed or moved while this process was using it; " +
		"put it back, or start Ponder again for an empty log")
	errStuck        = errors.New("damage has made its server hang; end this process, and the next one mends the log")
	errFilesChanged = errors.New("its files keep being replaced")
)

// watch calls check on a timer, with d.mu held, until check returns false.
func (d *directory) watch(interval time.Duration, check func() bool) {
	for again := true; again; {
		time.Sleep(interval)
		d.mu.Lock()
		again = check()
		d.mu.Unlock()
	}
}

// watchServer keeps checking a keeper's server, for as long as that runs.
func (d *directory) watchServer(k *keeper) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for d.keeper.Load() == k {
		select {
		case <-ticker.C:
		case <-k.server.woken:
		}
		stuck := d.unlessStuck(func() {
			if err := k.server.storageError(); err != nil && d.keeper.Load() == k {
				d.failure.Store(&err)
			}
			k.checkAll()
		})
		if stuck != nil {
			k.failed.Store(true)
		}
		d.mu.Lock()
		if d.keeper.Load() == k {
			d.checkServer()
		}
		d.mu.Unlock()
	}
}

// unlessStuck calls a function that waits for the server. It gives up if that is slow, and the stream is damaged.
//
// A record with a flipped bit can claim a position that is billions too high. NATS then lists every position
// in between, which takes more and more memory, and cannot be interrupted.
func (d *directory) unlessStuck(call func()) error {
	done := make(chan struct{})
	go func() {
		defer close(done)
		call()
	}()
	for {
		select {
		case <-done:
			return nil
		case <-time.After(stuckTimeout):
		}
		_, _ = d.compareLive() // Only its mark matters here.
		select {
		case <-done: // This process may only have been frozen.
			return nil
		case <-time.After(time.Second):
			if stat(d.file(rebuildFile)) != nil {
				return errStuck
			}
		}
	}
}

// checkServer stops this process's server if it must not go on, and otherwise restores the files
// that others need to find it. The caller must hold d.mu, and d.server must not be nil.
func (d *directory) checkServer() {
	// A server that has failed to write never writes again. The next dial starts a new one.
	if !d.stillOwns() || d.storageError() != nil || d.keeper.Load().failed.Load() {
		d.release()
		return
	}
	_ = d.publish() // The next check tries again.
}

// stillOwns reports whether the server's store is still in the directory, and no other process has taken the lock.
// If not, the files there may be another owner's. The caller must hold d.mu, and d.server must not be nil.
func (d *directory) stillOwns() bool {
	return d.server.hasStore(d.file(storeFolder)) && d.lock.renew()
}

// A dialled connection remembers which files the directory had when it was made.
type dialled struct {
	net.Conn
	store, lock fs.FileInfo
}

// confirm returns an error if the store or the lock is not the one that the connection was made to.
// It then closes the connection, so that the next dial finds out who the owner is. d may be nil.
func (d *directory) confirm() error {
	if d == nil {
		return nil
	}
	conn := d.current.Load()
	if conn == nil || sameFile(conn.store, stat(d.file(storeFolder))) && sameFile(conn.lock, stat(d.file(lockFile))) {
		return nil
	}
	_ = conn.Close()
	return errFilesChanged
}
