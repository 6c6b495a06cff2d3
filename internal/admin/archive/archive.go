// Package archive reads exports: CloudEvents, one a line, of any number of sessions.
package archive

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/decode"
)

const maxLineBytes = 8 << 20

// An Archive is an export that has been checked: every line is an event, and the events are in order.
// They are kept in a temporary file, and memory holds only their offsets.
type Archive struct {
	Sessions []string // in the order in which they begin

	spool    *os.File
	size     int64
	lines    []line
	sessions map[string]*session

	allowHoles bool
	holes      map[string]bool // the sessions that lack an event
	awaited    map[place]error // for each missing event, the refusal to give if it turns up further down
	afterHoles []line
}

// A place is one event of one session.
type place struct {
	session  string
	sequence int
}

type line struct {
	number, length int
	offset         int64
}

type session struct {
	fork  *events.SessionForked // nil unless the session is a fork
	lines []int                 // its own events, as indexes of Archive.lines
}

// inherited returns how many events the session inherits from its parent.
func (s *session) inherited() int {
	if s.fork == nil {
		return 0
	}
	return s.fork.At
}

// Read checks the format and order of an export. For a bad line it returns a refusal with the line's number.
// The caller must close the archive.
func Read(r io.Reader) (*Archive, error) { return read(r, false) }

// ReadWithHoles is like [Read], but also takes the export of a damaged log, in which sessions lack events.
// Such a session ends before its first missing event. [Archive.AfterHoles] has the rest.
func ReadWithHoles(r io.Reader) (*Archive, error) { return read(r, true) }

func read(r io.Reader, allowHoles bool) (_ *Archive, err error) {
	a := &Archive{
		sessions:   map[string]*session{},
		allowHoles: allowHoles,
		holes:      map[string]bool{},
		awaited:    map[place]error{},
	}
	if a.spool, err = os.CreateTemp("", "ponder-archive-"); err != nil {
		return nil, err
	}
	scanner := bufio.NewScanner(decode.Text(r))
	scanner.Buffer(nil, maxLineBytes)
	number := 0
	for err == nil && scanner.Scan() {
		number++
		// A byte order mark can be in the middle of a file, where saved exports were joined.
		raw := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\ufeff")))
		if event, isJournal := broker.EventInJournal(raw); isJournal && event == nil {
			err = Fault(number, errors.New("this line of the journal is damaged; delete it to import the others"))
		} else if isJournal {
			err = a.add(event, number)
		} else if len(raw) > 0 {
			err = a.add(raw, number)
		}
	}
	switch {
	case err != nil:
	case scanner.Err() != nil:
		err = Fault(number+1, scanner.Err())
	case len(a.lines)+len(a.afterHoles) == 0:
		err = actors.Refuse(actors.ErrInvalid, "the file holds no event")
	default:
		return a, nil
	}
	a.Close()
	return nil, err
}

// Fault returns a refusal that gives the number of a bad line and the cause.
func Fault(line int, cause error) error {
	return actors.Refuse(actors.ErrInvalid, "line %d: %v", line, cause)
}

