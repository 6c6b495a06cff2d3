package blocks

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ponder/ponder/internal/atomicfile"
)

// DamagedFolder is the folder of a data directory that holds everything that has been set aside.
const DamagedFolder = "damaged"

// Check reads every block, copies each damaged one aside, and returns the damaged events.
// The store is not sound either if it ends before length.
// It changes no block, so a server may be running. The next start-up then reads every block.
func (s Store) Check(length uint64) (damaged []Damaged, sound bool, err error) {
	sound = true
	last, err := s.scanAll(length, func(b *block) error {
		if b.sound {
			return nil
		}
		sound = false
		damaged = append(damaged, b.damaged...)
		return errors.Join(s.setAside(b), removeIfPresent(filepath.Join(string(s), checkedFile)))
	})
	return damaged, sound && last >= length, err
}

// Salvage reads every block, and rewrites each without its damaged records and without the events at the positions
// in remove, which must be sorted. Every other event keeps its bytes and its position. No server may be running.
//
// length is the highest position that is known to have been used. Salvage sees to it that NATS goes on after that.
// It calls found before it removes damaged records. If it is interrupted, it can be run again.
func (s Store) Salvage(length uint64, remove []uint64, found func([]Damaged) error) error {
	length = max(length, s.readIndex().length)
	var highestKept uint64
	var changed []int
	isRemoved := func(r record) bool {
		_, listed := slices.BinarySearch(remove, r.position())
		return listed && r.isMessage()
	}
	last, err := s.scanAll(length, func(b *block) error {
		if !b.sound || slices.ContainsFunc(b.intact, isRemoved) {
			changed = append(changed, b.number)
		}
		for _, r := range b.intact {
			if !isRemoved(r) {
				highestKept = max(highestKept, r.position())
			}
		}
		if b.sound {
			return nil
		}
		if err := s.setAside(b); err != nil {
			return err
		}
		return found(b.damaged)
	})
	if err != nil {
		return err
	}
	// The tombstone comes first, because a damaged record may be the only sign that its position was used.
	if length = max(length, last); highestKept < length {
		if err := s.markUsed(length); err != nil {
			return err
		}
	}
	for _, number := range changed {
		if err := s.rewrite(number, isRemoved); err != nil {
			return err
		}
	}
	numbers, err := s.blockNumbers()
	s.noteChecked(s.stamps(numbers))
	return err
}

// scanAll calls visit for each block in turn, and returns the highest position that they have used.
func (s Store) scanAll(length uint64, visit func(*block) error) (last uint64, err error) {
	numbers, err := s.blockNumbers()
	if err != nil {
		return 0, err
	}
	blocks := scanner{store: s}
	for i, number := range numbers {
		b, err := blocks.scan(number, last, i == len(numbers)-1, length)
		if errors.Is(err, fs.ErrNotExist) {
			continue // A running server removes a block that has become empty.
		} else if err != nil {
			return 0, err
		}
		last = b.last
		if err := visit(b); err != nil {
			return 0, err
		}
	}
	return last, nil
}

// setAside copies a block to the damaged folder. The name comes from the content, so a repeat makes no second copy.
func (s Store) setAside(b *block) error {
	digest := sha256.Sum256(b.data)
	name := fmt.Sprintf("%d-%x.blk", b.number, digest[:6])
	if err := WriteFile(filepath.Join(string(s), DamagedFolder, name), b.data); err != nil {
		return fmt.Errorf("%s is damaged, and no copy of it can be kept: %w", s.blockPath(b.number), err)
	}
	return nil
}

// markUsed adds a block that makes NATS go on after a position.
func (s Store) markUsed(position uint64) error {
	numbers, err := s.blockNumbers()
	if err != nil {
		return err
	}
	number := slices.Max(append(numbers, 0)) + 1
	return s.writeBlock(number, tombstone(number, position))
}

// rewrite replaces a block with its intact records, less those that are to be removed.
func (s Store) rewrite(number int, isRemoved func(record) bool) error {
	blocks := scanner{store: s}
	b, err := blocks.scan(number, 0, false, 0)
	if err != nil {
		return err
	}
	return s.writeBlock(number, slices.Concat(slices.DeleteFunc(b.intact, isRemoved)...))
}

// writeBlock first removes the index, which would no longer fit. NATS then makes a new one from the blocks.
func (s Store) writeBlock(number int, data []byte) error {
	if err := removeIfPresent(s.indexPath()); err != nil {
		return err
	}
	// A crash may leave the temporary file behind. It holds events, so it belongs in the damaged folder.
	return writeThrough(filepath.Join(string(s), DamagedFolder), s.blockPath(number), data)
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// WriteFile replaces a file atomically, and syncs it. It makes the folder if need be. Only the user can read either.
func WriteFile(path string, data []byte) error { return writeThrough(filepath.Dir(path), path, data) }

// writeThrough is WriteFile with the temporary file in a folder of the caller's choice.
func writeThrough(temporaryFolder, path string, data []byte) error {
	if err := errors.Join(os.MkdirAll(temporaryFolder, 0o700), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	temporary := filepath.Join(temporaryFolder, "unfinished-"+rand.Text())
	return atomicfile.Write(path, data, atomicfile.Options{Sync: true, Temporary: temporary})
}
