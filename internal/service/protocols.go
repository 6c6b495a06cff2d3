package service

import (
	"strings"

	"github.com/ponder/ponder/events"
)

// A protocol is what the service needs to know about one kind of run.
type protocol struct {
	// read checks a request, and puts its input and its settings on the run's first event.
	read func(Start, *cleaner, *events.RunStarted)
	// result picks the protocol's own result out of the run's last event.
	result func(*events.RunCompleted) any
}

// protocols is where a protocol joins the service.
var protocols = map[events.Protocol]protocol{
	events.Think:    {read: readThink, result: func(c *events.RunCompleted) any { return c.Think }},
	events.Socratic: {read: readSocratic, result: func(c *events.RunCompleted) any { return c.Socratic }},
	events.Unstuck:  {read: readUnstuck, result: func(c *events.RunCompleted) any { return c.Unstuck }},
}

func noSuchProtocol(name events.Protocol) error {
	all := name.Values()
	last := len(all) - 1
	return invalid("%.40q is no protocol: use %s or %s", name, strings.Join(all[:last], ", "), all[last])
}
