package broker

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/minio/highwayhash"

	"github.com/ponder/ponder/events"
)

// A rawRecord is one record of a NATS block file. Its numbers are little-endian, and its parts are:
//
//	length (4 bytes), position (8), time (8), length of the subject (2), subject,
//	length of the header (4) and header if the top bit of the length is set, body, checksum (8)
type rawRecord struct {
	storedMessage
	bytes []byte // the whole record
}

const (
	rawPrefixBytes   = 22
	rawChecksumBytes = 8
	rawHeaderFlag    = 1 << 31
)

// parseRawRecord reads the record at the start of data. It checks the lengths, and not the checksum.
func parseRawRecord(data []byte) (r rawRecord, ok bool) {
	if len(data) < rawPrefixBytes+rawChecksumBytes {
		return r, false
	}
	flagged := binary.LittleEndian.Uint32(data)
	length := int(flagged &^ rawHeaderFlag)
	subjectEnd := rawPrefixBytes + int(binary.LittleEndian.Uint16(data[20:]))
	if length > len(data) || subjectEnd+rawChecksumBytes > length {
		return r, false
	}
	r.bytes = data[:length]
	r.nanoseconds = int64(binary.LittleEndian.Uint64(data[12:]))
	r.subject = string(data[rawPrefixBytes:subjectEnd])
	r.body = data[subjectEnd : length-rawChecksumBytes]
	if flagged&rawHeaderFlag == 0 {
		return r, true
	}
	if len(r.body) < 4 || int64(binary.LittleEndian.Uint32(r.body)) > int64(len(r.body)-4) {
		return r, false
	}
	headerEnd := 4 + int(binary.LittleEndian.Uint32(r.body))
	r.header = r.body[4:headerEnd]
	r.body = r.body[headerEnd:]
	return r, true
}

// checksum returns what the record must end with in the block that has a number.
func (r rawRecord) checksum(block int) []byte {
	key := sha256.Sum256(fmt.Appendf(nil, "%s-%d", events.LogStream, block))
	covered := slices.Concat(r.bytes[4:20], []byte(r.subject), r.header, r.body)
	return binary.LittleEndian.AppendUint64(nil, highwayhash.Sum64(covered, key[:]))
}

// encode returns the record with its present header and body, and the position, time and subject that it had.
func (r rawRecord) encode(block int) []byte {
	start := r.bytes[4 : rawPrefixBytes+len(r.subject)]
	headerLength := binary.LittleEndian.AppendUint32(nil, uint32(len(r.header)))
	rest := slices.Concat(start, headerLength, r.header, r.body, r.checksum(block))
	return append(binary.LittleEndian.AppendUint32(nil, uint32(4+len(rest))|rawHeaderFlag), rest...)
}

// eraseBlocks rewrites the block files of the log that hold some sessions. No server may have the store open.
func eraseBlocks(dir string, sessions []string) error {
	folder := filepath.Join(dir, "jetstream", "$G", "streams", events.LogStream, "msgs")
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	var blocks []int
	for _, entry := range entries {
		if number, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".blk")); err == nil {
			blocks = append(blocks, number)
		} else if extension := filepath.Ext(entry.Name()); extension == unfinishedSuffix || extension == ".new" {
			// A crash left this copy of a block.
			if err := os.Remove(filepath.Join(folder, entry.Name())); err != nil {
				return err
			}
		}
	}
	slices.Sort(blocks)
	// The first pass only checks. Without its index the server reads every block again, and would cut a damaged one.
	for _, write := range []bool{false, true} {
		e := newEraser(sessions)
		for _, block := range blocks {
			path := filepath.Join(folder, strconv.Itoa(block)+".blk")
			content, changed, err := e.erasedBlock(path, block)
			if err == nil && changed && write {
				err = replaceBlock(path, content)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// erasedBlock returns what a block file must hold once the sessions are erased.
func (e eraser) erasedBlock(path string, block int) (content []byte, changed bool, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, false, err
	}
	content = make([]byte, 0, len(data))
	for len(data) > 0 {
		r, ok := parseRawRecord(data)
		if !ok || !bytes.HasSuffix(r.bytes, r.checksum(block)) {
			return nil, false, fmt.Errorf("%s is damaged; repair it with `ponder doctor --repair`", path)
		}
		data = data[len(r.bytes):]
		erased, err := e.erase(&r.storedMessage)
		if err != nil {
			return nil, false, err
		}
		if erased {
			changed = true
			r.bytes = r.encode(block)
		}
		content = append(content, r.bytes...)
	}
	return content, changed, nil
}

// replaceBlock first removes the server's index, which has the old size of the block. The server makes it again.
func replaceBlock(path string, content []byte) error {
	folder := filepath.Dir(path)
	if err := os.Remove(filepath.Join(folder, "index.db")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := syncFolder(folder); err != nil {
		return err
	}
	afterEraseStep()
	return replaceSynced(path, content)
}
