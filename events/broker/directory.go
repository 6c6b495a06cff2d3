package broker

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

// A directory is a data directory that many processes share. NATS takes no
// lock on its store, and two servers on one store destroy it, so the process
// that holds the file lock runs the server and the others are its clients.
//
// A directory is the connection's dialer, and every dial first tries the lock.
// Taking over from a dead owner is therefore just the client's own reconnect.
type directory struct {
	path    string
	lock    *flock.Flock
	failure atomic.Pointer[error] // why this process's server cannot store

	mu     sync.Mutex
	server *embedded // nil unless this process is the owner
	closed bool
}

// An address is how the owner tells others where its server listens.
type address struct {
	PID  int    `json:"pid"`
	Addr string `json:"addr"`
}

const (
	addressFile = "owner.json"
	tokenFile   = "nats.token" // made once, so that outside clients keep their credentials
)

var errCannotServe = errors.New("cannot open the store")

func openDirectory(path string) (*directory, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	return &directory{path: path, lock: flock.New(filepath.Join(path, "owner.lock"))}, nil
}

// Dial implements nats.CustomDialer.
func (d *directory) Dial(_, _ string) (net.Conn, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, net.ErrClosed
	}
	if d.server == nil {
		if err := d.tryToOwn(); err != nil {
			err = fmt.Errorf("%w: %w", errCannotServe, err)
			d.failure.Store(&err)
			return nil, err
		}
	}
	if d.server != nil {
		return d.server.InProcessConn()
	}
	owner, err := d.readAddress()
	if err != nil {
		return nil, err
	}
	return net.DialTimeout("tcp", owner.Addr, time.Second)
}

// tryToOwn takes the lock if it is free, starts the server and publishes its address.
// It is not an error if another process has the lock. The caller must hold d.mu.
func (d *directory) tryToOwn() (err error) {
	d.failure.Store(nil)
	if won, err := d.lock.TryLock(); err != nil || !won {
		return err
	}
	defer func() {
		if err != nil {
			d.release()
		}
	}()
	if err := os.Remove(d.file(addressFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if d.token() == "" {
		if err := d.replace(tokenFile, []byte(rand.Text())); err != nil {
			return err
		}
	}
	d.eraseRequested()
	if d.server, err = startEmbedded(d.path, d.token(), &d.failure); err != nil {
		return err
	}
	d.recordLength()
	// Others see the address only once the streams exist.
	text, err := json.Marshal(address{PID: os.Getpid(), Addr: d.server.Addr().String()})
	if err != nil {
		return err
	}
	return d.replace(addressFile, text)
}

func (d *directory) file(name string) string { return filepath.Join(d.path, name) }

// replace writes a file atomically, so that no process sees half of it. Only the user can read the file.
// Only the owner of the directory may call it.
func (d *directory) replace(name string, content []byte) error {
	if err := os.WriteFile(d.file(name+".new"), content, 0o600); err != nil {
		return err
	}
	return os.Rename(d.file(name+".new"), d.file(name))
}

func (d *directory) readAddress() (address, error) {
	var owner address
	text, err := os.ReadFile(d.file(addressFile))
	if err != nil {
		return owner, err
	}
	err = json.Unmarshal(text, &owner)
	return owner, err
}

func (d *directory) token() string {
	text, _ := os.ReadFile(d.file(tokenFile)) // without it the server refuses the connection, which says so
	return strings.TrimSpace(string(text))
}

// storageError returns the reason why this process's server cannot store events, or nil. d may be nil.
func (d *directory) storageError() error {
	if d == nil {
		return nil
	}
	if err := d.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// otherOwner returns the id of the process that owns the directory.
// It returns 0 if that is this process, or if there is no owner. d may be nil.
func (d *directory) otherOwner() int {
	if d == nil {
		return 0
	}
	if owner, err := d.readAddress(); err == nil && owner.PID != os.Getpid() {
		return owner.PID
	}
	return 0
}

// release gives up the directory. It closes the store before it unlocks, so that two servers
// never have the store open together. The caller must hold d.mu.
func (d *directory) release() {
	if d.server != nil {
		_ = os.Remove(d.file(addressFile)) // the next owner removes it too
		if d.storageError() == nil {
			d.recordLength()
		}
		d.server.Shutdown()
		d.server.WaitForShutdown()
		d.server = nil
	}
	_ = d.lock.Unlock() // if this fails, the lock is released when the process ends
}

func (d *directory) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	d.release()
}
