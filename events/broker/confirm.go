package broker

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ponder/ponder/events/internal/journal"
)

// These are the calls that any process makes to the keeper of a data directory's journal.

// nothing is the entry with which a keeper is only asked to check that the stream has lost no event.
var nothing journal.Entry

// keep has the owner of the data directory put an entry in the journal. If the server has no journal, it does nothing.
func (c *Conn) keep(ctx context.Context, e journal.Entry) error {
	switch c.NATS.ConnectedServerName() {
	case serverName:
	case "":
		return nats.ErrDisconnected
	default:
		return nil
	}
	if k := c.dir.ownKeeper(); k != nil {
		kept := make(chan error, 1)
		go func() { kept <- k.keep(e) }() // A server that hangs must not hold the caller.
		select {
		case err := <-kept:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	answer, err := c.NATS.RequestWithContext(ctx, keepSubject, e.Line())
	if err != nil || len(answer.Data) > 0 {
		return errors.Join(errNotKept, ctx.Err())
	}
	return nil
}

// ownKeeper returns nil unless this process owns the directory. d may be nil.
func (d *directory) ownKeeper() *keeper {
	if d == nil {
		return nil
	}
	return d.keeper.Load()
}

// Confirm returns once the stream is known to have all that it had. It reads no event, so it is quick. A server may cut
// a damaged file without a word, so a reader calls this before it trusts that it has seen the end of something.
func (c *Conn) Confirm(ctx context.Context) error {
	return c.Do(ctx, "check the log", func(ctx context.Context) error { return c.keep(ctx, nothing) })
}

// Mend reads both copies of a data directory's log. If either has a fault, it has the owner mend them, and waits for
// that. With an outside server it does nothing.
func (c *Conn) Mend(ctx context.Context) (mended bool, err error) {
	if err := c.Confirm(ctx); err != nil {
		return false, err
	}
	if c.dir == nil || c.dir.inUse() != c.dir || c.NATS.ConnectedServerName() != serverName {
		return false, nil
	}
	if isSound, err := c.dir.compareLive(); err != nil || isSound {
		return false, err
	}
	return true, c.restartOwner(ctx)
}

// restartOwner asks the owner to stop its server, and waits until some process serves again.
// If the owner does not react within two seconds, it just returns.
func (c *Conn) restartOwner(ctx context.Context) error {
	link := c.Link()
	if c.NATS.Publish(restartSubject, nil) == nil {
		select {
		case <-link.Done():
		case <-ctx.Done():
		case <-time.After(2 * time.Second):
		}
	}
	return c.Do(ctx, "wait for the log's next owner", func(ctx context.Context) error {
		if !c.NATS.IsConnected() || c.NATS.FlushWithContext(ctx) != nil {
			return nats.ErrDisconnected
		}
		return c.keep(ctx, nothing)
	})
}
