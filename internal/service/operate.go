package service

import (
	"context"
	"errors"
	"math"
	"net"
	"net/http"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/metrics"
)

// ErrBusy is returned in place of starting, forking or resuming a run when this process has as many runs
// under way as it may.
var ErrBusy = errors.New("too many runs are under way; try again in a few seconds")

// admit counts a run from before its first event, so that a burst cannot slip past the limit.
func (s *Service) admit() (done func(), err error) {
	starting := int(s.starting.Add(1))
	done = func() { s.starting.Add(-1) }
	if pool := s.config.Pool; pool != nil && pool.MaxRuns > 0 && s.Orchestrator.UnderWay()+starting > pool.MaxRuns {
		done()
		return nil, ErrBusy
	}
	return done, nil
}

// Healthy returns an error unless the log and the work queue answer just now.
func (s *Service) Healthy(ctx context.Context) error { return s.Conn.Healthy(ctx) }

// Drain takes no more steps, and waits for those in hand, until ctx ends.
func (s *Service) Drain(ctx context.Context) {
	if w := s.startedWorker(); w != nil {
		w.Drain(ctx)
	}
}

// Metrics serves Prometheus's metrics.
func (s *Service) Metrics() http.Handler { return s.metrics.Handler() }

func (s *Service) newMetrics() *metrics.Metrics {
	m := metrics.New(s.config.Logger)
	m.Gauge("ponder_runs_under_way", "Runs that this node is keeping going.",
		func() float64 { return float64(s.Orchestrator.UnderWay()) })
	m.Gauge(
		"ponder_queue_depth",
		"Steps and replies in the work queue, of all pools. NaN if it does not answer.",
		func() float64 {
			ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
			defer cancel()
			stream, err := s.Conn.JetStream.Stream(ctx, events.WorkStream)
			if err != nil {
				return math.NaN()
			}
			return float64(stream.CachedInfo().State.Msgs)
		},
	)
	return m
}

// RelayNATS lets NATS clients reach the data directory through a listener, until that is closed.
// It returns the file with their token.
func (s *Service) RelayNATS(listener net.Listener) string {
	go func() {
		if err := s.Conn.Relay(listener); err != nil {
			s.config.Logger.Error("NATS clients can no longer connect", "error", err)
		}
	}()
	return s.Conn.TokenFile()
}
