package broker

import (
	"cmp"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/gofrs/flock"
)

const lockFile = "owner.lock"

// An ownerLock is the right to run the server of a data directory. It is two file locks.
// The first release knows only the one on owner.lock. But a user can delete that file,
// so the directory itself is locked too.
type ownerLock struct {
	folder *flock.Flock
	file   *flock.Flock
}

func newOwnerLock(path string) *ownerLock {
	return &ownerLock{
		folder: flock.New(path, flock.SetFlag(os.O_RDONLY)),
		file:   flock.New(filepath.Join(path, lockFile)),
	}
}

// tryLock takes both locks or neither. published is the content of owner.json, and is zero if there is none.
func (l *ownerLock) tryLock(published address) (won bool, err error) {
	// Windows and some network file systems cannot lock a directory. There the file's lock has to do.
	if free, err := l.folder.TryLock(); err == nil && !free {
		return false, nil
	}
	if !l.hasOwnerWithoutLock(published) {
		won, err = l.file.TryLock()
	}
	if !won {
		l.unlock()
	}
	return won, err
}

// renew locks a new owner.lock if the locked one has been deleted or replaced.
// It returns false if another process has locked the new one first.
func (l *ownerLock) renew() bool {
	if held, err := l.file.Stat(); err != nil || sameFile(held, stat(l.file.Path())) {
		return true
	}
	next := flock.New(l.file.Path())
	won, err := next.TryLock()
	if won {
		_ = l.file.Unlock()
		l.file = next
	}
	return won || err != nil // If the file cannot be made, nobody else has it either.
}

// unlock ignores errors, because the locks are also released when the process ends.
func (l *ownerLock) unlock() {
	_ = l.file.Unlock()
	_ = l.folder.Unlock()
}

// hasOwnerWithoutLock reports whether a process of the first release still runs the server,
// although its owner.lock has been deleted. That release does not lock the directory.
func (l *ownerLock) hasOwnerWithoutLock(published address) bool {
	missing := stat(l.file.Path()) == nil
	if runtime.GOOS == "linux" {
		deleted := realLockPath(l.folder.Path()) + " (deleted)"
		if missing {
			return stat(filepath.Join(l.folder.Path(), storeFolder)) != nil && processWithOpen(deleted) != 0
		}
		return hasOpen(published.PID, deleted)
	}
	if !missing || published.Addr == "" {
		return false
	}
	// The system accepts a connection even for a process that is frozen.
	conn, err := net.DialTimeout("tcp", published.Addr, time.Second)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// lockHolder returns the id of another process that has a directory's owner.lock open, or 0 if none can be found.
func lockHolder(folder string) int {
	path := realLockPath(folder)
	return cmp.Or(processWithOpen(path+" (deleted)"), processWithOpen(path))
}

// realLockPath returns the path of a directory's owner.lock as /proc shows it.
func realLockPath(folder string) string {
	folder, _ = filepath.Abs(folder)
	folder, _ = filepath.EvalSymlinks(folder) // After an error the path matches no open file.
	return filepath.Join(folder, lockFile)
}

// processWithOpen returns the id of another process that has a file open, or 0. It works only on Linux.
func processWithOpen(path string) int {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && pid != os.Getpid() && hasOpen(pid, path) {
			return pid
		}
	}
	return 0
}

func hasOpen(pid int, path string) bool {
	folder := filepath.Join("/proc", strconv.Itoa(pid), "fd")
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if target, _ := os.Readlink(filepath.Join(folder, entry.Name())); target == path {
			return true
		}
	}
	return false
}

// stat returns nil for a file that cannot be found.
func stat(path string) fs.FileInfo {
	info, _ := os.Stat(path)
	return info
}

// sameFile is like os.SameFile, but two missing files are also the same.
func sameFile(a, b fs.FileInfo) bool {
	return a == nil && b == nil || os.SameFile(a, b)
}
