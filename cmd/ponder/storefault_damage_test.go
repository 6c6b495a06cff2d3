//go:build unix

package main

import (
	"bytes"
	endian "encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

// A storedRecord is where one event is in a file.
type storedRecord struct {
	file       string
	start, end int64
	position   uint64
	thought    string
}

// A logCopy is the stream or the journal. Its readers share no code with the product's own.
type logCopy struct {
	name, path string
	read       func(path string) []storedRecord
	// hit has the positions that faults have changed or removed since the copy was made.
	// made keeps the copy's file or folder open, so that a new one cannot have its inode number.
	hit  map[uint64]bool
	made *os.File
}

// records returns the events that no fault has hit. A copy that has been made again has none that are hit.
func (c *logCopy) records() []storedRecord {
	now, err := os.Stat(c.path)
	if err != nil {
		return nil
	}
	if before, _ := c.made.Stat(); !os.SameFile(before, now) {
		_ = c.made.Close()
		c.made = testkit.Must(os.Open(c.path))
		c.hit = map[uint64]bool{}
	}
	return slices.DeleteFunc(c.read(c.path), func(r storedRecord) bool { return c.hit[r.position] || r.end <= r.start })
}

// readBlocks finds the events in a stream's blocks by their subjects.
func readBlocks(folder string) (all []storedRecord) {
	const subjectOffset = 22
	for _, block := range testkit.Must(filepath.Glob(folder + "/msgs/*.blk")) {
		data, _ := os.ReadFile(block) // A server may have just removed it.
		for start := 0; start+subjectOffset < len(data); start++ {
			skip := bytes.Index(data[start+subjectOffset:], []byte(events.LogSubject("")))
			if skip < 0 {
				break
			}
			start += skip
			end := min(len(data), start+int(endian.LittleEndian.Uint32(data[start:])&^(1<<31)))
			position := endian.LittleEndian.Uint64(data[start+4:])
			thought := string(thoughtText.Find(data[start:end]))
			all = append(all, storedRecord{block, int64(start), int64(end), position, thought})
		}
	}
	return all
}

func readJournal(path string) (all []storedRecord) {
	var start int64
	for line := range bytes.Lines(testkit.Must(os.ReadFile(path))) {
		end := start + int64(len(line))
		if fields := bytes.SplitN(line, []byte("\t"), 3); len(fields) == 3 {
			position, _ := strconv.ParseUint(string(fields[1]), 10, 64) // A fault may have hit the number.
			all = append(all, storedRecord{path, start, end, position, string(thoughtText.Find(line))})
		}
		start = end
	}
	return all
}

// damage freezes the editors, so that it knows which records the change hits. Then they go on, or the owner dies.
// Half the time, it changes both copies at once.
func (s *faultyStore) damage(change func(records []storedRecord) (hit []storedRecord)) {
	victim := s.target()
	for _, e := range s.editors {
		e.freeze()
	}
	records := [2][]storedRecord{s.copies[0].records(), s.copies[1].records()}
	for _, r := range slices.Concat(records[0], records[1]) {
		if !slices.Contains(s.positions[r.thought], r.position) {
			s.positions[r.thought] = append(s.positions[r.thought], r.position)
		}
	}
	for _, i := range s.random.Perm(2)[:1+s.random.IntN(2)] {
		if len(records[i]) == 0 {
			continue
		}
		s.counts["hits on the "+s.copies[i].name]++
		s.ledger.tell("  the %s", s.copies[i].name)
		for _, r := range change(records[i]) {
			s.copies[i].hit[r.position] = true
			if s.copies[1-i].hit[r.position] {
				s.hitInBoth[r.position] = true
			}
		}
	}
	killed := s.random.IntN(2) == 0
	if killed {
		s.ledger.tell("  and kill")
		s.editors[victim].signal(syscall.SIGKILL)
	}
	for _, e := range s.editors {
		e.signal(syscall.SIGCONT)
	}
	if killed {
		s.restart(victim)
	}
}

// flip hits a record's first bytes one time in four, since those are the hardest to recover from.
func (s *faultyStore) flip() {
	s.damage(func(records []storedRecord) []storedRecord {
		r := records[s.random.IntN(len(records))]
		span := r.end - r.start
		if s.random.IntN(4) == 0 {
			span = min(span, 48)
		}
		offset := r.start + s.random.Int64N(span)
		file := testkit.Must(os.OpenFile(r.file, os.O_RDWR, 0))
		defer file.Close()
		b := []byte{0}
		testkit.Must(file.ReadAt(b, offset))
		b[0] ^= 1 << s.random.IntN(8)
		testkit.Must(file.WriteAt(b, offset))
		s.ledger.tell("    byte %d of position %d, in %s", offset-r.start, r.position, filepath.Base(r.file))
		return []storedRecord{r}
	})
}

// cut takes up to eight records off the end of a file.
func (s *faultyStore) cut() {
	s.damage(func(records []storedRecord) []storedRecord {
		file := records[s.random.IntN(len(records))].file
		records = slices.DeleteFunc(records, func(r storedRecord) bool { return r.file != file })
		records = records[max(0, len(records)-1-s.random.IntN(8)):]
		first := records[0]
		kept := s.random.Int64N(first.end - first.start)
		testkit.Must(0, os.Truncate(file, first.start+kept))
		s.ledger.tell("    %d records from byte %d of position %d", len(records), kept, first.position)
		return records
	})
}

// deleteCopy deletes the journal, or one block of the stream. It leaves the other copy alone.
func (s *faultyStore) deleteCopy() {
	deleted := false
	s.damage(func(records []storedRecord) []storedRecord {
		if deleted {
			return nil
		}
		deleted = true
		file := records[s.random.IntN(len(records))].file
		testkit.Must(0, os.Remove(file))
		s.ledger.tell("    %s", filepath.Base(file))
		return slices.DeleteFunc(records, func(r storedRecord) bool { return r.file != file })
	})
}
