package service

import (
	"context"
	"errors"
	"fmt"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/archive"
	"github.com/ponder/ponder/projections"
)

// Checked is what an audit or a rebuild went through, and what it found.
type Checked struct {
	OK       bool `json:"ok"`
	Sessions int  `json:"sessions"`
	Events   int  `json:"events"`
	// Faults holds the first of each session, up to a hundred.
	Faults    []Fault  `json:"faults"`
	Unchecked []string `json:"unchecked,omitempty"`
}

// A Fault is something wrong in a log or a file.
type Fault struct {
	Session  string `json:"session,omitempty"`
	Sequence int    `json:"sequence,omitempty"`
	Line     int    `json:"line,omitempty"`
	Problem  string `json:"problem"`
}

func newChecked() *Checked { return &Checked{OK: true, Faults: []Fault{}} }

func (c *Checked) fault(f Fault) {
	c.OK = false
	if len(c.Faults) < maxItems {
		c.Faults = append(c.Faults, f)
	}
}

// audit recomputes a session, and returns its first fault, if it has one.
func (c *Checked) audit(id string, all []events.Event) *Fault {
	unchecked, err := rules.Audit(id, all)
	for _, what := range unchecked[:min(len(unchecked), max(0, maxItems-len(c.Unchecked)))] {
		c.Unchecked = append(c.Unchecked, "session "+id+": "+what)
	}
	if fault, ok := errors.AsType[*rules.Fault](err); ok {
		return &Fault{Session: id, Sequence: fault.Sequence, Problem: fault.Error()}
	}
	return nil
}

// AuditFile audits an export. It needs no log.
func AuditFile(file *archive.Archive) (*Checked, error) {
	c := newChecked()
	for _, id := range file.Sessions {
		all, err := file.Events(id)
		if err != nil {
			return nil, err
		}
		c.Sessions, c.Events = c.Sessions+1, c.Events+len(all)
		if fault := c.audit(id, all); fault != nil {
			fault.Line = file.Line(id, fault.Sequence)
			c.fault(*fault)
		}
	}
	return c, nil
}

// Audit recomputes a session's decisions, or every session's if none is named, and looks for holes.
func (s *Service) Audit(ctx context.Context, session string) (*Checked, error) {
	c := newChecked()
	if session == "" {
		return c, s.checkAll(ctx, c, c.audit)
	}
	id, err := s.Resolve(ctx, session)
	if err != nil {
		return nil, err
	}
	if err := s.Intact(ctx); err != nil {
		c.fault(Fault{Problem: err.Error()})
	}
	return c, c.count(s.read(ctx, id), c.audit)
}

// Rebuild throws away what is derived from the log, and projects every session
// afresh. Projections are never stored, so all there is to throw away is each
// pool's note of its unfinished runs.
func (s *Service) Rebuild(ctx context.Context) (*Checked, error) {
	if err := s.orchestrator.ForgetPools(ctx); err != nil {
		return nil, err
	}
	c := newChecked()
	return c, s.checkAll(ctx, c, func(id string, all []events.Event) *Fault {
		if _, err := projections.Fold(id, all); err != nil {
			return &Fault{Session: id, Problem: err.Error()}
		}
		return nil
	})
}

// checkAll holds a few sessions at a time, so its memory does not grow with the log.
func (s *Service) checkAll(ctx context.Context, c *Checked, check func(string, []events.Event) *Fault) error {
	if err := s.conn.Loss(); err != nil {
		c.fault(Fault{Problem: err.Error()})
	}
	for session, err := range s.load(ctx, s.log.OldestSessions) {
		if err == nil {
			err = c.count(session, check)
		}
		if eventlog.Damaged(err) {
			c.fault(Fault{Problem: err.Error()})
		} else if err != nil {
			return err
		}
	}
	return nil
}

// count checks a session, and adds it to the totals.
func (c *Checked) count(session loaded, check func(string, []events.Event) *Fault) error {
	id, all, err := session.id, session.events, session.err
	if err != nil && !eventlog.Damaged(err) {
		return err
	}
	c.Sessions, c.Events = c.Sessions+1, c.Events+len(all)
	if fault := check(id, all); fault != nil {
		c.fault(*fault)
	} else if err != nil {
		c.fault(Fault{Session: id, Sequence: len(all) + 1, Problem: fmt.Sprintf("event %d cannot be read: %v", len(all)+1, err)})
	}
	return nil
}
