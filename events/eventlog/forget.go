package eventlog

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
)

var forgottenType = (*events.SessionForgotten)(nil).EventType()

// Forgotten reports whether a session has been forgotten, even if its text has yet to be erased.
func (l *Log) Forgotten(ctx context.Context, session string) (forgotten bool, err error) {
	err = l.conn.Do(ctx, "read the log", func(ctx context.Context) error {
		request := []byte(`{"last_by_subj":"` + events.LogSubject(session) + `"}`)
		last, err := l.conn.NATS.RequestWithContext(ctx, l.directGetSubject(), request)
		forgotten = err == nil && last.Header.Get(typeHeader) == forgottenType
		return err
	})
	return forgotten, err
}

// MarkForgotten ends a session with [events.SessionForgotten], unless it ends so already. The session may be damaged.
// Its text stays in the store until [broker.Conn.Erase] is called.
func (l *Log) MarkForgotten(ctx context.Context, session string) error {
	var end Cursor
	for {
		forgotten := false
		for r, err := range l.After(ctx, session, end.Position) {
			if err != nil && !Damaged(err) {
				return err
			}
			_, forgotten = r.Data.(*events.SessionForgotten)
			end = Cursor{Sequence: max(r.Sequence, end.Sequence+1), Position: max(r.Position, end.Position)}
		}
		if forgotten {
			return nil
		}
		mark := events.Event{
			ID:       rand.Text(),
			Session:  session,
			Sequence: end.Sequence + 1,
			Source:   events.User,
			Time:     time.Now().UTC(),
			Data:     &events.SessionForgotten{},
		}
		if _, err := l.Append(ctx, mark, end.Position); !errors.Is(err, ErrConflict) {
			return err
		}
		if err := l.awaitEventAfter(ctx, session, end.Position); err != nil {
			return err
		}
	}
}

// awaitEventAfter waits until the event that won a race can be read. If it never can, the session's end is damaged.
func (l *Log) awaitEventAfter(ctx context.Context, session string, position uint64) error {
	for range maxReadAttempts {
		for _, err := range l.messages(ctx, events.LogSubject(session), position+1, batchSize) {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
	return &DamageError{session, position + 1, "its last event cannot be read; run `ponder doctor --repair`"}
}

// A Survey is what one pass over the whole log finds out about forks and forgotten sessions.
type Survey struct {
	// Forks gives each session's direct forks.
	Forks map[string][]string
	// Forgotten gives the positions of each forgotten session. They are no gaps: each still holds an event.
	Forgotten map[string][]uint64
	// Unerased lists the forgotten sessions whose text is still in the log.
	Unerased []string
}

// Survey reads the whole log. It passes over damage.
func (l *Log) Survey(ctx context.Context) (Survey, error) {
	survey := Survey{Forks: map[string][]string{}, Forgotten: map[string][]uint64{}}
	for m, err := range l.messages(ctx, "", 1, batchSize) {
		if err != nil && !Damaged(err) {
			return survey, err
		}
		if !m.first && !bytes.Contains(m.data, []byte(forgottenType)) {
			continue
		}
		r, _ := m.decode() // A message that does not decode has no payload.
		switch data := r.Data.(type) {
		case *events.SessionForked:
			survey.Forks[data.Parent] = append(survey.Forks[data.Parent], m.session)
		case *events.SessionForgotten:
			survey.Forgotten[m.session] = append(survey.Forgotten[m.session], m.position)
		}
	}
	state, err := l.state(ctx, jetstream.WithSubjectFilter(events.LogSubject("*")))
	for session, positions := range survey.Forgotten {
		if state.Subjects[events.LogSubject(session)] > uint64(len(positions)) {
			survey.Unerased = append(survey.Unerased, session)
		}
	}
	return survey, err
}
