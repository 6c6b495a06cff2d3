// Package broker connects a process to the NATS server that holds Ponder's
// streams: one embedded in whichever process owns a data directory, or an
// outside server or cluster. Callers cannot tell which.
//
// Of this package, only the names that examples/decisions uses are promised to other programs.
package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
)

// Options say where the streams are. If both URL and DataDir are set, URL is used.
type Options struct {
	DataDir   string
	URL       string // one or more NATS URLs, separated by commas
	CredsFile string
	// CAFile is the authority to trust for TLS. CertFile and KeyFile are this client's own, if the server wants them.
	CAFile, CertFile, KeyFile string
	// Operator is needed for [Conn.Erase] on an outside server. Connect then checks that the credentials allow it and
	// that no other operator is connected, and clears up after an Erase that was interrupted.
	Operator bool
	// ReconnectTimeout is how long an operation waits for a server that has gone away. The default is 20 s.
	ReconnectTimeout time.Duration
	// Notify, if set, is told what has been mended in a data directory, and how far a long job has come.
	Notify func(message string)
	// OnStuck, if set, is called when this process's server has hung on a damaged file. Its memory then grows, and no
	// other process can use the directory, until this one ends.
	OnStuck func(error)
}

// A Conn is a connection to NATS. It reconnects when its server stops or is replaced.
type Conn struct {
	// NATS is the underlying client connection.
	NATS *nats.Conn
	// JetStream is the underlying JetStream client.
	JetStream jetstream.JetStream
	// Guest is true if the streams belong to another NATS account, which exports a few of their
	// subjects to this one. A guest creates no streams or buckets.
	Guest bool

	place            string     // for messages: the directory, or the URL without its secrets
	dir              *directory // nil with an outside server
	reconnectTimeout time.Duration
	operator         bool

	mu         sync.Mutex
	link       context.Context
	cancelLink context.CancelFunc
}

// Connect opens the data directory or reaches the outside server, and makes the streams if they are missing.
func Connect(ctx context.Context, o Options) (*Conn, error) {
	c := &Conn{reconnectTimeout: cmp.Or(o.ReconnectTimeout, 20*time.Second)}
	c.link, c.cancelLink = context.WithCancel(context.Background())
	options := []nats.Option{
		nats.Name("ponder"),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // fail at once while disconnected: Do decides what is sent again
		nats.PingInterval(2 * time.Second),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { c.relink() }),
		nats.ReconnectHandler(func(*nats.Conn) { c.relink() }),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // the default prints to stderr
	}
	var err error
	if o.URL != "" {
		err = c.connectOutside(ctx, o, options)
	} else {
		err = c.connectDirectory(ctx, o, options)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// connectOutside connects to the servers in o.URL and creates the streams. If the account has
// no JetStream of its own, the connection becomes a guest and only checks that the log exists.
func (c *Conn) connectOutside(ctx context.Context, o Options, options []nats.Option) error {
	c.place = "NATS at " + hosts(o.URL)
	options = append(options, nats.ReconnectWait(250*time.Millisecond))
	if o.CredsFile != "" {
		options = append(options, nats.UserCredentials(o.CredsFile))
	}
	if o.CAFile != "" {
		options = append(options, nats.RootCAs(o.CAFile))
	}
	if o.CertFile != "" {
		options = append(options, nats.ClientCert(o.CertFile, o.KeyFile))
	}
	if err := c.dial(o.URL, options); err != nil {
		var malformed *url.Error // its text repeats the URL, password and all
		if errors.As(err, &malformed) {
			err = errors.New("the URL is malformed; in a password, write / , # and ? as %2F %2C %23 and %3F")
		}
		return fmt.Errorf("cannot reach %s: %w (check --nats, which takes a token as nats://TOKEN@HOST, and --creds)",
			c.place, err)
	}
	if o.Operator && c.NATS.ConnectedServerName() == serverName {
		return fmt.Errorf("%s serves a data directory, whose journal is out of reach from here; "+
			"use --data-dir on its machine", c.place)
	}
	if o.Operator {
		if err := c.becomeOperator(ctx); err != nil {
			return err
		}
	}
	err := c.Do(ctx, "make the streams", func(ctx context.Context) error { return makeStreams(ctx, c.JetStream) })
	if !errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return err
	}
	c.Guest = true
	if c.JetStream, err = jetstream.NewWithAPIPrefix(c.NATS, guestPrefix); err != nil {
		return err
	}
	return c.Do(ctx, "find the streams, which another account must lend to this one", func(ctx context.Context) error {
		_, err := c.JetStream.Stream(ctx, events.LogStream)
		return err
	})
}

