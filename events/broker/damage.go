package broker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ponder/ponder/events/internal/journal"
)

// gapsFile holds what is known about the gaps in the log. It has positions and session ids, and no text.
const gapsFile = "log.gaps"

// lossFile is where a release of format 2 told of positions that were lost and then used again. They leave no gap.
const lossFile = "log.lost"

// A Gap is a run of positions at which the log has no event.
type Gap struct {
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
	// Session is the session that the events belonged to, if that is known.
	Session string `json:"session,omitempty"`
	// Repaired is when a repair put the gap on record. It is zero until then.
	Repaired time.Time `json:"repaired,omitzero"`
}

// knownGaps returns none if the file cannot be read. Every gap then counts as a loss again, which is the safe side.
func (d *directory) knownGaps() (gaps []Gap) {
	text, _ := os.ReadFile(d.file(gapsFile))
	if json.Unmarshal(text, &gaps) != nil {
		return nil
	}
	return gaps
}

func (g Gap) overlaps(from, to uint64) bool { return g.From <= to && from <= g.To }

func isRepaired(known []Gap, position uint64) bool {
	return slices.ContainsFunc(known, func(g Gap) bool {
		return !g.Repaired.IsZero() && g.overlaps(position, position)
	})
}

// saveGaps replaces the file, if the gaps differ from those in it.
func (d *directory) saveGaps(gaps []Gap) error {
	slices.SortStableFunc(gaps, func(a, b Gap) int { return cmp.Compare(a.From, b.From) })
	if slices.Equal(gaps, d.knownGaps()) {
		return nil
	}
	text, err := json.MarshalIndent(gaps, "", "  ")
	if err != nil {
		return err
	}
	return replaceSynced(d.file(gapsFile), text)
}

// renewGaps notes the gaps that a merge has found for the first time. It drops the notes on positions that are no
// gaps, as when the other files have come back from a backup.
func (d *directory) renewGaps(found []journal.Gap) error {
	notes := slices.DeleteFunc(d.knownGaps(), func(note Gap) bool {
		return !slices.ContainsFunc(found, func(gap journal.Gap) bool { return note.overlaps(gap.From, gap.To) })
	})
	for _, gap := range found {
		if slices.ContainsFunc(notes, func(note Gap) bool { return note.overlaps(gap.From, gap.To) }) {
			continue
		}
		note := Gap{From: gap.From, To: gap.To, Session: gap.Session}
		if gap.Intended {
			note.Repaired = time.Now().UTC().Truncate(time.Second)
		}
		notes = append(notes, note)
	}
	return d.saveGaps(notes)
}

// countLost returns how many positions in some gaps no repair has accounted for.
func (d *directory) countLost(gaps []journal.Gap) (lost int) {
	known := d.knownGaps()
	for _, gap := range gaps {
		for position := gap.From; position <= gap.To; position++ {
			if !isRepaired(known, position) {
				lost++
			}
		}
	}
	return lost
}

// Loss returns an error if the data directory's log has lost events and used their positions again.
// Other losses show as gaps in the log.
func (c *Conn) Loss() error {
	if c.dir == nil {
		return nil
	}
	note, _ := os.ReadFile(c.dir.inUse().file(lossFile))
	if len(note) == 0 {
		return nil
	}
	return fmt.Errorf("the log is damaged: %s; run `ponder doctor`",
		strings.ReplaceAll(strings.TrimSpace(string(note)), "\n", "; "))
}

// KnownGaps returns the gaps whose session is known, and those that a repair has put on record.
// With an outside server there are none.
func (c *Conn) KnownGaps() []Gap {
	if c.dir == nil {
		return nil
	}
	return c.dir.inUse().knownGaps()
}

// SetAside takes the events at some positions out of both copies of the data directory's log. It first saves
// export, which should hold those events, in the folder "damaged". It fails unless this process owns the directory.
// It is meant only for Ponder's own repair.
func (c *Conn) SetAside(ctx context.Context, positions []uint64, export []byte) error {
	if c.dir == nil {
		return errors.New("only a data directory can be repaired")
	}
	if pid := c.dir.otherOwner(); pid != 0 {
		return fmt.Errorf("process %d is using %s; close it and any other Ponder, then try again", pid, c.place)
	}
	if len(export) > 0 {
		name := time.Now().UTC().Format("20060102-150405.000000") + ".jsonl"
		if err := replaceSynced(filepath.Join(c.dir.path, damagedFolder, name), export); err != nil {
			return err
		}
	}
	if len(positions) == 0 {
		return nil
	}
	text, _ := json.Marshal(positions) // Numbers always encode.
	if err := replaceSynced(c.dir.file(removalFile), text); err != nil {
		return err
	}
	return c.restartOwner(ctx)
}

// RecordRepair marks gaps as repaired, so that they no longer count as damage. It is meant only for
// Ponder's own repair.
func (c *Conn) RecordRepair(gaps []Gap) error {
	if c.dir == nil {
		return errors.New("only a data directory can be repaired")
	}
	gaps = slices.Clone(gaps)
	for i := range gaps {
		gaps[i].Repaired = time.Now().UTC().Truncate(time.Second)
	}
	others := slices.DeleteFunc(c.dir.knownGaps(), func(note Gap) bool {
		return slices.ContainsFunc(gaps, func(gap Gap) bool { return gap.From == note.From && gap.To == note.To })
	})
	if err := c.dir.saveGaps(slices.Concat(others, gaps)); err != nil {
		return err
	}
	note, err := os.ReadFile(c.dir.file(lossFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := replaceSynced(filepath.Join(c.dir.path, damagedFolder, lossFile), note); err != nil {
		return err
	}
	return os.Remove(c.dir.file(lossFile))
}
