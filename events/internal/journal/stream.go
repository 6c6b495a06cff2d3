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
		files, _ := os.ReadDir(filepath.Join(folder, "msgs")) // A stream that is gone has no messages.
		var numbers []int
		for _, file := range files {
			if number, err := strconv.Atoi(strings.TrimSuffix(file.Name(), ".blk")); err == nil {
				numbers = append(numbers, number)
			}
		}
		slices.Sort(numbers)
		for _, number := range numbers {
			data, err := os.ReadFile(filepath.Join(folder, "msgs", strconv.Itoa(number)+".blk"))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				yield(Entry{}, err)
				return
			}
			if !readBlock(number, data, yield) {
				return
			}
		}
	}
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
		if skipped > 0 && !yield(Entry{}, Damage(data[:skipped])) || length > 0 && !yield(e, nil) {
			return false
		}
		data = data[skipped+length:]
		skipped = 0
	}
	return true
}

// recordAt returns the intact record at the start of some bytes, and its length. The length is 0 if there is none.
//
//	length (4) | position (8) | time (8) | subject length (2) | subject | [header length (4) | headers] | body | sum (8)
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
	if len(subject) > 0 && !bytes.HasPrefix(subject, []byte(events.LogSubject(""))) || len(subject) == 0 && len(content) > 0 {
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
