package index

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"strings"

	"github.com/ponder/ponder/projections"
)

// A row is what the index holds of one session. Its parts are bytes, so that a search reads them where they are
// in the file, and decodes only the rows that match.
type row struct {
	session []byte
	// thoughts is the text that a search of sessions looks at, in lower case. It is empty for a damaged session.
	thoughts []byte
	// recallable is the normalised text of all the candidates, and candidates is their JSON.
	recallable, candidates []byte
}

func newRow(s *projections.Session) (row, error) {
	thoughts := []string{s.ID, s.Graph.Problem}
	for _, n := range s.Graph.Nodes {
		thoughts = append(thoughts, n.Content)
	}
	var candidates []candidate
	var recallable []string
	for _, f := range Findings(s) {
		if f.Session == s.ID { // What a fork inherited is in its parent's row.
			c := newCandidate(f)
			candidates = append(candidates, c)
			recallable = append(recallable, c.Own, c.Request)
		}
	}
	encoded, err := json.Marshal(candidates)
	return row{
		session:    []byte(s.ID),
		thoughts:   []byte(strings.ToLower(strings.Join(thoughts, "\n"))),
		recallable: []byte(strings.Join(recallable, "\n")),
		candidates: encoded,
	}, err
}

func (r *row) parts() [4]*[]byte {
	return [4]*[]byte{&r.session, &r.thoughts, &r.recallable, &r.candidates}
}

var checksums = crc32.MakeTable(crc32.Castagnoli)

// encode puts each part after its length, and a checksum at the end. bbolt does not check what it stores.
func (r *row) encode() (data []byte) {
	for _, part := range r.parts() {
		data = binary.AppendUvarint(data, uint64(len(*part)))
		data = append(data, *part...)
	}
	return binary.BigEndian.AppendUint32(data, crc32.Checksum(data, checksums))
}

// decode is the reverse of encode. The row shares its memory with data.
func (r *row) decode(data []byte) error {
	end := len(data) - crc32.Size
	if end < 0 || crc32.Checksum(data[:end], checksums) != binary.BigEndian.Uint32(data[end:]) {
		return errCorrupt
	}
	for _, part := range r.parts() {
		length, size := binary.Uvarint(data)
		data = data[size:]
		*part = data[:length]
		data = data[length:]
	}
	return nil
}
