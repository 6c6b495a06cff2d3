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
	"syscall"
	"time"

	"github.com/ponder/ponder/internal/atomicfile"
)

// A directory is a data directory that many processes share. NATS takes no
// lock on its store, and two servers on one store destroy it, so the process
// that holds the file lock runs the server and the others are its clients.
//
// A directory is the connection's dialer, and every dial first tries the lock.
// Taking over from a dead owner is therefore just the client's own reconnect.
type directory struct {
	path        string
	options     Options
	keeper      atomic.Pointer[keeper]    // nil unless this process is the owner
	wantedBytes atomic.Uint64             // the room that the last start lacked, or 0
	failure     atomic.Pointer[error]     // why this process's server cannot store
	current     atomic.Pointer[dialled]   // the last connection that Dial made
	copied      atomic.Pointer[directory] // nil unless this process reads from a copy

	mu     sync.Mutex
	lock   *ownerLock
	server *embedded // nil unless this process is the owner
	closed bool
	stuck  error // set once a server has hung, and cannot be stopped
}

// An address is how the owner tells others where its server listens.
type address struct {
	PID  int    `json:"pid"`
	Addr string `json:"addr"`
}

const (
	addressFile = "owner.json"
	storeFolder = "jetstream"
	tokenFile   = "nats.token" // made once, so that outside clients keep their credentials
)

var errCannotServe = errors.New("cannot open the store")

func openDirectory(o Options) (*directory, error) {
	path := o.DataDir
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	return &directory{path: path, options: o, lock: newOwnerLock(path)}, nil
}

// Dial implements nats.CustomDialer.
func (d *directory) Dial(_, _ string) (net.Conn, error) {
	conn, err := d.dial()
	if err != nil {
		return nil, err
	}
	d.current.Store(conn)
	return conn.Conn, nil
}

// dial connects to the directory's server, and starts it if no process runs it.
func (d *directory) dial() (*dialled, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, net.ErrClosed
	}
	if d.server != nil {
		d.checkServer()
	}
	if d.server == nil && d.copied.Load() == nil {
		if err := d.findServer(); err != nil {
			err = fmt.Errorf("%w: %w", errCannotServe, err)
			d.failure.Store(&err)
			return nil, err
		}
	}
	conn := &dialled{store: stat(d.file(storeFolder)), lock: stat(d.file(lockFile))}
	var err error
	conn.Conn, err = d.connect()
	return conn, err
}

// findServer makes this process the owner if the directory has none.
// If a full or read-only directory leaves it with no server to reach, it opens a copy. The caller must hold d.mu.
func (d *directory) findServer() error {
	if d.stuck != nil {
		return d.stuck
	}
	hasStore := d.hasLog()
	if !hasStore && d.current.Load() != nil {
		return errRemoved // To go on with an empty log would hide the loss.
	}
	err := d.tryToOwn()
	d.wantedBytes.Store(0)
	if err != nil && freeBytes(d.path) < d.roomToMend() {
		d.wantedBytes.Store(d.roomToMend())
	}
	hasServer := d.server != nil || err == nil && stat(d.file(addressFile)) != nil
	if hasServer || !hasStore {
		return err
	}
	cause := d.probe(0)
	if cause == nil {
		return err
	}
	if err := d.openCopy(); err != nil {
		return fmt.Errorf("%w, and %w", cause, err)
	}
	d.failure.Store(nil)
	return nil
}

// hasLog reports whether the directory has either copy of a log.
func (d *directory) hasLog() bool {
	return stat(d.file(storeFolder)) != nil || stat(d.file(journalFile)) != nil
}

