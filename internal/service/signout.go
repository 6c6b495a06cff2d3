package service

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
)

// SignInLasts is how long a sign-in to the page is good. A sign-out is remembered for as long.
const SignInLasts = 30 * 24 * time.Hour

// signOutBucket has the ids of the sign-ins that have been ended. It is beside the log, so that every node refuses
// them, also after a restart. The first sign-out makes it.
const signOutBucket = "PONDER_SIGNED_OUT"

// SignOut ends a sign-in to the page. Its id must consist of letters and digits.
func (s *Service) SignOut(ctx context.Context, id string) error {
	return s.Conn.Do(ctx, "record the sign-out", func(ctx context.Context) error {
		bucket, err := s.Conn.JetStream.KeyValue(ctx, signOutBucket)
		if errors.Is(err, jetstream.ErrBucketNotFound) {
			bucket, err = s.makeSignOutBucket(ctx)
		}
		if err == nil {
			_, err = bucket.Put(ctx, id, nil)
		}
		return err
	})
}

func (s *Service) makeSignOutBucket(ctx context.Context) (jetstream.KeyValue, error) {
	log, err := s.Conn.JetStream.Stream(ctx, events.LogStream)
	if err != nil {
		return nil, err
	}
	return s.Conn.JetStream.CreateKeyValue(ctx, jetstream.KeyValueConfig{
		Bucket:   signOutBucket,
		TTL:      SignInLasts,
		MaxBytes: 16 << 20,
		Replicas: log.CachedInfo().Config.Replicas,
	})
}

// HasSignedOut reports whether a sign-in to the page has been ended.
func (s *Service) HasSignedOut(ctx context.Context, id string) (ended bool, err error) {
	err = s.Conn.Do(ctx, "check the sign-in", func(ctx context.Context) error {
		bucket, err := s.Conn.JetStream.KeyValue(ctx, signOutBucket)
		if err == nil {
			_, err = bucket.Get(ctx, id)
		}
		ended = err == nil
		if errors.Is(err, jetstream.ErrBucketNotFound) || errors.Is(err, jetstream.ErrKeyNotFound) {
			return nil
		}
		return err
	})
	return ended, err
}
