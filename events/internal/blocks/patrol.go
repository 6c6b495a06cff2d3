package blocks

import "os"

// A Patrol looks for damage while a server has the store open. It only reads.
type Patrol struct {
	store Store
	known map[int]stamp
	next  int // the patrol has read every block with a lower number
}

// Patrol starts a patrol of a store that has just been found sound.
func (s Store) Patrol() *Patrol { return &Patrol{store: s, known: s.checked()} }

// FindsDamage reads the newest block, those that have changed, and one that the patrol has yet to read.
// length is a position that has been acknowledged. A file that cannot be read just now is no damage.
func (p *Patrol) FindsDamage(length uint64) bool {
	numbers, err := p.store.blockNumbers()
	if err != nil {
		return false
	}
	if len(numbers) == 0 {
		_, err := os.Stat(p.store.folder())
		return err == nil && length > 0 // A store that has been removed as a whole must not be made again.
	}
	stamps := p.store.stamps(numbers)
	blocks := scanner{store: p.store}
	readOld := false
	for i, number := range numbers {
		newest := i == len(numbers)-1
		if !readOld && number >= p.next && !newest {
			readOld = true
			p.next = number + 1
		} else if !newest && stamps[number] == p.known[number] {
			continue
		}
		b, err := blocks.scan(number, 0, newest, 0)
		if err != nil {
			continue
		}
		// The newest block is empty for a moment when it is made, and then says nothing about the length.
		if !b.sound || newest && b.last < length && (len(b.intact) > 0 || len(numbers) == 1) {
			return true
		}
	}
	p.known = stamps
	return false
}