// add checks the event on one line and stores it. An exact repeat of an earlier event is skipped.
func (a *Archive) add(raw []byte, number int) error {
	if !json.Valid(raw) { // the envelope's decoder would stop at the end of the first object, and ignore the rest
		return Fault(number, errors.New(
			"it is cut off, or no event of Ponder's: a line must be one JSON object, as `jq -c` writes it"))
	}
	var e events.Event
	if err := e.UnmarshalJSON(raw); err != nil {
		return Fault(number, fmt.Errorf("it is no event of Ponder's: %.200s", err.Error()))
	}
	if !strings.HasPrefix(e.Data.EventType(), "ponder.") || e.Sequence == 0 {
		return Fault(number, fmt.Errorf("%.80q is no event of Ponder's log", e.Data.EventType()))
	}
	if fault := a.awaited[place{e.Session, e.Sequence}]; fault != nil {
		return fault // The event was not missing. The lines are out of order.
	}
	s := a.sessions[e.Session]
	if a.holes[e.Session] && e.Sequence > a.length(e.Session) {
		return a.store(&a.afterHoles, raw, number)
	}
	if s == nil {
		s = &session{}
		s.fork, _ = e.Data.(*events.SessionForked)
		if s.fork != nil && (s.fork.At < 1 || a.length(s.fork.Parent) < s.fork.At) {
			cause := fmt.Errorf("it forks from event %d of session %.70q, which is not above it",
				s.fork.At, s.fork.Parent)
			if s.fork.At < 1 {
				return Fault(number, cause)
			}
			return a.addAfterHole(e.Session, place{s.fork.Parent, s.fork.At}, raw, number, cause)
		}
	}
	if own := e.Sequence - s.inherited(); own >= 1 && own <= len(s.lines) {
		if earlier, err := a.record(a.lines[s.lines[own-1]]); err != nil || bytes.Equal(earlier.Raw, raw) {
			return err // a repeat, as where the exports of a fork and its parent have been joined
		}
	}
	if next := s.inherited() + len(s.lines) + 1; e.Sequence != next {
		cause := fmt.Errorf("event %d of session %s should come next, but event %d does", next, e.Session, e.Sequence)
		if e.Sequence < next {
			return Fault(number, cause)
		}
		return a.addAfterHole(e.Session, place{e.Session, next}, raw, number, cause)
	}
	if len(s.lines) == 0 {
		a.sessions[e.Session] = s
		a.Sessions = append(a.Sessions, e.Session)
	}
	s.lines = append(s.lines, len(a.lines))
	return a.store(&a.lines, raw, number)
}

// addAfterHole takes the first event of a session that comes after a missing one, or refuses it if holes are faults.
func (a *Archive) addAfterHole(id string, missing place, raw []byte, number int, cause error) error {
	fault := Fault(number, cause)
	if !a.allowHoles {
		return fault
	}
	a.holes[id] = true
	a.awaited[missing] = fault
	return a.store(&a.afterHoles, raw, number)
}

// store writes an event to the temporary file, and adds its line to a list.
func (a *Archive) store(list *[]line, raw []byte, number int) error {
	*list = append(*list, line{number, len(raw), a.size})
	a.size += int64(len(raw))
	_, err := a.spool.Write(raw)
	return err
}

// length returns how many events a session has so far, including inherited ones.
func (a *Archive) length(id string) int {
	if s := a.sessions[id]; s != nil {
		return s.inherited() + len(s.lines)
	}
	return 0
}

func (a *Archive) record(l line) (eventlog.Record, error) {
	r := eventlog.Record{Raw: make([]byte, l.length)}
	_, err := a.spool.ReadAt(r.Raw, l.offset)
	if err == nil {
		err = r.UnmarshalJSON(r.Raw)
	}
	return r, err
}

// index returns the index in a.lines of a session's event. In a fork, the event may be an ancestor's.
func (a *Archive) index(id string, sequence int) int {
	s := a.sessions[id]
	for sequence <= s.inherited() {
		s = a.sessions[s.fork.Parent]
	}
	return s.lines[sequence-s.inherited()-1]
}

// Line is the line of the file that a session's event is on.
func (a *Archive) Line(id string, sequence int) int { return a.lines[a.index(id, sequence)].number }

// Events returns a session's events, with those that it inherits.
func (a *Archive) Events(id string) ([]events.Event, error) {
	all := make([]events.Event, a.length(id))
	for i := range all {
		r, err := a.record(a.lines[a.index(id, i+1)])
		if err != nil {
			return nil, err
		}
		all[i] = r.Event
	}
	return all, nil
}

// Prefix reports whether a session is in the file only as what a fork inherits.
func (a *Archive) Prefix(id string) bool {
	for _, s := range a.sessions {
		if s.fork != nil && s.fork.Parent == id && s.fork.At == a.length(id) {
			return true
		}
	}
	return false
}

// All yields every event of [Archive.Sessions] once, in the order of the file.
func (a *Archive) All() iter.Seq2[eventlog.Record, error] { return a.records(a.lines) }

// AfterHoles yields the events that come after a missing one, in the order of the file.
func (a *Archive) AfterHoles() iter.Seq2[eventlog.Record, error] { return a.records(a.afterHoles) }

func (a *Archive) records(lines []line) iter.Seq2[eventlog.Record, error] {
	return func(yield func(eventlog.Record, error) bool) {
		for _, l := range lines {
			if !yield(a.record(l)) {
				return
			}
		}
	}
}

// Close removes the temporary file.
func (a *Archive) Close() {
	a.spool.Close()
	os.Remove(a.spool.Name())
}
