package broker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
)

var streams = []jetstream.StreamConfig{{
	Name:        events.LogStream,
	Subjects:    []string{events.LogSubject("*")},
	Storage:     jetstream.FileStorage,
	DenyDelete:  true,
	DenyPurge:   true,
	AllowDirect: true,
	// Appends are made safe to repeat by their expected sequence, not by ids,
	// and a server reads its whole duplicate window when it starts.
	Duplicates: 100 * time.Millisecond,
	RePublish: &jetstream.RePublish{
		Source: events.LogSubject("*"), Destination: events.StoredSubject("{{wildcard(1)}}"), HeadersOnly: true,
	},
}, {
	Name:       events.WorkStream,
	Subjects:   []string{"ponder.work.>", "ponder.reply.>"},
	Storage:    jetstream.MemoryStorage,
	Retention:  jetstream.WorkQueuePolicy,
	Duplicates: 100 * time.Millisecond,
	MaxAge:     time.Hour, // clears up after dead pools; a live one offers its open steps again
}}

// makeStreams makes the streams that are missing, and leaves an operator's settings alone.
func makeStreams(ctx context.Context, js jetstream.JetStream) error {
	for _, config := range streams {
		_, err := js.Stream(ctx, config.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			if _, err := js.Stream(ctx, config.Name+copySuffix); err == nil {
				return fmt.Errorf("%s: %w", config.Name, errBeingReplaced)
			}
			config.Replicas = replicas(js)
			_, err = js.CreateStream(ctx, config)
		}
		if errors.Is(err, nats.ErrNoResponders) && js.Conn().ConnectedClusterName() == "" {
			return errors.New("the server has no JetStream: start it with -js")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", config.Name, err)
		}
	}
	return nil
}

func replicas(js jetstream.JetStream) int {
	if js.Conn().ConnectedClusterName() != "" {
		return 3
	}
	return 1
}

// IsWrongSequence reports whether a stream refused a message because the last
// sequence on its subject was not the expected one.
func IsWrongSequence(err error) bool {
	const alone, clustered = 10071, 10164
	var api *jetstream.APIError
	return errors.As(err, &api) && (api.ErrorCode == alone || api.ErrorCode == clustered)
}

// Bookmarks returns the bucket in which durable subscribers keep their positions, making it if need be.
func (c *Conn) Bookmarks(ctx context.Context) (jetstream.KeyValue, error) {
	config := jetstream.KeyValueConfig{
		Bucket: "PONDER_BOOKMARKS", MaxValueSize: 1 << 10, MaxBytes: 16 << 20, Replicas: replicas(c.JetStream),
	}
	bucket, err := c.JetStream.KeyValue(ctx, config.Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) && c.Guest {
		return nil, fmt.Errorf("no node has made the bookmarks yet: %w", jetstream.ErrStreamNotFound)
	} else if errors.Is(err, jetstream.ErrBucketNotFound) {
		return c.JetStream.CreateKeyValue(ctx, config)
	}
	return bucket, err
}

// Healthy returns an error unless both streams answer now. In a cluster, each must also have a leader.
func (c *Conn) Healthy(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	for _, config := range streams {
		stream, err := c.JetStream.Stream(ctx, config.Name)
		if err != nil {
			return fmt.Errorf("%s: %s: %w", c.place, config.Name, err)
		}
		if cluster := stream.CachedInfo().Cluster; cluster != nil && cluster.Leader == "" {
			return fmt.Errorf("%s: %s has no leader", c.place, config.Name)
		}
	}
	if c.dir.inUse() != c.dir {
		return c.dir.probe(0)
	}
	return c.dir.storageError()
}
