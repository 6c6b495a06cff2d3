package broker

import (
	"math"

	"github.com/shirou/gopsutil/v4/disk"

	"github.com/ponder/ponder/events/internal/journal"
)

// lowSpaceBytes is the free space below which checkRoom first writes a temporary file.
const lowSpaceBytes = 16 << 20

// checkRoom returns an error if the disk is nearly full, and cannot take both copies of an event. d may be nil.
// A write that fails in the server costs a restart, and one that only the stream takes has an unknown outcome.
func (d *directory) checkRoom(size int) error {
	if d == nil || freeBytes(d.path) >= lowSpaceBytes {
		return nil
	}
	return d.probe(2 * size)
}

func freeBytes(path string) uint64 {
	usage, err := disk.Usage(path)
	if err != nil {
		return math.MaxUint64 // A write will tell.
	}
	return usage.Free
}

// roomToMend returns about how much room it takes to make a copy of the log, and one more beside it.
func (d *directory) roomToMend() uint64 {
	var inStream, inJournal int64
	for _, block := range journal.Blocks(streamFolder(d.path)) {
		if info := stat(block); info != nil {
			inStream += info.Size()
		}
	}
	if info := stat(d.file(journalFile)); info != nil {
		inJournal = info.Size()
	}
	return uint64(2*max(inStream, inJournal)-inJournal) + spareBytes
}
