package broker

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// When NATS recovers a block that fails a checksum, it cuts the block off there
// and reuses the lost positions, as it would after a torn write. So each owner
// records the log's length when it starts and when it stops. A log that is later
// found to be shorter has lost events that were acknowledged.

const (
	lengthFile = "log.length"
	lossFile   = "log.lost"
)

// recordLength saves the log's length. If the log has become shorter, it first records the loss.
// It ignores write errors, because a full disk must not stop anyone from reading the log.
func (d *directory) recordLength() {
	length := d.server.logLength()
	text, _ := os.ReadFile(d.file(lengthFile))
	before, _ := strconv.ParseUint(string(text), 10, 64)
	if length < before {
		loss := fmt.Sprintf("%spositions %d to %d were cut off the log when its store was recovered\n",
			d.loss(), length+1, before)
		if d.replace(lossFile, []byte(loss)) != nil {
			return
		}
	}
	if length != before {
		_ = d.replace(lengthFile, strconv.AppendUint(nil, length, 10))
	}
}

func (d *directory) loss() string {
	text, _ := os.ReadFile(d.file(lossFile))
	return string(text)
}

// Loss returns an error if the data directory's log has ever been found shorter than its recorded length.
func (c *Conn) Loss() error {
	if c.dir == nil || c.dir.inUse().loss() == "" {
		return nil
	}
	return fmt.Errorf("the log is damaged: %s (restore them with `ponder import`, then delete %s)",
		strings.ReplaceAll(strings.TrimSpace(c.dir.inUse().loss()), "\n", "; "), c.dir.file(lossFile))
}
