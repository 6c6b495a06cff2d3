// Package service starts runs, takes their replies and answers, waits for them and says where they stand. The command
// line, MCP and HTTP are thin shells over it, so the same act writes the same events through each.
package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ponder/ponder/actors/orchestrator"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/metrics"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/internal/workspace"
)

// Config says where the log is and which models this process may use.
type Config struct {
	Broker broker.Options
	// Models returns this process's models, and is not called until a run needs
	// them. recorded is what the run used before, or zero for a new run.
	Models func(recorded events.Models) (worker.Models, error)
	// Workspace returns the folder that this process's roles may look into, or "".
	// recorded is what the run had before. If it is nil there is none.
	Workspace func(recorded string) (workspace.Workspace, error)
	// Decisions is the folder of decision records, relative to a repository's root. Empty means docs/decisions.
	Decisions string
	// Language is that of reports and narration. Empty means each run's own.
	Language events.Language
	// Pool, if set, is the shared pool that the process joins at once. Otherwise it has a private one.
	Pool *Pool
	// KeepSecrets turns the masking of keys, tokens and passwords off.
	KeepSecrets bool
	// Calls is the most model calls in flight. The default is 16.
	Calls  int
	Logger *slog.Logger
}

// A Pool is a process's part in a shared pool.
type Pool struct {
	Name  string
	Roles []events.Role
	// Orchestrates says that the process also records replies, and continues the pool's interrupted runs.
	Orchestrates bool
	// MaxRuns is how many runs it keeps going at once. 0 is no limit.
	MaxRuns int
}

// A Service is one process's access to Ponder. It is safe for concurrent use.
type Service struct {
	*store.Store

	config   Config
	metrics  *metrics.Metrics
	starting atomic.Int64 // runs admitted and not yet under way

	mu     sync.Mutex
	pool   string         // this process's; its workers start on first use
	worker *worker.Worker // nil until then
	models events.Models
	folder workspace.Workspace
}

// Open connects to the log. It replays nothing, and continues no run but its shared pool's.
func Open(ctx context.Context, config Config) (*Service, error) {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	s := &Service{config: config, pool: "p" + NewID()}
	s.metrics = s.newMetrics()
	var err error
	s.Store, err = store.Open(ctx, config.Broker, orchestrator.Options{
		Logger:     config.Logger,
		Appended:   s.metrics.Appended,
		Conflicted: s.metrics.Conflicted,
	})
	if err != nil {
		return nil, err
	}
	if config.Pool != nil {
		s.pool = config.Pool.Name
		if _, err := s.assign(events.Assignment{}); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Close stops this process's work. Runs that it leaves unfinished can be resumed.
func (s *Service) Close() {
	if w := s.startedWorker(); w != nil {
		w.Close()
	}
	s.Store.Close()
}

// startedWorker returns this process's worker, or nil if no run has needed one.
func (s *Service) startedWorker() *worker.Worker {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.worker
}

// Suspend lets go of the data directory while stopped runs. See [broker.Conn.Suspend].
func (s *Service) Suspend(stopped func()) { s.Conn.Suspend(stopped) }

// NewID returns 60 random bits as twelve letters and digits.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// assign returns an assignment with this process's models and pool put in,
// starting the pool's workers if need be. The host has no pool.
func (s *Service) assign(a events.Assignment) (events.Assignment, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A run stays with the host unless the user names a model, even if this process has workers.
	if s.worker == nil || a.Models.Deep == events.Host {
		models, err := s.config.Models(a.Models)
		if err != nil {
			return a, err
		}
		if models.Deep == nil {
			a.Models = models.Names()
			a.Pool = ""
			return a, nil
		}
		if err := s.startPool(models, a.Workspace); err != nil {
			return a, err
		}
	}
	a.Models = s.models
	a.Pool = s.pool
	a.Workspace = string(s.folder)
	return a, nil
}

// startPool starts this process's workers, unless they are running.
func (s *Service) startPool(models worker.Models, recordedWorkspace string) (err error) {
	if s.worker != nil {
		return nil
	}
	options := worker.Options{
		Pool:    s.pool,
		Private: true,
		Models:  models,
		Calls:   s.config.Calls,
		Logger:  s.config.Logger,
	}
	if s.config.Workspace != nil {
		if s.folder, err = s.config.Workspace(recordedWorkspace); err != nil {
			return err
		}
	}
	if s.folder != "" {
		options.Workspace = maskedWorkspace{s.folder, s}
	}
	shared := s.config.Pool
	if shared != nil {
		options.Private = false
		options.Roles = append([]events.Role{}, shared.Roles...) // Never nil, which would mean every role.
	}
	if shared == nil || shared.Orchestrates {
		if err := s.Orchestrator.Serve(orchestrator.Pool{Name: s.pool, Private: options.Private}); err != nil {
			return err
		}
	}
	s.models = models.Names()
	s.worker, err = worker.Start(s.Conn, options)
	return err
}
