package broker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/internal/blocks"
)

// embedded is a NATS server in this process.
type embedded struct {
	*server.Server
	secret string
	// store is the store's folder. It is kept open, so that no new folder can be given the same inode number.
	store *os.File
	// rescue keeps the blocks that the server finds damaged.
	rescue *blocks.Rescue
	// mirror has the newest blocks, in case the server cuts one with no warning.
	mirror *blocks.Mirror
}

// startEmbedded starts a server on a random loopback port and creates the streams.
// If its storage fails, now or later, the error is stored in failure.
func startEmbedded(dir, secret string, failure *atomic.Pointer[error]) (*embedded, error) {
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, Authorization: secret, NoSigs: true,
		JetStream: true, StoreDir: dir,
		SyncAlways: true, // by default NATS acknowledges first and syncs every two minutes
		MaxPayload: 8 << 20,
		// The disk is the only limit. The default, a share of the space free at
		// start-up, would refuse a large log on a nearly full disk.
		JetStreamMaxStore: 1 << 60, JetStreamMaxMemory: 1 << 32,
	})
	if err != nil {
		return nil, err
	}
	store := blocks.Store(dir)
	e := &embedded{Server: s, secret: secret, rescue: &blocks.Rescue{Store: store}, mirror: store.Mirror()}
	s.SetLogger(storageErrorLogger{failure, e.rescue}, false, false)
	s.Start()
	if err = e.prepare(secret, failure); err == nil {
		e.store, err = os.Open(filepath.Join(dir, storeFolder))
	}
	if err != nil {
		if cause := failure.Load(); cause != nil {
			err = *cause
		}
		e.stop()
		return nil, err
	}
	return e, nil
}

// prepare waits until the server is ready, and then creates the streams.
func (e *embedded) prepare(secret string, failure *atomic.Pointer[error]) error {
	if failure.Load() != nil || !e.ReadyForConnections(time.Minute) {
		return errors.New("the embedded server did not start")
	}
	nc, err := nats.Connect("", nats.InProcessServer(e), nats.Token(secret))
	if err != nil {
		return err
	}
	defer nc.Close()
	js, err := jetstream.New(nc)
	if err != nil {
		return err
	}
	return makeStreams(context.Background(), js)
}

// stop shuts the server down, and waits until it has closed the store.
func (e *embedded) stop() {
	e.Shutdown()
	e.WaitForShutdown()
}

// putBack undoes the cuts that the server has made. The server must have stopped.
func (e *embedded) putBack() error { return errors.Join(e.rescue.PutBack(), e.mirror.PutBack()) }

// hasStore reports whether the folder at a path is still the one that the server opened.
func (e *embedded) hasStore(path string) bool {
	opened, err := e.store.Stat()
	return err == nil && sameFile(opened, stat(path))
}

// logLength returns the position of the log's last event, or 0 if it is not known.
func (e *embedded) logLength() uint64 {
	info, err := e.Jsz(&server.JSzOptions{Accounts: true, Streams: true})
	if err == nil {
		for _, account := range info.AccountDetails {
			for _, stream := range account.Streams {
				if stream.Name == events.LogStream {
					return stream.State.LastSeq
				}
			}
		}
	}
	return 0
}

// storageErrorLogger prints nothing, and keeps the first error that stops the server from storing.
// It is needed because the server's log has details that the server does not send to clients.
type storageErrorLogger struct {
	failure *atomic.Pointer[error]
	rescue  *blocks.Rescue
}

func (l storageErrorLogger) Fatalf(format string, args ...any) {
	err := fmt.Errorf(format, args...)
	l.failure.CompareAndSwap(nil, &err)
}

func (l storageErrorLogger) Errorf(format string, args ...any) {
	line := strings.ToLower(fmt.Sprintf(format, args...))
	for _, phrase := range []string{"no space", "out of", "permission denied", "read-only", "write error"} {
		if strings.Contains(line, phrase) {
			l.Fatalf(format, args...)
		}
	}
}

// Warnf also rescues a damaged block. The server gives this warning just before it cuts the file,
// and holds the block's lock meanwhile.
func (l storageErrorLogger) Warnf(format string, args ...any) {
	if !strings.Contains(format, "["+events.LogStream+"] indexCacheBuf corrupt") || len(args) == 0 {
		l.Errorf(format, args...)
		return
	}
	l.rescue.Keep(fmt.Sprint(args[0]))
	disconnectAll(string(l.rescue.Store))
}

// disconnectAll stops every process from using a data directory's server, until the owner's next check stops it.
// Without the address no process connects, and with another lock none trusts the connection that it has.
func disconnectAll(dir string) {
	_ = os.Remove(filepath.Join(dir, addressFile))
	_ = os.Remove(filepath.Join(dir, lockFile))
}

func (storageErrorLogger) Noticef(string, ...any) {}
func (storageErrorLogger) Debugf(string, ...any)  {}
func (storageErrorLogger) Tracef(string, ...any)  {}
