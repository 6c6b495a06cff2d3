package blocks

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ponder/ponder/events"
)

// A Message is what a record holds, apart from its position.
type Message struct {
	Subject      string
	Nanoseconds  int64
	Header, Body []byte
}

// message checks the record's lengths, and not its checksum. The result shares the record's memory.
func (r record) message() (m Message, ok bool) {
	end := len(r) - checksumBytes
	if r.subjectEnd() > end {
		return m, false
	}
	m.Subject = string(r[subjectOffset:r.subjectEnd()])
	m.Nanoseconds = int64(le.Uint64(r[timeOffset:]))
	m.Body = r[r.subjectEnd():end]
	if le.Uint32(r)&hasHeadersBit == 0 {
		return m, true
	}
	if len(m.Body) < 4 || int64(le.Uint32(m.Body)) > int64(len(m.Body)-4) {
		return m, false
	}
	headerEnd := 4 + int(le.Uint32(m.Body))
	m.Header = m.Body[4:headerEnd]
	m.Body = m.Body[headerEnd:]
	return m, true
}

// withContent returns a record of a block that has the position, time and subject of r, and another header and body.
func (r record) withContent(blockNumber int, header, body []byte) record {
	checksum := blockChecksum(blockNumber)
	checksum.Write(slices.Concat(r[positionOffset:subjectLengthOffset], r[subjectOffset:r.subjectEnd()], header, body))
	headerLength := le.AppendUint32(nil, uint32(len(header)))
	edited := checksum.Sum(slices.Concat(r[:r.subjectEnd()], headerLength, header, body))
	le.PutUint32(edited, uint32(len(edited))|hasHeadersBit)
	return edited
}

// Edit shows edit every message of the log, in order. edit may change the header and the body, and reports whether
// it did. save must then replace the block's file. No server may be running, and the store must just have been
// salvaged. A write that was cut short at the end of the log is dropped, since nobody can tell whose it was.
func (s Store) Edit(edit func(*Message) (bool, error), save func(path string, content []byte) error) error {
	if err := s.removeUnfinished(); err != nil {
		return err
	}
	_, err := s.scanAll(0, func(b *block) error {
		if !b.sound {
			return fmt.Errorf("%s is damaged; repair it with `ponder doctor --repair`", s.blockPath(b.number))
		}
		for i, r := range b.intact {
			m, _ := r.message() // An intact record has the right lengths.
			if changed, err := edit(&m); err != nil {
				return err
			} else if changed {
				b.intact[i] = r.withContent(b.number, m.Header, m.Body)
			}
		}
		if content := slices.Concat(b.intact...); !bytes.Equal(content, b.data) {
			return save(s.blockPath(b.number), content)
		}
		return nil
	})
	return err
}

// removeUnfinished deletes the copies of blocks that a crash has left beside them.
func (s Store) removeUnfinished() error {
	entries, err := os.ReadDir(s.folder())
	for _, entry := range entries {
		if extension := filepath.Ext(entry.Name()); extension == ".tmp" || extension == ".new" {
			err = errors.Join(err, os.Remove(filepath.Join(s.folder(), entry.Name())))
		}
	}
	return err
}

// Select returns the records of a set-aside block that keep accepts, unchanged. It does not check their checksums.
// Bytes that do not have the form of a record are dropped.
func Select(data []byte, keep func(Message) bool) (kept []byte) {
	prefix := []byte(events.LogSubject(""))
	for len(data) >= emptyRecordBytes {
		start := bytes.Index(data[subjectOffset:], prefix)
		if start < 0 {
			break
		}
		data = data[start:]
		step := 1
		if length := record(data).length(); length >= emptyRecordBytes && length <= len(data) {
			if m, ok := record(data[:length]).message(); ok && keep(m) {
				kept = append(kept, data[:length]...)
				step = length
			}
		}
		data = data[step:]
	}
	return kept
}
