package broker

import (
	"io/fs"
	"math"
	"os"

	"github.com/shirou/gopsutil/v4/disk"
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
	var stream, journal int64
	_ = fs.WalkDir(os.DirFS(streamFolder(d.path)), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				stream += info.Size()
			}
		}
		return nil
	})
	if info := stat(d.file(journalFile)); info != nil {
		journal = info.Size()
	}
	return uint64(2*max(stream, journal)-journal) + spareBytes
}
