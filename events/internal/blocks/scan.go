package blocks

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/events"
)

// A Store is the path of a data directory.
type Store string

// folder returns where NATS keeps the log's blocks. $G is the server's only account.
func (s Store) folder() string {
	return filepath.Join(string(s), "jetstream", "$G", "streams", events.LogStream, "msgs")
}

func (s Store) blockPath(number int) string {
	return filepath.Join(s.folder(), strconv.Itoa(number)+".blk")
}

func (s Store) indexPath() string { return filepath.Join(s.folder(), "index.db") }

// blockNumbers returns the numbers of the log's blocks, in order.
func (s Store) blockNumbers() (numbers []int, err error) {
	entries, err := os.ReadDir(s.folder())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		digits, isBlock := strings.CutSuffix(entry.Name(), ".blk")
		if number, err := strconv.Atoi(digits); isBlock && err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

// A Damaged event is one whose record is still in a block, but fails its checksum.
type Damaged struct {
	Position uint64
	Session  string // empty if the record no longer says
}

// A block is what a scan found in one file.
type block struct {
	number  int
	data    []byte
	intact  []record
	damaged []Damaged
	// sound is true if the block needs no salvage.
	sound bool
	// last is the highest position that this block or an earlier one has used.
	last uint64
}

// A scanner reads blocks into one buffer, so a block is valid only until the next is read.
type scanner struct {
	store  Store
	buffer bytes.Buffer
}

func (s *scanner) read(number int) ([]byte, error) {
	file, err := os.Open(s.store.blockPath(number))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s.buffer.Reset()
	if info, err := file.Stat(); err == nil {
		s.buffer.Grow(int(info.Size()) + bytes.MinRead)
	}
	_, err = s.buffer.ReadFrom(file)
	return s.buffer.Bytes(), err
}

// scan reads a block. previous is the highest position before it. If the block is the newest, it may end in a
// write that was cut short. That is no damage unless its position is at most length, and so was acknowledged.
func (s *scanner) scan(number int, previous uint64, newest bool, length uint64) (*block, error) {
	data, err := s.read(number)
	if err != nil {
		return nil, err
	}
	b := &block{number: number, data: data, sound: true, last: previous}
	checksum := blockChecksum(number)
	for len(data) > 0 {
		if r := recordAt(data, checksum); r != nil {
			b.intact = append(b.intact, r)
			b.last = max(b.last, r.position())
			data = data[len(r):]
			continue
		}
		bad := stretch(data[:1+nextRecord(data[1:], checksum)])
		data = data[len(bad):]
		whole := bad.isWholeRecord(checksum)
		if newest && len(data) == 0 && !whole && b.last >= length {
			break
		}
		b.sound = false
		// Positions are not in a row where events have been removed. So the record's own is preferred if it is
		// just before the next one.
		position := b.last + 1
		if len(data) > 0 && whole && record(bad).position()+1 == record(data).position() {
			position = record(bad).position()
		}
		if whole && len(bad) > emptyRecordBytes || len(data) > 0 && record(data).position() == position+1 {
			b.last = max(b.last, position)
			b.damaged = append(b.damaged, Damaged{Position: position, Session: b.sessionOf(bad)})
		}
	}
	return b, nil
}

// sessionOf returns the session of a damaged record, or "" if that cannot be told.
func (b *block) sessionOf(bad stretch) string {
	names := slices.Compact(bad.sessions())
	if len(names) == 1 && bytes.Contains(bad, []byte(events.LogSubject(names[0]))) {
		return names[0]
	}
	// The two names differ, or one is unreadable. The right one is likely to be on other records too.
	for _, name := range names {
		if bytes.Count(b.data, []byte(name)) > bytes.Count(bad, []byte(name)) {
			return name
		}
	}
	return ""
}

// An index is what matters here of index.db, the summary that NATS writes when it stops.
type index struct {
	length       uint64
	lastChecksum []byte // that of the last record when the index was written
}

// readIndex returns the zero index if the file is missing or damaged.
func (s Store) readIndex() index {
	const minBytes, headerBytes = 32, 2
	data, _ := os.ReadFile(s.indexPath())
	if len(data) < minBytes {
		return index{}
	}
	end := len(data) - checksumBytes
	checksum := newChecksum(events.LogStream)
	checksum.Write(data[:end])
	if checksum.Sum64() != le.Uint64(data[end:]) {
		return index{}
	}
	// The count of messages, their bytes, the first position and its time come before the last position.
	fields := bytes.NewReader(data[headerBytes:end])
	var length uint64
	for range 5 {
		length, _ = binary.ReadUvarint(fields) // The checksum vouches for the fields.
	}
	return index{length: length, lastChecksum: data[end-checksumBytes : end]}
}

// describes reports whether the index is up to date with the newest block. If it is not, NATS reads every block.
func (i index) describes(newest *block) bool {
	return i.lastChecksum != nil && bytes.HasSuffix(newest.data, i.lastChecksum)
}
