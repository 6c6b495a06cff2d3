package broker

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const lockFile = "owner.lock"

// An ownerLock is the right to run the server of a data directory. It is two file locks.
// The directory itself is locked, because a user can delete a file. The file owner.lock is locked too, because some
// systems cannot lock a directory.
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

// tryLock takes both locks or neither.
func (l *ownerLock) tryLock() (won bool, err error) {
	// After an error, as on Windows and some network file systems, the file's lock has to do.
	if free, err := l.folder.TryLock(); err == nil && !free {
		return false, nil
	}
	won, err = l.file.TryLock()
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

// stat returns nil for a file that cannot be found.
func stat(path string) fs.FileInfo {
	info, _ := os.Stat(path)
	return info
}

// sameFile is like os.SameFile, but two missing files are also the same.
func sameFile(a, b fs.FileInfo) bool {
	return a == nil && b == nil || os.SameFile(a, b)
}
