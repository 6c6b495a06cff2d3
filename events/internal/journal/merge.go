package journal

import (
	"bytes"
	"errors"
	"iter"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
)

// A Merge makes one log of the two copies, and finds out what each of them lacks.
type Merge struct {
	Journal, Stream iter.Seq2[Entry, error]
	// Length is the highest position that is known to have been acknowledged. Run raises it to the highest in use.
	Length uint64
	// Live says that a server is writing. Whatever comes after Length is then left alone.
	Live bool
	// Removed reports whether a repair has taken the event at a position out of the log.
	Removed func(position uint64, inStream bool) bool

	// JournalIsSound says that the journal has no fault, though it may lack the newest events.
	// StreamIsSound says that the stream's files have every event, and nothing that NATS would cut.
	JournalIsSound, StreamIsSound bool
	// StreamIsForeign says that the stream has files in which no record could be read.
	StreamIsForeign bool
	// Journalled counts the journal's entries, and LastJournalled is the position of its last.
	Journalled, LastJournalled uint64
	// Events counts those of the merged log, and Gaps are the positions at which it has none.
	Events uint64
	Gaps   []Gap
	// Erased are the sessions of which either copy has an erased event, and which are not yet erased in both.
	Erased []string

	sessions map[string]*session
}

// A Gap is a run of positions with no event.
type Gap struct {
	From, To uint64
	Session  string // empty if it is not known
	// Intended says that nothing is lost: a repair has removed the event, or it was never acknowledged and cannot
	// stand.
	Intended bool
}

type session struct {
	sequence        int64
	hasText, erased bool
}

// A cursor is at one entry of a copy. At the end of the copy, the entry's position is 0.
type cursor struct {
	Entry
	next func() (Entry, error, bool)
	// damage is what was passed over on the way to the entry. used is the highest position so far.
	damage  []byte
	damaged bool
	used    uint64
}

func (c *cursor) advance() error {
	c.damage = nil
	for {
		e, err, more := c.next()
		damage, isDamage := errors.AsType[Damage](err)
		switch {
		case !more:
			c.Entry = Entry{}
			return nil
		case isDamage:
			c.damage = append(c.damage, damage...)
			c.damaged = true
		case err != nil:
			return err
		case e.Subject == "":
			c.used = max(c.used, e.Position)
		case e.Position <= c.Position: // The order is broken, as when a part of the file has been written twice.
			c.damaged = true
		default:
			c.Entry = e
			c.used = max(c.used, e.Position)
			return nil
		}
	}
}

// Run calls visit with each event of the merged log, in order, and sets what the merge has found.
// Where the copies differ, the journal is right, since an event is acknowledged only once it is there.
func (m *Merge) Run(visit func(Entry) error) error {
	var journal, stream cursor
	var stop func()
	journal.next, stop = iter.Pull2(m.Journal)
	defer stop()
	stream.next, stop = iter.Pull2(m.Stream)
	defer stop()
	m.JournalIsSound = true
	m.StreamIsSound = true
	m.sessions = map[string]*session{}
	var last uint64
	err := errors.Join(journal.advance(), stream.advance())
	for err == nil && journal.Position+stream.Position > 0 {
		inJournal := journal.Position > 0 && (stream.Position == 0 || journal.Position <= stream.Position)
		inStream := stream.Position > 0 && (journal.Position == 0 || stream.Position <= journal.Position)
		e := stream.Entry
		if inJournal {
			e = journal.Entry
		}
		if m.Live && e.Position > m.Length {
			return nil
		}
		m.addGap(last+1, e.Position-1, journal.damage, stream.damage)
		last = e.Position
		if m.compare(&journal, &stream, inJournal, inStream) {
			m.Events++
			err = visit(e)
		}
		if inJournal {
			err = errors.Join(err, journal.advance())
		}
		if inStream {
			err = errors.Join(err, stream.advance())
		}
	}
	m.finish(last, &journal, &stream)
	return err
}

// compare notes how the copies differ at one position, and reports whether the merged log has an event there.
func (m *Merge) compare(journal, stream *cursor, inJournal, inStream bool) bool {
	e := stream.Entry
	if inStream {
		m.note(stream.Entry)
	}
	if inJournal {
		e = journal.Entry
		m.note(e)
		m.Journalled++
		m.LastJournalled = e.Position
	}
	s := m.sessions[e.Subject]
	sequence := gjson.GetBytes(e.Body, "sequence").Int()
	// A server that has cut its own files goes on taking events, which follow an older state of their session.
	isUnacknowledged := !inJournal && e.Position > m.Length
	isRefused := isUnacknowledged && !m.StreamIsSound && s.sequence > 0 && sequence <= s.sequence
	if journal.damaged && inJournal || !inJournal && journal.Position > 0 {
		m.JournalIsSound = false
	}
	if !inStream || stream.damaged || e.Subject != stream.Subject || !bytes.Equal(e.Body, stream.Body) {
		m.StreamIsSound = false
	}
	if isRefused || m.Removed(e.Position, inStream) {
		m.StreamIsSound = false
		m.Gaps = append(m.Gaps, Gap{From: e.Position, To: e.Position, Intended: true})
		return false
	}
	s.sequence = sequence
	return true
}

func (m *Merge) note(e Entry) {
	s := m.sessions[e.Subject]
	if s == nil {
		s = &session{}
		m.sessions[e.Subject] = s
	}
	wasMixed := s.erased && s.hasText
	if IsErased(e) {
		s.erased = true
	} else {
		s.hasText = true
	}
	if s.erased && s.hasText && !wasMixed {
		m.Erased = append(m.Erased, e.Session())
	}
}

// finish judges what comes after the last event. A write that a crash has cut short is no damage there.
func (m *Merge) finish(last uint64, journal, stream *cursor) {
	m.StreamIsForeign = stream.damaged && stream.used == 0
	m.Length = max(m.Length, last, stream.used)
	m.addGap(last+1, m.Length, journal.damage, stream.damage)
	m.JournalIsSound = m.JournalIsSound && (!journal.damaged || m.Live)
	m.StreamIsSound = m.StreamIsSound && stream.used == m.Length
}

var sessionName = lazy.Regexp(`(?:ponder\.log\.|"subject": ?")([a-z0-9_-]{1,64})`)

// addGap adds a gap, unless it is empty. An event names its session twice in each copy, and the damage may have changed
// any of those. So the name counts that is most often in the damaged bytes, and then one that has other events.
func (m *Merge) addGap(from, to uint64, damage ...[]byte) {
	if from > to {
		return
	}
	gap := Gap{From: from, To: to}
	// A name gets 2 for each place, and 1 more if the session is known. So an unknown one must be in two places.
	votes := map[string]int{"": 2}
	for _, match := range sessionName().FindAllSubmatch(slices.Concat(damage...), 8) {
		name := string(match[1])
		votes[name] += 2
		if m.sessions[events.LogSubject(name)] != nil {
			votes[name]++
		}
		if from == to && votes[name] > votes[gap.Session] {
			gap.Session = name
		}
	}
	m.Gaps = append(m.Gaps, gap)
}
