package blocks

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
)

// mirrorBytes is how much of the log's end a mirror holds at least. It holds whole blocks, so it may hold 8 MB more.
const mirrorBytes = 1 << 20

// A Mirror holds the newest blocks in memory, as they were written. With some kinds of damage, such as a bit flipped
// in a record's position, a running server cuts (truncates) a block's file with no warning.
// The mirror then has the only copy of the rest.
type Mirror struct {
	store Store

	mu     sync.Mutex
	blocks []*mirrored // oldest first
	closed bool
}

// mirrored is a copy of a block, up to its first damaged record.
type mirrored struct {
	number int
	data   []byte
	last   uint64 // the position of its last message
}

// Mirror reads the newest blocks of a store that has just been found sound.
func (s Store) Mirror() *Mirror {
	m := &Mirror{store: s}
	numbers, _ := s.blockNumbers() // A mirror that is empty does no harm.
	held := 0
	for _, number := range slices.Backward(numbers) {
		if held >= mirrorBytes {
			break
		}
		b := &mirrored{number: number}
		m.extend(b)
		m.blocks = slices.Insert(m.blocks, 0, b)
		held += len(b.data)
	}
	return m
}

// extend adds the records that have been written to a block since it was last read.
func (m *Mirror) extend(b *mirrored) {
	file, err := os.Open(m.store.blockPath(b.number))
	if err != nil {
		return
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() <= int64(len(b.data)) {
		return
	}
	added := make([]byte, info.Size()-int64(len(b.data)))
	if _, err := file.ReadAt(added, int64(len(b.data))); err != nil && !errors.Is(err, io.EOF) {
		return
	}
	b.data = slices.Grow(b.data, len(added))
	checksum := blockChecksum(b.number)
	for r := recordAt(added, checksum); r != nil; r = recordAt(added, checksum) {
		if r.isMessage() {
			b.last = max(b.last, r.position())
		}
		b.data = append(b.data, r...)
		added = added[len(r):]
	}
}

// Follow brings the mirror up to a position that has just been stored.
func (m *Mirror) Follow(position uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed || m.last() >= position {
		return
	}
	newest := 0
	if len(m.blocks) > 0 {
		b := m.blocks[len(m.blocks)-1]
		newest = b.number
		m.extend(b)
	}
	if m.last() >= position {
		return
	}
	numbers, _ := m.store.blockNumbers() // The next position tries again.
	for _, number := range numbers {
		if number > newest {
			b := &mirrored{number: number}
			m.extend(b)
			m.blocks = append(m.blocks, b)
		}
	}
	for len(m.blocks) > 1 && totalBytes(m.blocks[1:]) >= mirrorBytes {
		m.blocks = slices.Delete(m.blocks, 0, 1)
	}
}

func totalBytes(blocks []*mirrored) (bytes int) {
	for _, b := range blocks {
		bytes += len(b.data)
	}
	return bytes
}

// Holds reports whether the mirror has reached a position.
func (m *Mirror) Holds(position uint64) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.last() >= position
}

func (m *Mirror) last() (position uint64) {
	for _, b := range m.blocks {
		position = max(position, b.last)
	}
	return position
}

// FindsCut reports whether a block has lost its end.
func (m *Mirror) FindsCut() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.blocks, m.isCut)
}

// isCut reports whether a block's file no longer ends as the mirror's copy does. A block with no message
// is never cut, because the server may remove it.
func (m *Mirror) isCut(b *mirrored) bool {
	if m.closed || b.last == 0 {
		return false
	}
	file, err := os.Open(m.store.blockPath(b.number))
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	end := len(b.data) - checksumBytes
	checksum := make([]byte, checksumBytes)
	_, err = file.ReadAt(checksum, int64(end))
	return errors.Is(err, io.EOF) || err == nil && !slices.Equal(checksum, b.data[end:])
}

// PutBack gives each block that has been cut its records back. No server may be running.
// The mirror then does nothing more, so it cannot undo what is done to the blocks afterwards.
func (m *Mirror) PutBack() (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, b := range m.blocks {
		if m.isCut(b) {
			err = errors.Join(err, m.restore(b))
		}
	}
	m.closed = true
	return err
}

// restore writes a block's copy to its file. Records that were added after the cut are kept, until one has used
// a position again. Any record after that may stand where an event was that the mirror had yet to read,
// and would hide its loss.
func (m *Mirror) restore(b *mirrored) error {
	content := slices.Clip(b.data)
	blocks := scanner{store: m.store}
	if now, err := blocks.scan(b.number, 0, false, 0); err == nil {
		for _, r := range now.intact {
			if r.isMessage() && r.position() > b.last {
				content = append(content, r...)
			} else if r.isMessage() && !b.has(r) {
				break
			}
		}
	}
	return errors.Join(removeIfPresent(m.store.indexPath()), overwrite(m.store.blockPath(b.number), content))
}

// has reports whether the copy holds a record, by looking for its checksum.
func (b *mirrored) has(r record) bool { return bytes.Contains(b.data, r[len(r)-checksumBytes:]) }
