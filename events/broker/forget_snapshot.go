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
)

// transferTimeout bounds the wait for each answer while a stream is copied.
const transferTimeout = 5 * time.Minute

// copyBySnapshot makes a new stream with the messages, positions and consumers of another. The snapshot waits in a
// temporary file, which never holds what the eraser takes out.
func (c *Conn) copyBySnapshot(ctx context.Context, from string, to jetstream.StreamConfig, e eraser) error {
	spool, err := os.CreateTemp("", "ponder-snapshot-")
	if err != nil {
		return err
	}
	// Where an open file can be removed, not even a crash leaves it behind.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()
	inbox, err := c.NATS.SubscribeSync(c.NATS.NewInbox())
	if err != nil {
		return err
	}
	defer inbox.Unsubscribe() //nolint:errcheck // It fails only if the connection is closed.
	_, err = c.transferCall(ctx, c.APISubject("STREAM.SNAPSHOT."+from), transferRequest{DeliverSubject: inbox.Subject})
	if err != nil {
		return err
	}
	if err := e.eraseSnapshot(&snapshotReader{ctx: ctx, inbox: inbox}, spool); err != nil {
		return fmt.Errorf("read the snapshot, which needs NATS 2.15 or later: %w", err)
	}
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return c.restoreSnapshot(ctx, to, spool)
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
func (e eraser) eraseSnapshot(from io.Reader, to io.Writer) error {
	reader := archive.NewReader(s2.NewReader(from))
	compressor := s2.NewWriter(to, s2.WriterConcurrency(1))
	writer := archive.NewWriter(compressor)
	for {
		entry, err := reader.Next()
		if err != nil {
			return err
		}
		data, err := io.ReadAll(reader)
		if err != nil {
			return err
		}
		m := storedMessage{entry.Name, entry.Timestamp, data[:entry.HeaderSize], data[entry.HeaderSize:]}
		if entry.Sequence > 0 { // The other entries are the states of the stream and its consumers.
			if _, err := e.erase(&m); err != nil {
				return err
			}
		}
		entry.HeaderSize = int64(len(m.header))
		entry.PayloadSize = int64(len(m.body))
		if err := writer.WriteHeader(entry); err != nil {
			return err
		}
		if _, err := writer.Write(slices.Concat(m.header, m.body)); err != nil {
			return err
		}
		if entry.Name == "" {
			return errors.Join(writer.Close(), compressor.Close())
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
