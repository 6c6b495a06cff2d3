// Package blocks checks, salvages and edits the files in which an embedded NATS server keeps the log.
//
// When NATS recovers a block, it cuts the file at the first record that fails its checksum, and keeps no copy.
// So Ponder looks at the blocks first. It copies a damaged block aside, and rewrites it without the bad records.
// The format is that of server/filestore.go in nats-server. The tests check it against the real server.
package blocks

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"regexp"
	"time"

	"github.com/minio/highwayhash"

	"github.com/ponder/ponder/events"
)

// A record is laid out as follows, with numbers in little-endian order:
//
//	length (4) | position (8) | time (8) | subject length (2) | subject |
//	[header length (4) | headers] | body | sum (8)
//
// The checksum covers everything but the three lengths.
const (
	positionOffset      = 4
	timeOffset          = 12
	subjectLengthOffset = 20
	subjectOffset       = 22
	checksumBytes       = 8
	emptyRecordBytes    = subjectOffset + checksumBytes

	hasHeadersBit = 1 << 31 // in the length
	erasedBit     = 1 << 63 // in the position: the record stands for a message that was erased
	tombstoneBit  = 1 << 62 // in the position: the record says that the position is used, and holds no message
)

var le = binary.LittleEndian

// newChecksum returns the hash that NATS uses for the file with this key.
func newChecksum(key string) hash.Hash64 {
	secret := sha256.Sum256([]byte(key))
	checksum, _ := highwayhash.New64(secret[:]) // It fails only for a key that is not 32 bytes long.
	return checksum
}

func blockChecksum(number int) hash.Hash64 {
	return newChecksum(fmt.Sprintf("%s-%d", events.LogStream, number))
}

// A record is the bytes of one stored message, or of a tombstone. It has at least emptyRecordBytes.
type record []byte

func (r record) length() int { return int(le.Uint32(r) &^ hasHeadersBit) }

func (r record) position() uint64 { return le.Uint64(r[positionOffset:]) &^ (erasedBit | tombstoneBit) }

func (r record) isMessage() bool { return le.Uint64(r[positionOffset:]) == r.position() }

func (r record) subjectEnd() int { return subjectOffset + int(le.Uint16(r[subjectLengthOffset:])) }

// intact reports whether the record matches its checksum. It takes the record's length from the slice.
func (r record) intact(checksum hash.Hash64) bool {
	end := len(r) - checksumBytes
	content := r.subjectEnd()
	if le.Uint32(r)&hasHeadersBit != 0 {
		content += 4
		if content > end {
			return false
		}
		// The checksum leaves out the length of the headers, so that is compared with the headers themselves.
		const blankLine = "\r\n\r\n"
		if int(le.Uint32(r[r.subjectEnd():])) != bytes.Index(r[content:end], []byte(blankLine))+len(blankLine) {
			return false
		}
	}
	if content > end {
		return false
	}
	checksum.Reset()
	checksum.Write(r[positionOffset:subjectLengthOffset])
	checksum.Write(r[subjectOffset:r.subjectEnd()])
	checksum.Write(r[content:end])
	return checksum.Sum64() == le.Uint64(r[end:])
}

// recordAt returns the intact record at the start of data, or nil if there is none.
func recordAt(data []byte, checksum hash.Hash64) record {
	if len(data) < emptyRecordBytes {
		return nil
	}
	length := record(data).length()
	if length < emptyRecordBytes || length > len(data) || !record(data[:length]).intact(checksum) {
		return nil
	}
	return data[:length]
}

// nextRecord returns the offset of the first intact record in data, or len(data) if there is none.
func nextRecord(data []byte, checksum hash.Hash64) int {
	prefix := []byte(events.LogSubject(""))
	for offset := 0; offset+emptyRecordBytes <= len(data); offset++ {
		rest := record(data[offset:])
		// This cheap test saves computing a checksum at every byte.
		likelyTombstone := rest.subjectEnd() == subjectOffset && !rest.isMessage()
		likely := likelyTombstone || bytes.HasPrefix(rest[subjectOffset:], prefix)
		if likely && recordAt(rest, checksum) != nil {
			return offset
		}
	}
	return len(data)
}

// tombstone returns the content of a block that tells NATS that all positions up to one have been used.
func tombstone(blockNumber int, position uint64) []byte {
	r := le.AppendUint32(nil, emptyRecordBytes)
	r = le.AppendUint64(r, position|tombstoneBit)
	r = le.AppendUint64(r, uint64(time.Now().UnixNano()))
	checksum := blockChecksum(blockNumber)
	checksum.Write(r[positionOffset:])
	r = le.AppendUint16(r, 0)
	return checksum.Sum(r)
}

// A stretch is a run of bytes in a block that holds no intact record.
type stretch []byte

var (
	sessionInSubject = regexp.MustCompile(regexp.QuoteMeta(events.LogSubject("")) + `([a-z0-9_-]+)$`)
	sessionInBody    = regexp.MustCompile(`"subject":"([a-z0-9_-]+)"`)
)

// isWholeRecord reports whether the stretch is one record that was written to its end.
// If it is not, and it ends the log, it may be a write that a crash or a full disk cut short.
func (s stretch) isWholeRecord(checksum hash.Hash64) bool {
	return len(s) >= emptyRecordBytes && (record(s).length() == len(s) || record(s).intact(checksum))
}

// sessions returns the sessions that a damaged record names. It names its session twice, in the
// subject and in the event, and the damage may have changed either.
func (s stretch) sessions() (names []string) {
	if match := sessionInBody.FindSubmatch(s); match != nil {
		names = append(names, string(match[1]))
	}
	if len(s) >= emptyRecordBytes && record(s).subjectEnd() <= len(s) {
		if match := sessionInSubject.FindSubmatch(s[subjectOffset:record(s).subjectEnd()]); match != nil {
			names = append(names, string(match[1]))
		}
	}
	return names
}
