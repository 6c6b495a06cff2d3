package broker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ponder/ponder/events/internal/blocks"
)

// gapsFile holds what is known about the gaps in the log. It has positions and session ids, and no text.
const gapsFile = "log.gaps"

// A Gap is a run of positions at which the log has no event.
type Gap struct {
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
	// Session is the session that the events belonged to, if that is known.
	Session string `json:"session,omitempty"`
	// Repaired is when a repair put the gap on record. It is zero until then.
	Repaired time.Time `json:"repaired,omitzero"`
}

// salvage makes the store safe for NATS to open. The caller must hold the lock, and no server may be running.
func (d *directory) salvage() error {
	store := blocks.Store(d.path)
	if err := (&blocks.Rescue{Store: store}).PutBack(); err != nil {
		return err
	}
	// An erasure makes NATS read every block, so the quick check is not enough before one.
	if length := d.recordedLength(); len(d.erasureRequests()) > 0 || !store.LooksSound(length) {
		return store.Salvage(length, nil, d.noteDamaged)
	}
	return nil
}

func (d *directory) noteDamaged(damaged []blocks.Damaged) error { return d.noteGaps(gapsOf(damaged)) }

func gapsOf(damaged []blocks.Damaged) (gaps []Gap) {
	for _, event := range damaged {
		gaps = append(gaps, Gap{From: event.Position, To: event.Position, Session: event.Session})
	}
	return gaps
}

// knownGaps returns none if the file cannot be read. Every gap then counts as a loss again, which is the safe side.
func (d *directory) knownGaps() (gaps []Gap) {
	text, _ := os.ReadFile(d.file(gapsFile))
	if json.Unmarshal(text, &gaps) != nil {
		return nil
	}
	return gaps
}

// noteGaps adds gaps to the file. A gap takes the place of an earlier note on the same positions.
func (d *directory) noteGaps(gaps []Gap) error {
	if len(gaps) == 0 {
		return nil
	}
	others := slices.DeleteFunc(d.knownGaps(), func(known Gap) bool {
		return slices.ContainsFunc(gaps, func(gap Gap) bool { return gap.From == known.From && gap.To == known.To })
	})
	text, err := json.MarshalIndent(append(others, gaps...), "", "  ")
	if err != nil {
		return err
	}
	return blocks.WriteFile(d.file(gapsFile), text)
}

// KnownGaps returns the gaps whose session is known, and those that a repair has put on record.
// With an outside server there are none.
func (c *Conn) KnownGaps() []Gap {
	if c.dir == nil {
		return nil
	}
	return c.dir.inUse().knownGaps()
}

// CheckStore reads every file of the data directory's log, and keeps a copy of each that is damaged.
// The owner then salvages the store, and the damaged events become gaps. If the owner does not
// react, the damaged events stay in the store, and CheckStore returns them.
func (c *Conn) CheckStore(ctx context.Context) ([]Gap, error) {
	if c.dir == nil {
		return nil, nil
	}
	dir := c.dir.inUse()
	damaged, sound, err := blocks.Store(dir.path).Check(dir.recordedLength())
	if err != nil || sound || c.askOwnerToSalvage(ctx) {
		return nil, err
	}
	return gapsOf(damaged), nil
}

// SetAside takes the events at some positions out of the data directory's log, and salvages its files. It first saves
// export, which should hold those events, in the folder "damaged". It fails unless this process owns the directory.
// It is meant only for Ponder's own repair.
func (c *Conn) SetAside(positions []uint64, export []byte) error {
	if c.dir == nil {
		return errors.New("only a data directory can be repaired")
	}
	if pid := c.dir.otherOwner(); pid != 0 {
		return fmt.Errorf("process %d is using %s; close it and any other Ponder, then try again", pid, c.place)
	}
	if len(export) > 0 {
		name := time.Now().UTC().Format("20060102-150405.000000") + ".jsonl"
		if err := blocks.WriteFile(filepath.Join(c.dir.path, blocks.DamagedFolder, name), export); err != nil {
			return err
		}
	}
	return c.dir.restartWithout(slices.Sorted(slices.Values(positions)))
}

// restartWithout stops this process's server, and salvages the store while it still has the lock.
// The next dial starts a server again.
func (d *directory) restartWithout(positions []uint64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.server == nil || !d.stillOwns() {
		return errors.New("the data directory has just changed its owner; try again")
	}
	defer d.release()
	stopped := d.exitIfStuck()
	length := max(d.server.logLength(), d.recordedLength())
	d.server.stop()
	stopped()
	if err := d.server.putBack(); err != nil {
		return err
	}
	return blocks.Store(d.path).Salvage(length, positions, d.noteDamaged)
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
	if err := c.dir.noteGaps(gaps); err != nil {
		return err
	}
	note, err := os.ReadFile(c.dir.file(lossFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := blocks.WriteFile(filepath.Join(c.dir.path, blocks.DamagedFolder, lossFile), note); err != nil {
		return err
	}
	return os.Remove(c.dir.file(lossFile))
}
