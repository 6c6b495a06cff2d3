package service

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/archive"
	"github.com/ponder/ponder/projections"
)

// Export writes a session as CloudEvents, one a line, with those that it
// inherits as a fork. Of a damaged session it writes what comes before the damage.
func (s *Service) Export(ctx context.Context, session string, w io.Writer) error {
	id, err := s.Resolve(ctx, session)
	if err != nil {
		return err
	}
	for record, err := range s.log.Events(ctx, id, eventlog.Cursor{}) {
		if err == nil {
			_, err = fmt.Fprintf(w, "%s\n", record.Raw)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ExportAll writes every event that can be read, in the order of the log, and then reports the first that could not.
func (s *Service) ExportAll(ctx context.Context, w io.Writer) error {
	var damage error
	for record, err := range s.log.After(ctx, "", 0) {
		if err == nil {
			_, err = fmt.Fprintf(w, "%s\n", record.Raw)
		}
		if err != nil && !eventlog.Damaged(err) {
			return err
		} else if damage == nil {
			damage = err
		}
	}
	return errors.Join(damage, s.conn.Loss())
}

// Imported counts what an import did.
type Imported struct {
	Sessions []string `json:"sessions"`
	Added    int      `json:"added"`
	Present  int      `json:"already_present"`
	// Forgotten lists the sessions that were left out because the log has forgotten them or their parents.
	Forgotten []string `json:"forgotten,omitempty"`
}

// Import checks a whole export, and then appends the events that the log lacks. It sets no run going.
func (s *Service) Import(ctx context.Context, file *archive.Archive) (Imported, error) {
	imported := Imported{Sessions: file.Sessions}
	have := map[string]eventlog.Cursor{}
	skip, err := s.forgottenInImport(ctx, file, &imported)
	if err != nil {
		return imported, err
	}
	for _, id := range file.Sessions {
		if skip[id] {
			continue
		}
		if have[id], err = s.compare(ctx, file, id); err != nil {
			return imported, err
		}
	}
	for record, err := range file.All() {
		if err != nil {
			return imported, err
		}
		if skip[record.Session] {
			continue
		}
		cursor := have[record.Session]
		if record.Sequence <= cursor.Sequence {
			imported.Present++
			continue
		}
		if cursor.Position, err = s.orchestrator.Restore(ctx, record, cursor.Position); err != nil {
			return imported, fmt.Errorf("import stopped after %d events, and can be run again: %w", imported.Added, err)
		}
		have[record.Session] = cursor
		imported.Added++
	}
	return imported, nil
}

// compare checks that a session of a file makes sense and agrees with the log, and says how far the log has it.
func (s *Service) compare(ctx context.Context, file *archive.Archive, id string) (have eventlog.Cursor, err error) {
	all, err := file.Events(id)
	if err != nil {
		return have, err
	}
	state := &projections.Session{ID: id}
	for _, e := range all {
		if err := state.Evolve(e); err != nil {
			return have, archive.Fault(file.Line(id, e.Sequence), err)
		}
	}
	for stored, err := range s.log.Events(ctx, id, eventlog.Cursor{}) {
		if err != nil {
			return have, err
		}
		if n := stored.Sequence; n <= len(all) &&
			(stored.ID != all[n-1].ID || !events.Equal(stored.Data, all[n-1].Data)) {
			return have, actors.Refuse(actors.ErrConflict,
				"line %d: the log has another event %d in session %s, so nothing was imported; use an empty --data-dir",
				file.Line(id, n), n, id)
		}
		have = eventlog.Cursor{Sequence: stored.Sequence, Position: stored.Position}
	}
	return have, nil
}
