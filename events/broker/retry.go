package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// ErrUnavailable is wrapped by the error of an operation that gave up waiting for a server.
var ErrUnavailable = errors.New("the log is unavailable")

// ErrOutcomeUnknown is wrapped by the error of a write that was sent and never confirmed.
// The server may have stored it, or may still do so.
var ErrOutcomeUnknown = errors.New("the outcome is unknown")

// attemptTimeout bounds one try of an operation. A server that is frozen or
// cut off says nothing, so silence has to count as a failure.
const attemptTimeout = 4 * time.Second

// Do runs an operation and retries it while the server is unavailable, so the operation must be
// safe to repeat. After [Options.ReconnectTimeout] it gives up with [ErrUnavailable].
// The text in what names the operation in the error.
func (c *Conn) Do(ctx context.Context, what string, operation func(context.Context) error) error {
	return c.retry(ctx, what, operation, c.dir.openError)
}

// Write is like [Conn.Do], for an operation that appends a message to the log and returns its position. In a data
// directory it succeeds only once the journal has the message too.
// It gives up at once if the data directory is full or read-only. If it gives up after a try that may have reached
// the server, the error wraps [ErrOutcomeUnknown].
func (c *Conn) Write(
	ctx context.Context, what string, message *nats.Msg, operation func(context.Context) (uint64, error),
) (position uint64, err error) {
	size := len(message.Data)
	if err := c.dir.leaveCopy(); err != nil {
		return 0, c.unavailable(what, err)
	}
	if err := c.dir.checkRoom(size); err != nil {
		return 0, c.unavailable(what, err)
	}
	sent := false
	var last error
	try := func(ctx context.Context) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		position, last = operation(ctx)
		if last == nil {
			last = c.keep(ctx, entryOf(position, time.Now(), message))
		} else if !transient(last) { // A refusal may only mean that the server has cut its files.
			last = cmp.Or(c.keep(ctx, nothing), last)
		}
		if last != nil && !transient(last) && c.dir.inUse() != c.dir {
			last = nats.ErrNoResponders // The connection has gone to a copy, which takes no writes.
		}
		sent = sent || !neverArrived(last)
		return last
	}
	cannotStore := func() error {
		// The owner's server does not answer a write that fails, so this process looks at the disk itself.
		return cmp.Or(c.dir.openError(), c.dir.probe(size), c.dir.storageError(), c.dir.leaveCopy())
	}
	err = c.retry(ctx, what, try, cannotStore)
	switch {
	case err == nil:
		return position, nil
	case sent && (last == nil || transient(last)):
		return 0, fmt.Errorf("%w; %w", err, ErrOutcomeUnknown)
	}
	return 0, err
}

// retry repeats an operation until it succeeds, fails for good or runs out of time.
// After each failed try it calls reasonToStop, which returns a reason to stop waiting, or nil.
func (c *Conn) retry(
	ctx context.Context, what string, operation func(context.Context) error, reasonToStop func() error,
) error {
	began := time.Now()
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		err := c.attempt(ctx, operation)
		switch {
		case err == nil:
			return nil
		case errors.Is(ctx.Err(), context.Canceled):
			return ctx.Err()
		case ctx.Err() != nil && time.Since(began) < attemptTimeout: // That is too short a wait to blame the server.
			return fmt.Errorf("%s: time ran out before %s answered: %w", what, c.place, ctx.Err())
		case ctx.Err() != nil:
			return c.noAnswer(what, ctx.Err())
		case !transient(err):
			return fmt.Errorf("%s: %w", what, err)
		}
		if cause := reasonToStop(); cause != nil {
			return c.unavailable(what, cause)
		}
		if time.Since(began) > c.reconnectTimeout {
			return c.noAnswer(what, err)
		}
		if c.dir == nil && !c.Guest && c.NATS.IsConnected() && streamMissing(err) {
			// A server that restarts alone forgets the work queue, which is in memory.
			remake, cancel := context.WithTimeout(ctx, attemptTimeout)
			_ = makeStreams(remake, c.JetStream) // the next attempt reports a failure
			cancel()
		}
		time.Sleep(pause)
	}
}

// attempt tries an operation once. Success counts only if the data directory was the same before and after.
func (c *Conn) attempt(ctx context.Context, operation func(context.Context) error) error {
	if err := c.dir.confirm(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, min(attemptTimeout, c.reconnectTimeout))
	defer cancel()
	stop := context.AfterFunc(c.Link(), cancel)
	defer stop()
	if err := operation(ctx); err != nil {
		return err
	}
	return c.dir.confirm()
}

func streamMissing(err error) bool {
	return errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, jetstream.ErrStreamNotFound)
}

// neverArrived reports whether an error proves that no stream received the request.
func neverArrived(err error) bool {
	return errors.Is(err, nats.ErrReconnectBufExceeded) || errors.Is(err, nats.ErrNoResponders) || streamMissing(err)
}

// transient reports whether an error means only that no server is ready at the moment.
func transient(err error) bool {
	// The cluster is not ready, has no leader, has too few peers, or has the stream or the consumer offline.
	notNow := []jetstream.ErrorCode{10008, 10009, 10005, 10118, 10119}
	var api *jetstream.APIError
	if errors.As(err, &api) && slices.Contains(notNow, api.ErrorCode) {
		return true
	}
	for _, kind := range []error{
		context.Canceled, context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders,
		nats.ErrReconnectBufExceeded, nats.ErrConnectionReconnecting, nats.ErrDisconnected,
		errFilesChanged, errNotKept, io.ErrClosedPipe, net.ErrClosed,
	} {
		if errors.Is(err, kind) {
			return true
		}
	}
	return streamMissing(err)
}

// noAnswer builds the error for an operation that has waited in vain. It reports a more exact
// cause if it knows one: a storage failure in this process, or an owner that does not respond.
func (c *Conn) noAnswer(what string, last error) error {
	if err := c.dir.storageError(); err != nil {
		return c.unavailable(what, err)
	}
	if c.dir != nil && stat(c.dir.file(scratchFolder)) != nil {
		return c.unavailable(what, explained{"its log is being made again; try again soon", last})
	}
	if pid := c.dir.otherOwner(); pid != 0 {
		text := fmt.Sprintf("process %d owns it and does not respond; continue or end that process", pid)
		return c.unavailable(what, explained{text, last})
	}
	if errors.Is(last, context.DeadlineExceeded) {
		return c.unavailable(what, explained{"its server does not respond", last})
	}
	return c.unavailable(what, last)
}

func (c *Conn) unavailable(what string, cause error) error {
	return fmt.Errorf("%s: %w: %s: %w", what, ErrUnavailable, c.place, cause)
}

// An explained error has plain words in place of its cause's text.
type explained struct {
	text  string
	cause error
}

func (e explained) Error() string { return e.text }
func (e explained) Unwrap() error { return e.cause }