// connect connects to the copy's server, to this process's own, or to the owner's. The caller must hold d.mu.
func (d *directory) connect() (net.Conn, error) {
	if copied := d.copied.Load(); copied != nil {
		return copied.dial()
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
	if won, err := d.lock.tryLock(); err != nil || !won {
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
	// A stream whose files looked sound may still be short of events when the server has opened it.
	if err = d.serve(); errors.Is(err, errNotKept) && !errors.Is(err, syscall.ENOSPC) {
		d.stopServer()
		if err = errors.Join(d.stuck, d.replace(rebuildFile, nil)); err == nil {
			err = d.serve()
		}
	}
	if err != nil {
		return err
	}
	go d.watchServer(d.keeper.Load())
	// Others see the address only once the streams exist. On a full disk they see it once there is room.
	if err := d.publish(); errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// serve mends the log, and starts the server and the keeper of the journal. The caller must hold d.mu and the lock.
func (d *directory) serve() error {
	reached, err := d.mend()
	if err != nil {
		return err
	}
	var server *embedded
	var k *keeper
	isStuck := d.hangsIn(func() {
		if server, err = startEmbedded(d.path, d.token()); err == nil {
			k, err = d.startKeeper(server, reached)
			k.failed.Store(err != nil)
		}
	})
	if isStuck {
		return d.stuck
	}
	d.server = server
	d.keeper.Store(k)
	return err
}

// hangsIn calls a function that starts or stops the server, and reports whether damage has made that hang.
// This process then keeps the lock, and never serves again. The caller must hold d.mu.
func (d *directory) hangsIn(call func()) bool {
	if d.stuck = d.unlessStuck(call); d.stuck != nil && d.options.OnStuck != nil {
		d.options.OnStuck(d.stuck)
	}
	return d.stuck != nil
}

// publish writes the server's token and address, unless the files have them already. The caller must hold d.mu.
func (d *directory) publish() error {
	if d.token() != d.server.secret {
		if err := d.replace(tokenFile, []byte(d.server.secret)); err != nil {
			return err
		}
	}
	own := address{PID: os.Getpid(), Addr: d.server.Addr().String()}
	if published, _ := d.readAddress(); published == own {
		return nil
	}
	text, err := json.Marshal(own)
	if err != nil {
		return err
	}
	return d.replace(addressFile, text)
}

func (d *directory) file(name string) string { return filepath.Join(d.path, name) }

// replace writes a file atomically, so that no process sees half of it. Only the user can read the file.
// Only the owner of the directory may call it.
func (d *directory) replace(name string, content []byte) error {
	return atomicfile.Write(d.file(name), content, atomicfile.Options{Temporary: d.file(name + ".new")})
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

// openError returns the reason why the last dial could not open the store, or nil. d may be nil.
func (d *directory) openError() error {
	if err := d.storageError(); errors.Is(err, errCannotServe) {
		return err
	}
	return nil
}

// otherOwner returns the id of the process that owns the directory.
// It returns 0 if that is this process, or if there is no owner. d may be nil.
func (d *directory) otherOwner() int {
	if d == nil {
		return 0
	}
	owner, err := d.readAddress()
	if err != nil || owner.PID == os.Getpid() {
		return 0
	}
	return owner.PID
}

// release gives up the directory. It closes the store before it unlocks, so that two servers
// never have the store open together. The caller must hold d.mu.
func (d *directory) release() {
	d.dropCopy()
	d.stopServer()
	if d.stuck == nil {
		d.lock.unlock()
	}
}

// stopServer stops this process's server, if it has one. If that has hung on a damaged file, it sets d.stuck.
// The caller must hold d.mu.
func (d *directory) stopServer() {
	if d.server == nil {
		return
	}
	server, k, owns := d.server, d.keeper.Swap(nil), d.stillOwns()
	d.server = nil
	if owns {
		_ = os.Remove(d.file(addressFile)) // the next owner removes it too
	}
	var reached tally
	var isSound bool
	isStuck := d.hangsIn(func() {
		k.checkAll() // This takes in what a client of an earlier release has written.
		reached, isSound = k.stop()
		server.stop()
	})
	switch {
	case isStuck || !owns:
	case isSound && d.storageError() == nil:
		d.leaveStamp(reached)
	default:
		_ = os.Remove(d.file(stampFile)) // If it stays, a later look finds the fault again.
	}
}

func (d *directory) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	d.release()
}
