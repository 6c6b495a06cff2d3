package blocks

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
)

// checkedFile lists the full blocks that have been found sound, so that start-up need not read them again.
const checkedFile = "log.checked"

// A stamp changes when anything writes to a file.
type stamp struct {
	Bytes    int64 `json:"bytes"`
	Modified int64 `json:"modified"`
}

// stamps returns the stamp of every block but the newest, which is always read.
func (s Store) stamps(numbers []int) map[int]stamp {
	stamps := map[int]stamp{}
	for _, number := range numbers[:max(0, len(numbers)-1)] {
		if info, err := os.Stat(s.blockPath(number)); err == nil {
			stamps[number] = stamp{Bytes: info.Size(), Modified: info.ModTime().UnixNano()}
		}
	}
	return stamps
}

func (s Store) checked() (stamps map[int]stamp) {
	text, _ := os.ReadFile(filepath.Join(string(s), checkedFile))
	if json.Unmarshal(text, &stamps) != nil {
		return nil
	}
	return stamps
}

// noteChecked saves the stamps of blocks that are sound. If that fails, the next start-up only takes longer.
func (s Store) noteChecked(stamps map[int]stamp) {
	if text, err := json.Marshal(stamps); err == nil && !maps.Equal(stamps, s.checked()) {
		_ = os.WriteFile(filepath.Join(string(s), checkedFile), text, 0o600)
	}
}

// LooksSound reports whether NATS can open the store without cutting anything. length is the highest position that
// is known to have been used. It reads only the newest block, and those that have changed since they were last read.
// It returns false whenever NATS would read every block itself, as it does after a crash.
func (s Store) LooksSound(length uint64) bool {
	numbers, err := s.blockNumbers()
	if err != nil || len(numbers) == 0 {
		return false
	}
	stamps := s.stamps(numbers)
	checked := s.checked()
	for number := range checked {
		if _, exists := stamps[number]; !exists {
			return false
		}
	}
	index := s.readIndex()
	blocks := scanner{store: s}
	newest, err := blocks.scan(numbers[len(numbers)-1], 0, true, length)
	if err != nil || !newest.sound || !index.describes(newest) || index.length < length {
		return false
	}
	for number, stamp := range stamps {
		if stamp == checked[number] {
			continue
		}
		if b, err := blocks.scan(number, 0, false, length); err != nil || !b.sound {
			return false
		}
	}
	s.noteChecked(stamps)
	return true
}
