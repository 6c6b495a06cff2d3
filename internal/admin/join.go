package admin

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/store"
)

// LeftOut counts the events of a session that are not in the log, because an earlier event is missing.
type LeftOut struct {
	Session string `json:"session"`
	Events  int    `json:"events"`
}

// A joiner takes events that come after a missing one, and appends those for which the log has what is missing.
type joiner struct {
	admin          Admin
	sessions       map[string]*store.Loaded
	left           map[string]map[string]bool // for each session, the ids of the events that were left out
	joined         map[string]bool            // the ids of the events that were appended, or were in the log
	forks          map[string]bool            // the forks of forgotten sessions
	added, present int
}

func (a Admin) newJoiner() *joiner {
	return &joiner{
		admin:    a,
		sessions: map[string]*store.Loaded{},
		left:     map[string]map[string]bool{},
		joined:   map[string]bool{},
		forks:    map[string]bool{},
	}
}

// session returns a session as the log has it now.
func (j *joiner) session(ctx context.Context, id string) (*store.Loaded, error) {
	if j.sessions[id] == nil {
		session := j.admin.Read(ctx, id)
		j.sessions[id] = &session
	}
	return j.sessions[id], j.sessions[id].Err
}

// forgotten reports whether an event belongs to a forgotten session, or to a fork of one.
func (j *joiner) forgotten(ctx context.Context, e events.Event) (bool, error) {
	if fork, isFork := e.Data.(*events.SessionForked); isFork {
		forgotten, err := j.admin.Log.Forgotten(ctx, fork.Parent)
		if err != nil {
			return false, err
		}
		j.forks[e.Session] = forgotten || j.forks[fork.Parent]
	}
	if j.forks[e.Session] {
		return true, nil
	}
	return j.admin.Log.Forgotten(ctx, e.Session)
}

// join appends an event if it is the next of its session, and otherwise counts it as present or left out.
// It passes over what has been forgotten.
func (j *joiner) join(ctx context.Context, record eventlog.Record) error {
	if forgotten, err := j.forgotten(ctx, record.Event); forgotten || err != nil {
		return err
	}
	session, err := j.session(ctx, record.Session)
	if err != nil {
		return err
	}
	earlier := session.Events
	if n := record.Sequence; n >= 1 && n <= len(earlier) && earlier[n-1].ID == record.ID {
		j.joined[record.ID] = true
		j.present++
		return nil
	}
	if fork, isFork := record.Data.(*events.SessionForked); isFork && len(earlier) == 0 {
		parent, err := j.session(ctx, fork.Parent)
		if err != nil {
			return err
		}
		earlier = slices.Clone(parent.Events[:max(0, min(fork.At, len(parent.Events)))])
	}
	if j.follows(record.Event, earlier) {
		position, err := j.admin.Orchestrator.Restore(ctx, record, session.LastPosition)
		if err == nil {
			earlier = append(earlier, record.Event)
			session.Events = earlier
			session.LastPosition = position
			j.joined[record.ID] = true
			j.added++
			delete(j.left[record.Session], record.ID)
			return nil
		} else if !errors.Is(err, actors.ErrRefused) {
			return err
		}
	}
	if j.left[record.Session] == nil {
		j.left[record.Session] = map[string]bool{}
	}
	j.left[record.Session][record.ID] = true
	return nil
}

// follows reports whether an event comes next. The right number is not enough: a session may have gone on after it
// lost an event, and given that number to a new one. Such an event is younger than those that followed the lost one.
func (j *joiner) follows(e events.Event, earlier []events.Event) bool {
	if e.Sequence != len(earlier)+1 {
		return false
	}
	if len(earlier) == 0 {
		return true
	}
	previous := earlier[len(earlier)-1]
	return j.joined[previous.ID] || !previous.Time.After(e.Time)
}

func (j *joiner) leftOut() (all []LeftOut) {
	for _, id := range slices.Sorted(maps.Keys(j.left)) {
		if len(j.left[id]) > 0 {
			all = append(all, LeftOut{Session: id, Events: len(j.left[id])})
		}
	}
	return all
}
