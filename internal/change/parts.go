package change

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ponder/ponder/projections/verify"
)

const (
	// maxRepeatedBytes bounds a header that is repeated in each part, so that it leaves room for the lines.
	maxRepeatedBytes = maxPartBytes / 4
	// hunkContinues gives the numbers of the old and the new line at which a hunk goes on.
	hunkContinues = "@@ -%d +%d @@ (the hunk continues from the part before)\n"
	lineContinues = "\n\\ The line continues in the next part\n"
)

// divide returns the text of the sections in parts of at most maxPartBytes.
// It splits between files if it can, else between hunks, else between lines.
func divide(sections []*section) []string {
	var pieces []string
	for _, s := range sections {
		pieces = append(pieces, splitSection(s)...)
	}
	return pack(pieces, maxPartBytes)
}

// splitSection returns a section in pieces that each fit a part and start with the file's header.
func splitSection(s *section) []string {
	header := clean(s.header)
	if len(s.hunks) == 0 || len(header) > maxRepeatedBytes {
		return splitLines(clean(s.text()), maxPartBytes)
	}
	room := maxPartBytes - len(header)
	var bodies []string
	for _, hunk := range s.hunks {
		hunk = clean(hunk)
		if len(hunk) <= room {
			bodies = append(bodies, hunk)
			continue
		}
		bodies = append(bodies, splitHunk(hunk, room)...)
	}
	pieces := pack(bodies, room)
	for i := range pieces {
		pieces[i] = header + pieces[i]
	}
	return pieces
}

// splitHunk returns a hunk in pieces that fit the room. Each says at which lines it begins.
func splitHunk(hunk string, room int) []string {
	const roomForNumbers = 20
	oldLine, newLine := verify.HunkStart(hunk)
	pieces := splitLines(hunk, room-len(hunkContinues)-roomForNumbers)
	continued := "" // This is the sign of a line that goes on in the next piece.
	for i, piece := range pieces {
		if i > 0 {
			piece = continued + piece
			pieces[i] = fmt.Sprintf(hunkContinues, oldLine, newLine) + piece
		}
		lines := slices.Collect(strings.Lines(piece))
		continued = ""
		if strings.HasSuffix(piece, lineContinues) {
			continued = lines[len(lines)-2][:1]
			lines = lines[:len(lines)-2]
		}
		for _, line := range lines {
			if line[0] == ' ' || line[0] == '-' {
				oldLine++
			}
			if line[0] == ' ' || line[0] == '+' {
				newLine++
			}
		}
	}
	return pieces
}

// splitLines returns a text in pieces of at most limit bytes. It splits a line only if that is longer than a piece.
func splitLines(text string, limit int) []string {
	var lines []string
	for line := range strings.Lines(text) {
		for len(line) > limit {
			end := limit - len(lineContinues)
			for !utf8.RuneStart(line[end]) {
				end--
			}
			lines = append(lines, line[:end]+lineContinues)
			line = line[end:]
		}
		lines = append(lines, line)
	}
	return pack(lines, limit)
}

// pack joins neighbouring pieces for as long as they fit the limit. No piece may be over the limit itself.
func pack(pieces []string, limit int) []string {
	var packed []string
	var current strings.Builder
	for _, piece := range pieces {
		if current.Len()+len(piece) > limit {
			packed = append(packed, current.String())
			current.Reset()
		}
		current.WriteString(piece)
	}
	if current.Len() > 0 {
		packed = append(packed, current.String())
	}
	return packed
}
