package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/admin/archive"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections"
)

// Checked is what an audit or a rebuild went through, and what it found.
type Checked struct {
	OK       bool `json:"ok"`
	Sessions int  `json:"sessions"`
	Events   int  `json:"events"`
	// Faults holds the first of each session, up to a hundred.
	Faults    []Finding `json:"faults"`
	Unchecked []string  `json:"unchecked,omitempty"`
	// Damaged says that events are lost or cannot be read. Lost counts the lost ones.
	Damaged bool `json:"damaged,omitempty"`
	Lost    int  `json:"lost,omitempty"`
	// OnRecord holds the gaps that repairs have left in the log. They are no faults.
	OnRecord []broker.Gap `json:"on_record,omitempty"`
}

// A Finding is something wrong in a log or a file.
type Finding struct {
	Session  string `json:"session,omitempty"`
	Sequence int    `json:"sequence,omitempty"`
	Line     int    `json:"line,omitempty"`
	Problem  string `json:"problem"`
}

func newChecked() *Checked { return &Checked{OK: true, Faults: []Finding{}} }

func (c *Checked) add(f Finding) {
	c.OK = false
	if len(c.Faults) < maxListed {
		c.Faults = append(c.Faults, f)
	}
}

// addDamage adds a fault of the store itself, if err is not nil.
func (c *Checked) addDamage(err error) {
	if err != nil {
		c.Damaged = true
		c.add(Finding{Problem: err.Error()})
	}
}

func (c *Checked) addLosses(lost losses) {
	c.Lost = lost.count()
	for _, loss := range lost {
		c.Damaged = true
		problem := fmt.Sprintf("the log has lost %s, at %s", countEvents(losses{loss}.count()), positions(loss))
		c.add(Finding{Session: loss.Session, Problem: problem})
	}
}

// audit recomputes a session, and returns its first fault, if it has one.
func (c *Checked) audit(id string, all []events.Event) *Finding {
	unchecked, err := rules.Audit(id, all)
	for _, what := range unchecked[:min(len(unchecked), max(0, maxListed-len(c.Unchecked)))] {
		c.Unchecked = append(c.Unchecked, "session "+id+": "+what)
	}
	if fault, ok := errors.AsType[*rules.AuditError](err); ok {
		return &Finding{Session: id, Sequence: fault.Sequence, Problem: fault.Error()}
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
		c.Sessions++
		c.Events += len(all)
		if fault := c.audit(id, all); fault != nil {
			fault.Line = file.Line(id, fault.Sequence)
			c.add(*fault)
		}
	}
	return c, nil
}

// Audit recomputes a session's decisions, or every session's if none is named, and looks for holes.
func (a Admin) Audit(ctx context.Context, session string) (*Checked, error) {
	c := newChecked()
	if session == "" {
		return c, a.checkAll(ctx, c, c.audit)
	}
	id, err := a.Resolve(ctx, session)
	if err != nil {
		return nil, err
	}
	read := a.Read(ctx, id)
	lost, err := a.lossesOf(ctx, id, read.LastPosition)
	if err != nil {
		return nil, err
	}
	c.addLosses(lost)
	c.addDamage(a.Conn.Loss())
	return c, c.count(read, c.audit)
}

// Rebuild throws away what is derived from the log: each pool's note of its unfinished runs, and the index.
// It builds the index again, and checks that every session still loads.
func (a Admin) Rebuild(ctx context.Context) (*Checked, error) {
	if err := a.Orchestrator.ForgetPools(ctx); err != nil {
		return nil, err
	}
	if err := a.Index.Rebuild(ctx); err != nil {
		return nil, err
	}
	c := newChecked()
	return c, a.checkAll(ctx, c, func(id string, all []events.Event) *Finding {
		if _, err := projections.Fold(id, all); err != nil {
			return &Finding{Session: id, Problem: err.Error()}
		}
		return nil
	})
}

// checkAll holds a few sessions at a time, so its memory does not grow with the log.
func (a Admin) checkAll(ctx context.Context, c *Checked, check func(string, []events.Event) *Finding) error {
	lost, err := a.allLosses(ctx)
	if err != nil {
		return err
	}
	c.addLosses(lost)
	c.addDamage(a.Conn.Loss())
	c.OnRecord = slices.DeleteFunc(a.Conn.KnownGaps(), func(gap broker.Gap) bool { return gap.Repaired.IsZero() })
	for session, err := range a.Load(ctx, a.Log.OldestSessions) {
		if err == nil {
			err = c.count(session, check)
		}
		if err != nil && !eventlog.Damaged(err) {
			return err
		}
		if !lost.explain(err) {
			c.addDamage(err)
		}
	}
	return nil
}

// count checks a session, and adds it to the totals.
func (c *Checked) count(session store.Loaded, check func(string, []events.Event) *Finding) error {
	if session.Err != nil && !eventlog.Damaged(session.Err) {
		return session.Err
	}
	c.Sessions++
	c.Events += len(session.Events)
	c.Damaged = c.Damaged || session.Err != nil
	if fault := check(session.ID, session.Events); fault != nil {
		c.add(*fault)
	} else if session.Err != nil {
		next := len(session.Events) + 1
		problem := fmt.Sprintf("event %d cannot be read: %v", next, session.Err)
		c.add(Finding{Session: session.ID, Sequence: next, Problem: problem})
	}
	return nil
}

// String gives the fault with its place.
func (fault Finding) String() string {
	place := ""
	if fault.Line > 0 {
		place = fmt.Sprintf("line %d: ", fault.Line)
	}
	if fault.Session != "" {
		place += "session " + fault.Session + ": "
	}
	return place + fault.Problem
}

// Repairs returns a line for each day on which a repair put gaps on record.
func (c *Checked) Repairs() (lines []string) {
	var positions uint64
	for i, gap := range c.OnRecord {
		positions += gap.To - gap.From + 1
		day := gap.Repaired.Format(time.DateOnly)
		if i+1 == len(c.OnRecord) || c.OnRecord[i+1].Repaired.Format(time.DateOnly) != day {
			lines = append(lines, fmt.Sprintf("on record: repaired on %s. Positions left empty: %d.", day, positions))
			positions = 0
		}
	}
	return lines
}

// Totals says in one line how much was checked.
func (c *Checked) Totals() string {
	line := fmt.Sprintf("Sessions: %d. Events: %d. Faults: %d.", c.Sessions, c.Events, len(c.Faults))
	if c.Lost > 0 {
		line += fmt.Sprintf(" Events lost: %d.", c.Lost)
	}
	return line
}