// guestPrefix is where deploy/nats.conf puts the JetStream API in the accounts of workers and subscribers.
const guestPrefix = "PONDER.API"

// APISubject returns the subject for a call to the JetStream API. A guest uses a different prefix.
func (c *Conn) APISubject(call string) string {
	if c.Guest {
		return guestPrefix + "." + call
	}
	return jetstream.DefaultAPIPrefix + call
}

// connectDirectory connects to the server of a data directory, and starts that server if no process owns
// the directory. It retries until the timeout, because the owner may be starting or stopping.
func (c *Conn) connectDirectory(ctx context.Context, o Options, options []nats.Option) (err error) {
	c.place = "data directory " + o.DataDir
	if c.dir, err = openDirectory(o); err != nil {
		return fmt.Errorf("cannot use %s: %w (choose another with --data-dir)", c.place, err)
	}
	options = append(options, nats.SetCustomDialer(c.dir), nats.SkipHostLookup(),
		nats.TokenHandler(func() string { return c.dir.inUse().token() }),
		nats.CustomReconnectDelay(func(int) time.Duration { return 5 * time.Millisecond }))
	for deadline := time.Now().Add(c.reconnectTimeout); ; time.Sleep(5 * time.Millisecond) {
		switch err := c.dial("nats://data-directory", options); {
		case err == nil:
			return nil
		case errors.Is(err, errCannotServe):
			return fmt.Errorf("cannot use %s: %w", c.place, err)
		case errors.Is(ctx.Err(), context.Canceled):
			return ctx.Err()
		case ctx.Err() != nil || time.Now().After(deadline):
			return c.noAnswer("connect", cmp.Or(ctx.Err(), err))
		}
	}
}

func (c *Conn) dial(url string, options []nats.Option) error {
	nc, err := nats.Connect(url, options...)
	if err != nil {
		return err
	}
	c.NATS = nc
	c.JetStream, err = jetstream.New(nc)
	return err
}

// hosts drops the user names, passwords and tokens from a list of URLs.
// It does not split the list at its commas, because a password may have one.
func hosts(urls string) string {
	parts := strings.Split(urls, "://")
	for i, part := range parts {
		parts[i] = part[strings.LastIndex(part, "@")+1:]
	}
	return strings.ReplaceAll(strings.Join(parts, "://"), "nats://", "")
}

// Link returns a context that ends when the connection is next lost or restored.
// By then, anything that the server kept only in memory may be gone.
func (c *Conn) Link() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.link
}

// relink ends the context that Link has been returning, and starts a new one.
func (c *Conn) relink() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cancelLink()
	c.link, c.cancelLink = context.WithCancel(context.Background())
}

// Suspend gives up the data directory, calls stopped, and lets the connection
// come back when that returns. A process must do this before it stops itself
// (Ctrl-Z), or everyone who shares the directory would stop with it.
func (c *Conn) Suspend(stopped func()) {
	if c.dir != nil {
		c.dir.mu.Lock()
		defer c.dir.mu.Unlock()
		c.dir.release()
	}
	stopped()
}

// Close ends the connection. If this process owns the data directory, another takes it over.
func (c *Conn) Close() {
	if c.NATS != nil {
		c.NATS.Close()
	}
	if c.dir != nil {
		c.dir.close()
	}
}
