package admin

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/admin/archive"
)

// Repaired says what a repair did.
type Repaired struct {
	// Lost counts the events that the log had lost.
	Lost int `json:"lost"`
	// Restored counts the events that came from the backup.
	Restored int `json:"restored"`
	// Shortened lists the sessions that still end at a lost event. Their later events are in Folder.
	Shortened []LeftOut `json:"shortened,omitempty"`
	// Conflicts lists the backup's sessions that were left out, because the log has other events in them.
	Conflicts []string `json:"conflicts,omitempty"`
	// Folder holds the damaged files, and the events that were set aside.
	Folder string `json:"folder"`
}

// Repair leaves a data directory in which every session can be read, and puts its losses on record.
// backup may be nil. If Repair is interrupted, it can be run again.
//
// An event is stranded if an earlier one of its session is lost. Repair moves the stranded events to a file, adds what
// the backup has, and then appends again each stranded event that now follows on. No other event changes its position.
func (a Admin) Repair(ctx context.Context, backup *archive.Archive) (*Repaired, error) {
	if a.Options.URL != "" {
		return nil, actors.Refuse(actors.ErrInvalid,
			"only a data directory can be repaired; import an export of this log into a new one")
	}
	lost, err := a.allLosses(ctx)
	if err != nil {
		return nil, err
	}
	repaired := &Repaired{Lost: lost.count(), Folder: a.damagedFolder()}
	if err := a.eraseDamagedForgotten(ctx); err != nil {
		return nil, err
	}
	positions, export, err := a.stranded(ctx)
	if err == nil && (len(lost) > 0 || len(positions) > 0) {
		err = a.Conn.SetAside(ctx, positions, export)
	}
	if err != nil {
		return nil, err
	}
	if backup != nil {
		if err := a.restore(ctx, backup, repaired); err != nil {
			return nil, err
		}
	}
	if repaired.Shortened, err = a.rejoin(ctx, repaired.Folder); err != nil {
		return nil, err
	}
	gaps, err := a.Log.Losses(ctx)
	if err != nil {
		return nil, err
	}
	return repaired, a.Conn.RecordRepair(gaps)
}

func (a Admin) damagedFolder() string { return filepath.Join(a.Options.DataDir, "damaged") }

// eraseDamagedForgotten erases again each forgotten session that has lost an event. That numbers its events afresh,
// so it has no hole, and the events that mark it as forgotten stay in the log.
func (a Admin) eraseDamagedForgotten(ctx context.Context) error {
	survey, err := a.Log.Survey(ctx)
	if err != nil {
		return err
	}
	var damaged []string
	for id := range survey.Forgotten {
		if eventlog.Damaged(a.Read(ctx, id).Err) {
			damaged = append(damaged, id)
		}
	}
	if len(damaged) == 0 {
		return nil
	}
	return a.erase(ctx, damaged)
}

// stranded returns the positions of the stored events that come after the damage in their sessions, and those events
// as an export. It leaves a forgotten session alone, because a backup could bring back one that lost its marks.
func (a Admin) stranded(ctx context.Context) (positions []uint64, export []byte, err error) {
	ids, err := a.Log.Sessions(ctx, "")
	if err != nil {
		return nil, nil, err
	}
	lines := map[uint64][]byte{}
	for _, id := range ids {
		session := a.Read(ctx, id)
		if session.Err == nil {
			continue
		} else if !eventlog.Damaged(session.Err) {
			return nil, nil, session.Err
		}
		if forgotten, err := a.Log.Forgotten(ctx, id); err != nil {
			return nil, nil, err
		} else if forgotten {
			continue
		}
		for record, err := range a.Log.After(ctx, id, session.LastPosition) {
			if err != nil && !eventlog.Damaged(err) {
				return nil, nil, err
			}
			if record.Position > 0 {
				positions = append(positions, record.Position)
				lines[record.Position] = record.Raw
			}
		}
	}
	slices.Sort(positions) // This puts a fork after its parent.
	for _, position := range positions {
		export = append(append(export, lines[position]...), '\n')
	}
	return positions, export, nil
}

// restore appends what a backup has and the log lacks. A session that has gone another way is left as it is,
// and so are a forgotten session and its forks.
func (a Admin) restore(ctx context.Context, backup *archive.Archive, repaired *Repaired) error {
	have := map[string]eventlog.Cursor{}
	for _, id := range backup.Sessions {
		if forgotten, err := a.Log.Forgotten(ctx, id); err != nil {
			return err
		} else if forgotten {
			continue
		}
		cursor, err := a.compare(ctx, backup, id)
		if errors.Is(err, actors.ErrConflict) {
			repaired.Conflicts = append(repaired.Conflicts, id)
			continue
		} else if err != nil {
			return err
		}
		have[id] = cursor
	}
	imported, err := a.appendMissing(ctx, backup, have)
	repaired.Restored = imported.Added
	return err
}

// rejoin appends the events in a folder's exports that follow on from the log, and returns what is left over.
func (a Admin) rejoin(ctx context.Context, folder string) ([]LeftOut, error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	joiner := a.newJoiner()
	// Each repair cuts a session at an earlier event than the one before did, so the newest file comes first.
	for _, entry := range slices.Backward(entries) {
		if !strings.HasSuffix(entry.Name(), ".jsonl") {
			continue
		}
		export, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(export) {
			record := eventlog.Record{Raw: bytes.TrimSpace(line)}
			if record.UnmarshalJSON(record.Raw) != nil {
				continue // It was set aside because it is no event.
			}
			if err := joiner.join(ctx, record); err != nil {
				return nil, err
			}
		}
	}
	return joiner.leftOut(), nil
}
