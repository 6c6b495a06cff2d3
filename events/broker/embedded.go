package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
)

// embedded is a NATS server in this process.
type embedded struct {
	*server.Server
	secret string
	// client is the owner's own connection to it.
	client jetstream.JetStream
	// store is the store's folder. It is kept open, so that no new folder can be given the same inode number.
	store *os.File
	// complaint is the last error that the server has logged, and woken asks the owner to look at the server now.
	complaint atomic.Pointer[error]
	woken     chan struct{}
}

// serverName tells every client that the server has a journal beside it. That of an earlier release has none.
const serverName = "ponder-data-directory"

func serverOptions(dir string) *server.Options {
	return &server.Options{
		ServerName: serverName, Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true,
		JetStream: true, StoreDir: dir,
		SyncAlways: true, // by default NATS acknowledges first and syncs every two minutes
		MaxPayload: 8 << 20,
		// The disk is the only limit. The default, a share of the space free at
		// start-up, would refuse a large log on a nearly full disk.
		JetStreamMaxStore: 1 << 60, JetStreamMaxMemory: 1 << 32,
	}
}

// startEmbedded starts a server on a random loopback port and creates the streams.
func startEmbedded(dir, secret string) (*embedded, error) {
	options := serverOptions(dir)
	options.Authorization = secret
	s, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	e := &embedded{Server: s, secret: secret, woken: make(chan struct{}, 1)}
	s.SetLogger(errorLogger{e}, false, false)
	s.Start()
	if err = e.prepare(); err == nil {
		e.store, err = os.Open(filepath.Join(dir, storeFolder))
	}
	if err != nil {
		e.stop()
		return nil, *cmp.Or(e.complaint.Load(), &err)
	}
	return e, nil
}

// prepare waits until the server is ready, and then creates the streams.
func (e *embedded) prepare() error {
	if !e.JetStreamEnabled() || !e.ReadyForConnections(time.Minute) {
		return errors.New("the embedded server did not start")
	}
	nc, err := nats.Connect("", nats.InProcessServer(e), nats.Token(e.secret), nats.NoReconnect(),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})) // The default prints to stderr.
	if err != nil {
		return err
	}
	if e.client, err = jetstream.New(nc); err != nil {
		return err
	}
	return makeStreams(context.Background(), e.client)
}

// stop shuts the server down, and waits until it has closed the store.
func (e *embedded) stop() {
	if e.client != nil {
		e.client.Conn().Close()
	}
	e.Shutdown()
	e.WaitForShutdown()
	_ = e.store.Close()
}

func (e *embedded) wake() {
	select {
	case e.woken <- struct{}{}:
	default:
	}
}

// hasStore reports whether the folder at a path is still the one that the server opened.
func (e *embedded) hasStore(path string) bool {
	opened, err := e.store.Stat()
	return err == nil && sameFile(opened, stat(path))
}

// logState returns how many events the log has, and its last position. Both are 0 if the server has no log.
func (e *embedded) logState() server.StreamState {
	account, err := e.JszAccount(&server.JSzOptions{Account: server.DEFAULT_GLOBAL_ACCOUNT, Streams: true})
	if err == nil {
		for _, stream := range account.Streams {
			if stream.Name == events.LogStream {
				return stream.State
			}
		}
	}
	return server.StreamState{}
}

// storageError returns the reason why the server no longer stores events, or nil.
// The server's log has details that it does not send to clients.
func (e *embedded) storageError() error {
	complaint := e.complaint.Load()
	if complaint == nil {
		return nil
	}
	health := e.Healthz(&server.HealthzOptions{Account: server.DEFAULT_GLOBAL_ACCOUNT, Stream: events.LogStream})
	if health.Error == "" && e.JetStreamEnabled() {
		return nil
	}
	return *complaint
}

// errorLogger prints nothing, and keeps a server's last error.
type errorLogger struct{ server *embedded }

func (l errorLogger) Errorf(format string, args ...any) {
	l.server.complaint.Store(new(fmt.Errorf(format, args...)))
	l.server.wake()
}

func (l errorLogger) Fatalf(format string, args ...any) { l.Errorf(format, args...) }
func (l errorLogger) Warnf(string, ...any)              { l.server.wake() }
func (errorLogger) Noticef(string, ...any)              {}
func (errorLogger) Debugf(string, ...any)               {}
func (errorLogger) Tracef(string, ...any)               {}
