package broker

import (
	"context"
	"fmt"

	"github.com/ponder/ponder/events"
)

// Erase replaces every stored event of some sessions with an [events.SessionForgotten], at the same position, and drops
// their steps and replies from the work queue. Other events keep their bytes and positions. Each session must already
// end with such an event, so that nothing more is appended to it. If Erase is interrupted, call it again.
//
// With an outside server, the connection must have been made with [Options.Operator].
func (c *Conn) Erase(ctx context.Context, sessions []string) error {
	for _, session := range sessions {
		if !events.ValidName(session) {
			return fmt.Errorf("erase: %.70q is no session id", session)
		}
	}
	if c.dir != nil {
		return c.eraseInDirectory(ctx, sessions)
	}
	return c.eraseOutside(ctx, sessions)
}
