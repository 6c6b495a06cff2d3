// Package atomicfile replaces a file in one step, so that neither a reader nor a crash ever meets half of it.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// Options say how to write a file. The zero Options write one that only the user can read, and do not sync it.
type Options struct {
	// Mode is the file's permissions. The default is 0600.
	Mode fs.FileMode
	// Sync makes the new content outlast a power cut.
	Sync bool
	// Temporary is the path at which the content is prepared. It must be on the same disk, and no other process may use
	// it. A fixed path is overwritten by the next try, so a crash leaves no copy for good. The default is a new name
	// beside the file.
	Temporary string
	// BeforeRename, if set, is called once the content is prepared. Tests crash there.
	BeforeRename func()
}

// Write gives a file new content. Its folder must exist. After an error the file has its old content or the new.
func Write(path string, content []byte, o Options) error {
	if o.Mode == 0 {
		o.Mode = 0o600
	}
	if o.Temporary == "" {
		o.Temporary = filepath.Join(filepath.Dir(path), "unfinished-"+rand.Text())
	}
	file, err := os.OpenFile(o.Temporary, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, o.Mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err == nil && o.Sync {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(o.Temporary))
	}
	if o.BeforeRename != nil {
		o.BeforeRename()
	}
	if err := os.Rename(o.Temporary, path); err != nil {
		return errors.Join(err, os.Remove(o.Temporary))
	}
	if o.Sync {
		return SyncFolder(filepath.Dir(path))
	}
	return nil
}

// SyncFolder makes the names in a folder outlast a power cut, where the system can do that.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	err = folder.Sync()
	if runtime.GOOS == "windows" || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}
