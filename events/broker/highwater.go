package broker

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// A log that has lost its end looks like a shorter log. So the owner's monitor notes the log's length
// in a file after each event. The file is not synced: it survives a kill, and after a power cut it
// can only be too low. The next owner keeps every position up to that length from being used again.
//
// The monitor hears of an event only after its writer does, and the owner may be killed in between.
// So each writer also notes its event's position, before it tells anyone that the event is stored.

const (
	lengthFile = "log.length"
	// acknowledgedFile has as many bytes as the highest position that a writer has noted. A write can only make
	// a file longer, so any number of processes can note positions in any order, with no lock.
	acknowledgedFile = "log.acknowledged"
	// lossFile tells of positions that were lost and then used again. They leave no gap in the log.
	lossFile = "log.lost"
)

// ownersLength returns the length that an owner last noted.
func (d *directory) ownersLength() uint64 {
	text, _ := os.ReadFile(d.file(lengthFile))
	length, err := strconv.ParseUint(string(text), 10, 64)
	if err != nil {
		return 0
	}
	return length
}

// recordedLength returns the highest position that is known to have been used.
func (d *directory) recordedLength() uint64 { return max(d.ownersLength(), d.acknowledgedLength()) }

// acknowledgedLength returns the highest position that a writer has noted. d may be nil.
func (d *directory) acknowledgedLength() uint64 {
	if d == nil {
		return 0
	}
	if acknowledged := stat(d.file(acknowledgedFile)); acknowledged != nil {
		return uint64(acknowledged.Size())
	}
	return 0
}

// noteAcknowledged ignores errors, because the event is stored all the same. d may be nil.
func (d *directory) noteAcknowledged(position uint64) {
	if d == nil || position == 0 {
		return
	}
	if file, err := os.OpenFile(d.file(acknowledgedFile), os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteAt([]byte{0}, int64(position-1))
		_ = file.Close()
	}
}

// recordLength saves the log's length, if it has grown.
// It ignores write errors, because a full disk must not stop anyone from reading the log.
func (d *directory) recordLength() {
	if length := d.server.logLength(); length > d.ownersLength() {
		_ = d.replace(lengthFile, strconv.AppendUint(nil, length, 10))
	}
}

func (d *directory) loss() string {
	text, _ := os.ReadFile(d.file(lossFile))
	return string(text)
}

// Loss returns an error if the data directory's log has lost events and used their positions again.
// Other losses show as gaps in the log.
func (c *Conn) Loss() error {
	if c.dir == nil || c.dir.inUse().loss() == "" {
		return nil
	}
	return fmt.Errorf("the log is damaged: %s; run `ponder doctor`",
		strings.ReplaceAll(strings.TrimSpace(c.dir.inUse().loss()), "\n", "; "))
}
