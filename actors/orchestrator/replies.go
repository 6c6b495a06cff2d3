package orchestrator

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
)

// record takes one reply from the queue into the log. It is acknowledged only once it is there.
func (p *pool) record(ctx context.Context, msg jetstream.Msg) {
	var e events.Event
	err := e.UnmarshalJSON(msg.Data())
	done, ok := e.Data.(*events.WorkDone)
	if !ok {
		p.logger.Warn("dropped a message that is no reply", "subject", msg.Subject(), "error", err)
		_ = msg.Term()
		return
	}
	role := events.Role(msg.Subject()[strings.LastIndex(msg.Subject(), ".")+1:])
	err = p.Execute(ctx, e.Session, rules.Deliver{Pool: p.name, Role: role, Done: *done}, nil)
	p.note(ctx, e.Session, err)
	// A lost acknowledgement only brings the reply again, to be dropped as late.
	switch {
	case err == nil, errors.Is(err, actors.ErrRefused):
		_ = msg.Ack()
	case eventlog.Damaged(err):
		_ = msg.Term() // Trying again cannot help.
	default:
		_ = msg.NakWithDelay(time.Second)
	}
}
