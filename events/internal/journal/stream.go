package journal

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/minio/highwayhash"

	"github.com/ponder/ponder/events"
)

// When NATS opens a damaged file, it cuts off everything after the first bad record. If the journal lacks one of those
// events too, that event would be lost although one copy of it was whole. So the files are read before NATS sees them.
//
// This only reads, and takes only what matches NATS's own checksum. If a later NATS writes another format, it finds
// nothing, and the stream is then checked through the server alone.

// StreamFiles yields the intact messages in the folder of the log's stream, and a [Damage] for whatever else is there.
// A position that was used and holds no message comes as an entry with no subject.
func StreamFiles(folder string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for _, block := range Blocks(folder) {
			data, err := os.ReadFile(block)
			if !readBlock(blockNumber(block), data, yield) {
				return
			}
			if err != nil && !errors.Is(err, fs.ErrNotExist) && !yield(Entry{}, asDamage(err)) {
				return
			}
		}
	}
}

// EndsIntact reports whether a stream has a last block, and whether that holds only intact messages.
func EndsIntact(folder string) bool {
	blocks := Blocks(folder)
	if len(blocks) == 0 {
		return false
	}
	last := blocks[len(blocks)-1]
	data, err := os.ReadFile(last)
	return err == nil && readBlock(blockNumber(last), data, func(_ Entry, damage error) bool { return damage == nil })
}

// Blocks returns the paths of the files that hold a stream's messages, in order. A stream that is gone has none.
func Blocks(folder string) (paths []string) {
	files, _ := os.ReadDir(filepath.Join(folder, "msgs"))
	for _, file := range files {
		if blockNumber(file.Name()) > 0 {
			paths = append(paths, filepath.Join(folder, "msgs", file.Name()))
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return blockNumber(a) - blockNumber(b) })
	return paths
}

// blockNumber returns 0 for a file that is no block.
func blockNumber(path string) int {
	number, _ := strconv.Atoi(strings.TrimSuffix(filepath.Base(path), ".blk"))
	return number
}

func readBlock(number int, data []byte, yield func(Entry, error) bool) (goOn bool) {
	key := sha256.Sum256(fmt.Appendf(nil, "%s-%d", events.LogStream, number))
	sum, _ := highwayhash.New64(key[:]) // It fails only for a key of another length.
	for skipped := 0; len(data) > 0; {
		e, length := recordAt(data[skipped:], sum)
		if length == 0 && skipped < len(data) {
			skipped++
			continue
		}
		if skipped > 0 && !yield(Entry{}, Damage(data[:skipped])) {
			return false
		}
		if length > 0 && !yield(e, nil) {
			return false
		}
		data = data[skipped+length:]
		skipped = 0
	}
	return true
}

// recordAt returns the intact record at the start of some bytes, and its length. The length is 0 if there is none.
// These are its fields, with their sizes in bytes:
//
//	length:4 | position:8 | time:8 | subject length:2 | subject | [header length:4 | headers] | body | sum:8
func recordAt(data []byte, sum hash.Hash64) (e Entry, length int) {
	const prefixBytes, sumBytes, hasHeaders, noMessage = 22, 8, 1 << 31, 3 << 62
	le := binary.LittleEndian
	if len(data) < prefixBytes+sumBytes {
		return e, 0
	}
	length = int(le.Uint32(data) &^ hasHeaders)
	subjectEnd := prefixBytes + int(le.Uint16(data[20:]))
	if length > len(data) || subjectEnd+sumBytes > length {
		return e, 0
	}
	subject, content := data[prefixBytes:subjectEnd], data[subjectEnd:length-sumBytes]
	isPlaceholder := len(subject)+len(content) == 0
	if !isPlaceholder && !bytes.HasPrefix(subject, []byte(events.LogSubject(""))) {
		return e, 0
	}
	headerLength := 0
	if le.Uint32(data)&hasHeaders != 0 && len(content) >= 4 {
		// The checksum leaves this length out, so it is compared with the blank line that ends the headers.
		headerLength, content = int(le.Uint32(content)), content[4:]
		if headerLength != bytes.Index(content, []byte("\r\n\r\n"))+4 {
			return e, 0
		}
	}
	sum.Reset()
	sum.Write(data[4:20])
	sum.Write(subject)
	sum.Write(content)
	if sum.Sum64() != le.Uint64(data[length-sumBytes:]) || headerLength > len(content) {
		return e, 0
	}
	return Entry{
		Position:    le.Uint64(data[4:]) &^ noMessage,
		Nanoseconds: int64(le.Uint64(data[12:])),
		Subject:     string(subject),
		Header:      content[:headerLength],
		Body:        content[headerLength:],
	}, length
}
