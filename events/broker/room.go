package broker

import "github.com/shirou/gopsutil/v4/disk"

// lowSpaceBytes is the free space below which checkRoom first writes a temporary file.
const lowSpaceBytes = 16 << 20

// checkRoom returns an error if the disk is nearly full and cannot take size more bytes. d may be nil.
//
// A write must not be left to fail in the server. NATS then reads its newest block again, and if that is damaged
// too, it silently cuts the block at the first bad record.
func (d *directory) checkRoom(size int) error {
	if d == nil {
		return nil
	}
	usage, err := disk.Usage(d.path)
	if err == nil && usage.Free < lowSpaceBytes {
		return d.probe(size)
	}
	return nil
}
