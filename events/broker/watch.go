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

const watchInterval = 100 * time.Millisecond

var (
	errRemoved = errors.New("its log was removed or moved while this process was using it; " +
		"put it back, or start Ponder again for an empty log")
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

// watchServer keeps checking the server that has just started, for as long as it runs. The caller must hold d.mu.
func (d *directory) watchServer() {
	server := d.server
	go d.watch(watchInterval, func() bool {
		if d.server == server {
			d.checkServer()
		}
		return d.server == server
	})
}

// checkServer stops this process's server if it must not go on, and otherwise restores the files
// that others need to find it. The caller must hold d.mu, and d.server must not be nil.
func (d *directory) checkServer() {
	// A server that has failed to write never writes again. The next dial starts a new one.
	if !d.stillOwns() || d.storageError() != nil || d.server.rescue.Begun() || d.server.mirror.FindsCut() {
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
