package broker

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// A log that has lost its end looks like a shorter log. So the owner's guard notes the log's length
// in a file after each event. The file is not synced: it survives a kill, and after a power cut it
// can only be too low. The next owner keeps every position up to that length from being used again.

const (
	lengthFile = "log.length"
	// lossFile tells of positions that were lost and then used again. They leave no gap in the log.
	lossFile = "log.lost"
)

// recordedLength returns the highest position that is known to have been used.
func (d *directory) recordedLength() uint64 {
	text, _ := os.ReadFile(d.file(lengthFile))
	length, err := strconv.ParseUint(string(text), 10, 64)
	if err != nil {
		return 0
	}
	return length
}

// recordLength saves the log's length, if it has grown.
// It ignores write errors, because a full disk must not stop anyone from reading the log.
func (d *directory) recordLength() {
	if length := d.server.logLength(); length > d.recordedLength() {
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
