package admin

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/admin/archive"
	"github.com/ponder/ponder/projections"
)

// Export writes a session as CloudEvents, one a line, with those that it
// inherits as a fork. Of a damaged session it writes what comes before the damage.
func (a Admin) Export(ctx context.Context, session string, w io.Writer) error {
	id, err := a.Resolve(ctx, session)
	if err != nil {
		return err
	}
	var lastPosition uint64
	for record, err := range a.Log.Events(ctx, id, eventlog.Cursor{}) {
		if err == nil {
			_, err = fmt.Fprintf(w, "%s\n", record.Raw)
		}
		if err != nil {
			return err
		}
		lastPosition = record.Position
	}
	lost, err := a.lossesOf(ctx, id, lastPosition)
	if err == nil && len(lost) > 0 {
		return fmt.Errorf("the session may lack its end: %w", lost.err())
	}
	return err
}

// ExportAll writes every event that can be read, in the order of the log. If any cannot, it then returns an error.
func (a Admin) ExportAll(ctx context.Context, w io.Writer) error {
	lost, err := a.allLosses(ctx)
	if err != nil {
		return err
	}
	var otherDamage error
	written := 0
	for record, err := range a.Log.After(ctx, "", 0) {
		switch {
		case err == nil:
			if _, err := fmt.Fprintf(w, "%s\n", record.Raw); err != nil {
				return err
			}
			written++
		case !eventlog.Damaged(err):
			return err
		case otherDamage == nil && !lost.explain(err):
			otherDamage = err
		}
	}
	if err := errors.Join(lost.err(), otherDamage, a.Conn.Loss()); err != nil {
		return fmt.Errorf("the export is incomplete, with %s: %w", countEvents(written), err)
	}
	return nil
}

// Imported counts what an import did.
type Imported struct {
	Sessions []string `json:"sessions"`
	Added    int      `json:"added"`
	Present  int      `json:"already_present"`
	// LeftOut is what comes after an event that is in neither the file nor the log.
	LeftOut []LeftOut `json:"left_out,omitempty"`
	// Forgotten lists the sessions that were left out because the log has forgotten them or their parents.
	Forgotten []string `json:"forgotten,omitempty"`
}

// Import checks a whole export, and then appends the events that the log lacks. It sets no run going.
func (a Admin) Import(ctx context.Context, file *archive.Archive) (Imported, error) {
	var skipped Imported
	skip, err := a.forgottenInImport(ctx, file, &skipped)
	if err != nil {
		return Imported{Sessions: file.Sessions}, err
	}
	have := map[string]eventlog.Cursor{}
	for _, id := range file.Sessions {
		if skip[id] {
			continue
		}
		if have[id], err = a.compare(ctx, file, id); err != nil {
			return Imported{Sessions: file.Sessions}, err
		}
	}
	imported, err := a.appendMissing(ctx, file, have)
	imported.Present += skipped.Present
	imported.Forgotten = skipped.Forgotten
	return imported, err
}

// appendMissing appends the events of a file that the log lacks. have says how far the log has each session.
// A session that is not in have is skipped, and so are its forks.
func (a Admin) appendMissing(
	ctx context.Context, file *archive.Archive, have map[string]eventlog.Cursor,
) (Imported, error) {
	imported := Imported{Sessions: append([]string{}, file.Sessions...)}
	for record, err := range file.All() {
		if err != nil {
			return imported, err
		}
		cursor, wanted := have[record.Session]
		if fork, isFork := record.Data.(*events.SessionForked); isFork && cursor.Sequence == 0 {
			if _, hasParent := have[fork.Parent]; !hasParent {
				delete(have, record.Session)
				continue
			}
		}
		if !wanted {
			continue
		}
		if record.Sequence <= cursor.Sequence {
			imported.Present++
			continue
		}
		if cursor.Position, err = a.Orchestrator.Restore(ctx, record, cursor.Position); err != nil {
			return imported, fmt.Errorf("import stopped after %d events, and can be run again: %w", imported.Added, err)
		}
		have[record.Session] = cursor
		imported.Added++
	}
	joiner := a.newJoiner()
	for record, err := range file.AfterHoles() {
		if err == nil {
			err = joiner.join(ctx, record)
		}
		if err != nil {
			return imported, err
		}
	}
	imported.Added += joiner.added
	imported.Present += joiner.present
	imported.LeftOut = joiner.leftOut()
	return imported, nil
}

// compare checks that a session of a file makes sense and agrees with the log, and says how far the log has it.
func (a Admin) compare(ctx context.Context, file *archive.Archive, id string) (have eventlog.Cursor, err error) {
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
	for stored, err := range a.Log.Events(ctx, id, eventlog.Cursor{}) {
		if err != nil {
			return have, err
		}
		n := stored.Sequence
		if n <= len(all) && (stored.ID != all[n-1].ID || !events.Equal(stored.Data, all[n-1].Data)) {
			return have, actors.Refuse(actors.ErrConflict,
				"line %d: the log has another event %d in session %s, so nothing was imported; use an empty --data-dir",
				file.Line(id, n), n, id)
		}
		have = eventlog.Cursor{Sequence: stored.Sequence, Position: stored.Position}
	}
	return have, nil
}
