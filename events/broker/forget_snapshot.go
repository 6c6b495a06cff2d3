package broker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/nats-io/nats-server/v2/server/archive"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events/internal/journal"
)

// transferTimeout bounds the wait for each answer while a stream is copied.
const transferTimeout = 5 * time.Minute

const snapshotTries = 3

// copyBySnapshot makes a new stream with the messages, positions and consumers of another. The snapshot waits in a
// temporary file, which never holds the text of the sessions to erase.
func (c *Conn) copyBySnapshot(ctx context.Context, from string, to jetstream.StreamConfig, erase []string) error {
	spool, err := os.CreateTemp("", "ponder-snapshot-")
	if err != nil {
		return err
	}
	// Where an open file can be removed, not even a crash leaves it behind.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()
	var durables []string
	// A snapshot fails while one of the stream's consumers is electing its leader.
	for range snapshotTries {
		if durables, err = c.takeSnapshot(ctx, from, erase, spool); err == nil {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("take a snapshot: %w", err)
	}
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := c.restoreSnapshot(ctx, to, spool); err != nil {
		return err
	}
	return c.awaitConsumers(ctx, to.Name, durables)
}

// takeSnapshot overwrites a file with a snapshot in which some sessions are erased. It returns the durable consumers.
func (c *Conn) takeSnapshot(ctx context.Context, stream string, erase []string, into *os.File) ([]string, error) {
	if _, err := into.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	if err := into.Truncate(0); err != nil {
		return nil, err
	}
	inbox, err := c.NATS.SubscribeSync(c.NATS.NewInbox())
	if err != nil {
		return nil, err
	}
	defer inbox.Unsubscribe() //nolint:errcheck // It fails only if the connection is closed.
	request := transferRequest{DeliverSubject: inbox.Subject}
	if _, err := c.transferCall(ctx, c.APISubject("STREAM.SNAPSHOT."+stream), request); err != nil {
		return nil, err
	}
	return eraseSnapshot(journal.NewEraser(erase), &snapshotReader{ctx: ctx, inbox: inbox}, into)
}

// awaitConsumers waits until consumers answer. A cluster makes them only after it has reported the restore as done.
func (c *Conn) awaitConsumers(ctx context.Context, stream string, names []string) error {
	return c.Do(ctx, "wait for the consumers of "+stream, func(ctx context.Context) error {
		for ; len(names) > 0; names = names[1:] {
			_, err := c.JetStream.Consumer(ctx, stream, names[0])
			if errors.Is(err, jetstream.ErrConsumerNotFound) {
				return fmt.Errorf("%s is missing: %w", names[0], nats.ErrTimeout)
			} else if err != nil && !errors.Is(err, jetstream.ErrNotPullConsumer) {
				return err
			}
		}
		return nil
	})
}

// A snapshotReader reads the chunks that the server sends. An empty message ends them.
type snapshotReader struct {
	ctx   context.Context
	inbox *nats.Subscription
	chunk []byte
}

func (r *snapshotReader) Read(into []byte) (int, error) {
	if len(r.chunk) == 0 {
		ctx, cancel := context.WithTimeout(r.ctx, transferTimeout)
		defer cancel()
		m, err := r.inbox.NextMsgWithContext(ctx)
		if err != nil {
			return 0, err
		}
		if len(m.Data) == 0 {
			return 0, io.EOF
		}
		_ = m.Respond(nil) // This asks for more. If it is lost the snapshot lacks its end, which is an error.
		r.chunk = m.Data
	}
	n := copy(into, r.chunk)
	r.chunk = r.chunk[n:]
	return n, nil
}

// eraseSnapshot copies a snapshot entry by entry, up to the nameless entry that ends it.
// It returns the names of the durable consumers in it.
func eraseSnapshot(eraser journal.Eraser, from io.Reader, to io.Writer) (durables []string, err error) {
	reader := archive.NewReader(s2.NewReader(from))
	compressor := s2.NewWriter(to, s2.WriterConcurrency(1))
	writer := archive.NewWriter(compressor)
	for {
		entry, err := reader.Next()
		if err != nil {
			return nil, fmt.Errorf("it is cut off, or from a server before NATS 2.15: %w", err)
		}
		data, err := io.ReadAll(reader)
		if err != nil {
			return nil, err
		}
		m := journal.Entry{
			Subject:     entry.Name,
			Nanoseconds: entry.Timestamp,
			Header:      data[:entry.HeaderSize],
			Body:        data[entry.HeaderSize:],
		}
		if entry.Sequence > 0 { // The other entries are the states of the stream and its consumers.
			if m, err = eraser.Erase(m); err != nil {
				return nil, err
			}
		} else if name := gjson.GetBytes(data, "config.durable_name").Str; name != "" {
			durables = append(durables, name)
		}
		entry.HeaderSize = int64(len(m.Header))
		entry.PayloadSize = int64(len(m.Body))
		if err := writer.WriteHeader(entry); err != nil {
			return nil, err
		}
		if _, err := writer.Write(slices.Concat(m.Header, m.Body)); err != nil {
			return nil, err
		}
		if entry.Name == "" {
			return durables, errors.Join(writer.Close(), compressor.Close())
		}
	}
}

func (c *Conn) restoreSnapshot(ctx context.Context, config jetstream.StreamConfig, snapshot io.Reader) error {
	accepted, err := c.transferCall(ctx, c.APISubject("STREAM.RESTORE."+config.Name), transferRequest{Config: &config})
	if err != nil {
		return err
	}
	chunk := make([]byte, 128<<10)
	for {
		n, err := snapshot.Read(chunk)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		// The last chunk is empty, and is answered once the stream has been made.
		if _, err := c.transferSend(ctx, accepted.DeliverSubject, chunk[:n]); err != nil || n == 0 {
			return err
		}
		afterEraseStep()
	}
}

// A transferRequest asks for a snapshot or a restore. The client library has no call for either.
type transferRequest struct {
	DeliverSubject string                  `json:"deliver_subject,omitempty"`
	Config         *jetstream.StreamConfig `json:"config,omitempty"`
}

type transferAnswer struct {
	DeliverSubject string              `json:"deliver_subject"`
	Error          *jetstream.APIError `json:"error"`
}

func (c *Conn) transferCall(ctx context.Context, subject string, request transferRequest) (transferAnswer, error) {
	data, err := json.Marshal(request)
	if err != nil {
		return transferAnswer{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.reconnectTimeout)
	defer cancel()
	return c.transferSend(ctx, subject, data)
}

func (c *Conn) transferSend(ctx context.Context, subject string, data []byte) (answer transferAnswer, err error) {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	m, err := c.NATS.RequestWithContext(ctx, subject, data)
	switch {
	case err != nil || len(m.Data) == 0:
		return answer, err
	case json.Unmarshal(m.Data, &answer) != nil:
		return answer, errors.New(strings.TrimPrefix(string(m.Data), "-ERR "))
	case answer.Error != nil:
		return answer, answer.Error
	}
	return answer, nil
}
