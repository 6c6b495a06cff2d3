package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/internal/queue"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
)

// replySlots is enough to keep the disk busy. With more, each reply's two appends would only wait behind the others'.
const replySlots = 32

// A pool is this process's share in keeping a pool's runs going.
type pool struct {
	*Orchestrator
	name    string
	stop    func()
	running sync.WaitGroup
	wake    chan struct{}

	tracking sync.Mutex
	runs     map[string]error // the sessions with a run under way, and why each is stuck, if it is
}

// A Pool is the processes that may do a run's steps.
type Pool struct {
	Name string
	// Private says that it is this process's alone, and ends with it. A shared pool continues its interrupted runs.
	Private bool
}

// Serve makes this process one of a pool's: until Close it offers the steps of
// that pool's runs and records their replies. It is called at most once.
func (o *Orchestrator) Serve(served Pool) error {
	name := served.Name
	if !events.ValidName(name) {
		return actors.Refuse(actors.ErrInvalid, "%.70q is no name for a pool", name)
	}
	ctx, cancel := context.WithCancel(context.Background())
	p := &pool{Orchestrator: o, name: name, wake: make(chan struct{}, 1), runs: map[string]error{}}
	calls, err := o.conn.NATS.QueueSubscribe(events.PoolSubject(name), "orchestrators", func(m *nats.Msg) {
		if session := string(m.Data); events.ValidName(session) {
			p.adopt(session)
		}
		_ = m.Respond(nil) // the caller times out otherwise
	})
	if err != nil {
		cancel()
		return fmt.Errorf("serve pool %s: %w", name, err)
	}
	p.stop = func() {
		_ = calls.Unsubscribe()
		cancel()
	}
	o.mu.Lock()
	o.pool = p
	o.mu.Unlock()

	replies := queue.Taker{
		Conn:     o.conn,
		Logger:   o.logger,
		Stream:   events.WorkStream,
		Consumer: queue.Consumer(name+"_replies", events.ReplySubject(name, "*")),
		Slots:    queue.NewSlots(replySlots, 1),
		Private:  served.Private,
		Take: func(msg jetstream.Msg, free func()) {
			p.running.Go(func() {
				defer free()
				p.record(ctx, msg)
			})
		},
	}
	p.running.Go(func() { replies.Run(ctx) })
	p.running.Go(func() { p.keepReconciling(ctx) })
	if !served.Private {
		p.running.Go(func() { p.keepUnfinished(ctx) })
		p.running.Go(func() { p.keepConsumers(ctx) })
	}
	return nil
}

// Alive reports whether any process serves a pool.
func (o *Orchestrator) Alive(ctx context.Context, pool string) bool { return o.Nudge(ctx, pool, "") }

// Nudge asks a pool to carry on a session's run now, and reports whether any process heard.
func (o *Orchestrator) Nudge(ctx context.Context, name, session string) bool {
	// While the data directory changes hands, a live process is away for a moment too.
	for try := 0; try < 3 && name != events.NoPool; try++ {
		attempt, cancel := context.WithTimeout(ctx, time.Second)
		_, err := o.conn.NATS.RequestWithContext(attempt, events.PoolSubject(name), []byte(session))
		cancel()
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		time.Sleep(40 * time.Millisecond)
	}
	return false
}

// Blocked returns why this process cannot move a session's run on, such as a full disk, or nil.
func (o *Orchestrator) Blocked(session string) error {
	p := o.served()
	if p == nil {
		return nil
	}
	p.tracking.Lock()
	defer p.tracking.Unlock()
	return p.runs[session]
}

// UnderWay counts the runs that this process is keeping going. One that ended elsewhere counts for a few seconds more.
func (o *Orchestrator) UnderWay() int {
	p := o.served()
	if p == nil {
		return 0
	}
	p.tracking.Lock()
	defer p.tracking.Unlock()
	return len(p.runs)
}

func (o *Orchestrator) served() *pool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.pool
}

func (p *pool) track(session string, underWay bool) {
	p.tracking.Lock()
	defer p.tracking.Unlock()
	if !underWay {
		delete(p.runs, session)
	} else if _, known := p.runs[session]; !known {
		p.runs[session] = nil
	}
}

func (p *pool) tracks(session string) bool {
	p.tracking.Lock()
	defer p.tracking.Unlock()
	_, known := p.runs[session]
	return known
}

// adopt takes on a run that another process has moved.
func (p *pool) adopt(session string) {
	p.tracking.Lock()
	defer p.tracking.Unlock()
	if _, known := p.runs[session]; !known {
		p.runs[session] = nil
		select {
		case p.wake <- struct{}{}:
		default:
		}
	}
}

// note keeps the outcome of the latest try to move a run on. A damaged session is given up: no later try can work.
func (p *pool) note(ctx context.Context, session string, err error) {
	if errors.Is(err, errForgotten) {
		p.track(session, false)
		return
	}
	if err != nil && ctx.Err() == nil {
		p.logger.Warn("cannot move a run on", "session", session, "error", err)
	}
	p.tracking.Lock()
	defer p.tracking.Unlock()
	if eventlog.Damaged(err) {
		delete(p.runs, session)
	} else if _, known := p.runs[session]; known {
		p.runs[session] = err
	}
}

func (p *pool) keepReconciling(ctx context.Context) {
	ticker := time.NewTicker(p.timers.reconcile)
	defer ticker.Stop()
	for link := p.conn.Link(); ; {
		routine := false
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			routine = true
		case <-p.wake:
		case <-link.Done():
			link = p.conn.Link()
		}
		p.tracking.Lock()
		sessions := slices.Collect(maps.Keys(p.runs))
		p.tracking.Unlock()
		var group errgroup.Group
		group.SetLimit(16)
		for _, session := range sessions {
			group.Go(func() error {
				p.note(ctx, session, p.ask(ctx, session, reconcile{routine: routine}))
				return nil
			})
		}
		_ = group.Wait() // every outcome has been noted
	}
}

// keepConsumers makes the consumers and the bucket that a pool's workers and subscribers need, since they may not be
// allowed to. It does so again and again, which keeps them from expiring.
func (p *pool) keepConsumers(ctx context.Context) {
	for ctx.Err() == nil {
		link := p.conn.Link()
		again := 30 * time.Second
		err := p.conn.Do(ctx, "make the pool's consumers", func(ctx context.Context) error {
			for _, role := range events.Roles() {
				config := queue.RoleConsumer(p.name, role)
				if _, err := p.conn.JetStream.CreateOrUpdateConsumer(ctx, events.WorkStream, config); err != nil {
					return err
				}
			}
			_, err := p.conn.Bookmarks(ctx)
			return err
		})
		if err != nil && ctx.Err() == nil {
			p.logger.Warn("cannot provide for the pool", "error", err)
			again = time.Second
		}
		select {
		case <-ctx.Done():
		case <-link.Done():
		case <-time.After(again):
		}
	}
}

func (p *pool) close() {
	p.stop()
	p.running.Wait()
}
