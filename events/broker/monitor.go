package broker

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/internal/blocks"
)

const (
	// patrolInterval is well under the ten seconds for which NATS keeps an unused block in memory. NATS may cut a
	// damaged block when it loads it again, so the patrol has to get there first.
	patrolInterval = 3 * time.Second
	// stuckTimeout is how long a server on a damaged store may take to stop.
	stuckTimeout = 8 * time.Second
	// salvageSubject is where a process tells the owner that it has found damage.
	salvageSubject = "ponder.salvage"
)

// A monitor looks after the store while this process is the owner. It notes the log's length after
// each event, and has the store salvaged if it is damaged while the server runs.
type monitor struct {
	dir    *directory
	conn   *nats.Conn
	mirror *blocks.Mirror
	file   *os.File // the length file, or nil if it cannot be written
	length atomic.Uint64
	cancel context.CancelFunc
}

// startMonitor returns nil if it cannot reach the server. The caller must hold d.mu.
func (d *directory) startMonitor() *monitor {
	conn, err := nats.Connect("", nats.InProcessServer(d.server), nats.Token(d.server.secret), nats.NoReconnect(),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})) // The default prints to stderr.
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	m := &monitor{dir: d, conn: conn, mirror: d.server.mirror, cancel: cancel}
	m.length.Store(d.server.logLength())
	m.file, _ = os.OpenFile(d.file(lengthFile), os.O_WRONLY|os.O_CREATE, 0o600) // A full disk must not stop reading.
	requests := make(chan *nats.Msg, 1)
	// These calls fail only if the connection is closed.
	_, _ = conn.Subscribe(events.StoredSubject("*"), m.noteLength)
	_, _ = conn.ChanSubscribe(salvageSubject, requests)
	_ = conn.Flush()
	go m.patrol(ctx, blocks.Store(d.path).Patrol(), requests)
	return m
}

// noteLength writes a stored event's position to the length file, and adds the event to the mirror.
// Positions only grow, so the new digits cover the old ones.
func (m *monitor) noteLength(notice *nats.Msg) {
	position, _ := strconv.ParseUint(notice.Header.Get(jetstream.SequenceHeader), 10, 64)
	if position > m.length.Load() {
		m.length.Store(position)
		_, _ = m.file.WriteAt(strconv.AppendUint(nil, position, 10), 0)
		m.mirror.Follow(position)
	} else if position > 0 {
		m.noteReuse(position)
	}
}

// noteReuse is called when NATS has cut the newest block, and has given a new event an old position.
func (m *monitor) noteReuse(position uint64) {
	if m.mirror.FindsCut() { // It finds none once the server has stopped, and the files may be another owner's.
		disconnectAll(m.dir.path)
	}
	if !m.mirror.Holds(position) { // The old event cannot be put back, and no gap will show its loss.
		earlier, _ := os.ReadFile(m.dir.file(lossFile))
		note := fmt.Appendf(earlier, "the event at position %d was lost, and the position used again\n", position)
		_ = blocks.WriteFile(m.dir.file(lossFile), note)
	}
}

// patrol runs until ctx ends. A salvage ends it too, because the next server has a monitor of its own.
func (m *monitor) patrol(ctx context.Context, patrol *blocks.Patrol, requests <-chan *nats.Msg) {
	ticker := time.NewTicker(patrolInterval)
	defer ticker.Stop()
	for {
		damaged := true
		select {
		case <-ctx.Done():
			return
		case <-requests:
		case <-ticker.C:
			damaged = patrol.FindsDamage(m.length.Load())
		}
		if damaged && ctx.Err() == nil {
			_ = m.dir.restartWithout(nil) // If this fails, the next dial tries to salvage, and reports why it cannot.
		}
	}
}

// stop ends the monitor's work. m may be nil, or stopped already.
func (m *monitor) stop() {
	if m != nil {
		m.cancel()
		m.conn.Close()
		m.file.Close()
	}
}

// exitIfStuck ends the process if the store is damaged and stopped is not called in time.
//
// A record with a flipped bit can claim a position that is billions too high. NATS then lists every position
// in between, which takes all the machine's memory and cannot be interrupted. The next owner salvages the store.
func (d *directory) exitIfStuck() (stopped func()) {
	timer := time.AfterFunc(stuckTimeout, func() {
		if _, sound, _ := blocks.Store(d.path).Check(0); !sound {
			fmt.Fprintf(os.Stderr, "ponder: a damaged event in %s has made the server hang, so this process ends; "+
				"start it again, and run `ponder doctor`\n", d.path)
			os.Exit(1)
		}
	})
	return func() { timer.Stop() }
}

// askOwnerToSalvage reports whether the owner stopped its server to salvage.
func (c *Conn) askOwnerToSalvage(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	link := c.Link()
	defer context.AfterFunc(link, cancel)()
	_, _ = c.NATS.RequestWithContext(ctx, salvageSubject, nil) // There is no reply: the connection drops.
	return link.Err() != nil || !c.NATS.IsConnected()
}
