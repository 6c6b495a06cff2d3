// Package metrics counts what this process appends to the log, for Prometheus, and logs each run's start and end.
package metrics

import (
	"log/slog"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
)

// Metrics are what the orchestrator reports to. No label comes from a user or a worker, so their number is bounded.
type Metrics struct {
	registry     *prometheus.Registry
	logger       *slog.Logger
	runs, tokens *prometheus.CounterVec
	steps        *prometheus.HistogramVec
	conflicts    prometheus.Counter
}

// New returns metrics with nothing counted.
func New(logger *slog.Logger) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry(), logger: logger}
	m.registry.MustRegister(collectors.NewGoCollector())
	m.registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(m.registry)
	m.runs = with.NewCounterVec(prometheus.CounterOpts{
		Name: "ponder_runs_total",
		Help: "Runs started, resumed, completed, failed and cancelled.",
	}, []string{"protocol", "event"})
	m.tokens = with.NewCounterVec(prometheus.CounterOpts{
		Name: "ponder_tokens_total",
		Help: "Tokens on recorded replies.",
	}, []string{"role", "direction"})
	m.steps = with.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "ponder_step_seconds",
		Help:    "From a step's request to its recorded reply, time in the queue included.",
		Buckets: prometheus.ExponentialBuckets(0.05, 2, 14),
	}, []string{"role", "outcome"})
	m.conflicts = with.NewCounter(prometheus.CounterOpts{
		Name: "ponder_append_conflicts_total",
		Help: "Appends that were decided again, because the session had moved on.",
	})
	return m
}

// Gauge adds a value that is read at each scrape.
func (m *Metrics) Gauge(name, help string, read func() float64) {
	m.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read))
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Conflicted counts an append that lost a race.
func (m *Metrics) Conflicted() { m.conflicts.Inc() }

// Appended counts a session's last event.
func (m *Metrics) Appended(s *projections.Session) {
	e := s.Event(len(s.Events))
	if name, ok := strings.CutPrefix(events.ShortName(e.Data.EventType()), "run."); ok {
		m.runs.WithLabelValues(string(s.Last().Started.Protocol), name).Inc()
		m.logger.Info("run "+name, "session", s.ID, "protocol", s.Last().Started.Protocol)
	}
	if reply, ok := e.Data.(events.Reply); ok {
		receipt := reply.Closes()
		role := string(e.Source)
		outcome := "replied"
		if failed, ok := reply.(*events.StepFailed); ok {
			outcome = "failed"
			m.logger.Warn("step failed", "session", s.ID, "step", receipt.Step, "reason", failed.Reason)
		}
		requested := s.Event(s.Last().Step(receipt.Step).RequestedAt)
		m.steps.WithLabelValues(role, outcome).Observe(e.Time.Sub(requested.Time).Seconds())
		m.tokens.WithLabelValues(role, "input").Add(float64(receipt.InputTokens))
		m.tokens.WithLabelValues(role, "output").Add(float64(receipt.OutputTokens))
	}
}
