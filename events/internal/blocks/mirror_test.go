package blocks

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/ponder/ponder/events"
)

// stored returns the records of a block that has messages at some positions.
func stored(block, bodyBytes int, positions ...uint64) (data []byte) {
	for _, position := range positions {
		subject := events.LogSubject("s")
		r := le.AppendUint64(make([]byte, positionOffset), position)
		r = le.AppendUint16(le.AppendUint64(r, 0), uint16(len(subject)))
		r = append(r, subject...)
		data = append(data, record(r).withContent(block, []byte("NATS/1.0\r\n\r\n"), make([]byte, bodyBytes))...)
	}
	return data
}

func write(t *testing.T, s Store, block int, data []byte) {
	if err := WriteFile(s.blockPath(block), data); err != nil {
		t.Fatal(err)
	}
}

func TestAMirrorRestoresWhatWasCut(t *testing.T) {
	whole := stored(2, 10, 3, 4, 5)
	for name, test := range map[string]struct{ cut, want []byte }{
		"a shorter block":              {stored(2, 10, 3), whole},
		"a deleted block":              {nil, whole},
		"positions used again":         {slices.Concat(stored(2, 10, 3), stored(2, 99, 4, 5)), whole},
		"a later position after those": {slices.Concat(stored(2, 10, 3), stored(2, 99, 4, 5, 6)), whole},
		"a later position after a hole": {
			slices.Concat(stored(2, 10, 3), make([]byte, 500), stored(2, 99, 6)),
			slices.Concat(whole, stored(2, 99, 6)),
		},
	} {
		s := Store(t.TempDir())
		write(t, s, 1, stored(1, 10, 1, 2))
		m := s.Mirror()
		write(t, s, 2, whole)
		m.Follow(5)
		if m.FindsCut() || !m.Holds(5) || m.Holds(6) {
			t.Fatal("the mirror has not followed into the new block")
		}
		write(t, s, 2, test.cut)
		if test.cut == nil {
			_ = os.Remove(s.blockPath(2))
		}
		found := m.FindsCut()
		err := m.PutBack()
		if got, _ := os.ReadFile(s.blockPath(2)); !found || err != nil || !bytes.Equal(got, test.want) {
			t.Errorf("%s: found %t, error %v, and %d bytes in place of %d", name, found, err, len(got), len(test.want))
		}
		write(t, s, 2, stored(2, 10, 3))
		if m.FindsCut() {
			t.Errorf("%s: the mirror would undo a later repair", name)
		}
	}
}

func TestAMirrorDropsOldBlocks(t *testing.T) {
	s := Store(t.TempDir())
	m := s.Mirror()
	for block := 1; block <= 3; block++ {
		write(t, s, block, stored(block, mirrorBytes, uint64(block)))
		m.Follow(uint64(block))
	}
	if held := totalBytes(m.blocks); held < mirrorBytes || held > 2*mirrorBytes {
		t.Errorf("it holds %d bytes", held)
	}
}
