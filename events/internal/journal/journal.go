// Package journal is the format of a data directory's second copy of the log, and the way to compare the two copies.
//
// The journal is a text file with a line for each event. A line begins with the control character RS, so that damage to
// one line's end does not take the next line with it. Then come six fields, with tabs between them:
//
//	checksum of the rest | position | time in nanoseconds | subject | quoted headers | the event
package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/ponder/ponder/events"
)

// An Entry is one message of the log.
type Entry struct {
	Position     uint64
	Nanoseconds  int64
	Subject      string
	Header, Body []byte
}

// Session returns the id of the session that the entry belongs to.
func (e Entry) Session() string { return strings.TrimPrefix(e.Subject, events.LogSubject("")) }

// A Damage is some bytes of a copy that hold no intact entry. Readers yield it as an error, and go on.
type Damage []byte

func (Damage) Error() string { return "some bytes fail their checksum" }

// asDamage returns a [Damage] for the error that a bad sector gives, and any other error as it is.
func asDamage(err error) error {
	if errors.Is(err, syscall.EIO) {
		return Damage(nil)
	}
	return err
}

const (
	lineStart = '\x1e'
	sumLength = 8
)

func checksum(data []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) }

// Line returns the entry as the journal keeps it.
func (e Entry) Line() []byte {
	line := fmt.Appendf(make([]byte, 0, len(e.Body)+300), "%c%*s\t%d\t%d\t%s\t%q\t",
		lineStart, sumLength, "", e.Position, e.Nanoseconds, e.Subject, e.Header)
	if bytes.HasPrefix(e.Body, []byte("{")) && !bytes.ContainsAny(e.Body, "\n\x1e") {
		line = append(line, e.Body...)
	} else {
		line = strconv.AppendQuote(line, string(e.Body))
	}
	copy(line[1:], checksum(line[1+sumLength:]))
	return append(line, '\n')
}

// Parse reads a line that has lost its first and its last byte. It reports false if the line is damaged.
func Parse(line []byte) (e Entry, ok bool) {
	fields := bytes.SplitN(line, []byte("\t"), 6)
	if len(fields) < 6 || len(fields[0]) != sumLength || string(fields[0]) != checksum(line[sumLength:]) {
		return e, false
	}
	// The checksum vouches for the fields.
	e.Position, _ = strconv.ParseUint(string(fields[1]), 10, 64)
	e.Nanoseconds, _ = strconv.ParseInt(string(fields[2]), 10, 64)
	e.Subject = string(fields[3])
	header, _ := strconv.Unquote(string(fields[4]))
	e.Header = []byte(header)
	e.Body = fields[5]
	if !bytes.HasPrefix(e.Body, []byte("{")) {
		body, _ := strconv.Unquote(string(e.Body))
		e.Body = []byte(body)
	}
	return e, true
}

// Read yields the entries of a journal, and a [Damage] for whatever else is in it. A missing file has neither.
func Read(path string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				yield(Entry{}, err)
			}
			return
		}
		defer file.Close()
		reader := bufio.NewReaderSize(file, 1<<20)
		for first := true; err == nil; first = false {
			var chunk []byte
			if chunk, err = reader.ReadBytes(lineStart); err != nil && !errors.Is(err, io.EOF) {
				yield(Entry{}, asDamage(err))
				return
			}
			line, rest, ended := bytes.Cut(bytes.TrimSuffix(chunk, []byte{lineStart}), []byte("\n"))
			e, ok := Parse(line)
			if ok && !yield(e, nil) {
				return
			} else if !ok {
				rest = chunk
			}
			isStart := first && len(line) == 0 && !ended
			isWhole := ok && ended && len(rest) == 0
			if !isStart && !isWhole && !yield(Entry{}, Damage(rest)) {
				return
			}
		}
	}
}
