package verify

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/verify"
)

// A quotation is made of pieces. Each is a whole line, or enough of one that it could not be anywhere.
const (
	fewestInLine  = 2 // letters and digits
	fewestInPiece = 6
	maxQuoteBytes = 400 // of one line, as a report shows it
)

var (
	// breaks are where a quotation may leave something out: between lines, and at an ellipsis.
	breaks = lazy.Regexp(`\n|…|\s\.\.\.\s`)
	// fromLine matches the path of an excerpt that begins at some line, and searchHit a line of a search's excerpt.
	fromLine  = lazy.Regexp(`^(.+):(\d+)$`)
	searchHit = lazy.Regexp(`^(.+?):(\d+): (.*)$`)
)

// pieces splits a quotation. It leaves out mere punctuation, which any change has.
func pieces(quotation string) []string {
	return slices.DeleteFunc(breaks().Split(quotation, -1), func(piece string) bool { return letters(piece) == 0 })
}

func letters(text string) (count int) {
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			count++
		}
	}
	return count
}

// squeeze returns text in the form in which it is compared. Spacing and letter case make no difference there.
func squeeze(text string) string {
	return strings.ToLower(norm.NFC.String(strings.Join(strings.Fields(text), "")))
}

// A passage is some lines that are searched as one text, since a model may join lines or break them.
type passage struct {
	lines    []verify.Line
	text     string
	starts   []int // where each line begins in text, and then where the last one ends
	removed  bool
	supplied bool
}

func newPassage(lines []verify.Line) *passage {
	p := &passage{lines: lines, starts: []int{0}}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(squeeze(line.Text))
		p.starts = append(p.starts, text.Len())
	}
	p.text = text.String()
	return p
}

// lineAt returns the index of the line that has a byte of the passage's text.
func (p *passage) lineAt(offset int) int { return sort.SearchInts(p.starts, offset+1) - 1 }

// sources are all that a review may quote.
type sources []*passage

// newSources prepares some diffs and files. The records that hold the clauses are no evidence that they are met.
func newSources(diffs []string, files []events.Excerpt, records []string) (all sources) {
	for _, diff := range diffs {
		lines := verify.Lines(diff)
		isRemoved := func(line verify.Line) bool { return line.Sign == '-' }
		isKept := func(line verify.Line) bool { return line.Sign != '-' }
		removed := newPassage(slices.DeleteFunc(slices.Clone(lines), isKept))
		removed.removed = true
		all = append(all, newPassage(slices.DeleteFunc(lines, isRemoved)), removed)
	}
	for _, file := range files {
		isRecord := func(line verify.Line) bool { return slices.Contains(records, line.Path) }
		all = append(all, newPassage(slices.DeleteFunc(linesOf(file), isRecord)))
	}
	return all
}

// sourcesOf returns what the review of one part could quote.
func sourcesOf(s *verify.State, part int) (all sources) {
	if part == len(s.Settings.Parts) {
		for other := range s.Settings.Parts {
			all = append(all, sourcesOf(s, other)...)
		}
		return all
	}
	var excerpts []events.Excerpt
	if review := s.Reviews[part]; !review.Unchecked {
		excerpts = review.Excerpts
	}
	all = newSources(s.Settings.Parts[part:part+1], excerpts, s.Settings.Records())
	for _, document := range s.Started.Context {
		p := newPassage(linesOf(events.Excerpt{Path: document.Name, Text: document.Text}))
		p.supplied = true
		all = append(all, p)
	}
	return all
}

// linesOf returns the lines of an excerpt, each with its place.
func linesOf(excerpt events.Excerpt) (lines []verify.Line) {
	path, first := excerpt.Path, 1
	if match := fromLine().FindStringSubmatch(path); match != nil {
		path = match[1]
		first, _ = strconv.Atoi(match[2])
	}
	for i, text := range strings.Split(excerpt.Text, "\n") {
		line := verify.Line{Path: path, Number: max(first, 1) + i, Sign: ' ', Text: text}
		if hit := searchHit().FindStringSubmatch(text); hit != nil && strings.HasPrefix(path, "grep ") {
			line.Path = hit[1]
			line.Number, _ = strconv.Atoi(hit[2])
			line.Text = hit[3]
		}
		lines = append(lines, line)
	}
	return lines
}

// A match is the lines of a passage that a piece was found in.
type match struct {
	*passage
	first, last int
}

// find returns the lines that a quotation stands for. It returns none unless every piece is there.
func (all sources) find(quotation string) (quotes []events.Quote) {
	var previous match
	enough := false
	for _, piece := range pieces(quotation) {
		found, ok := all.findPiece(strings.TrimSpace(piece), previous)
		if !ok {
			return nil
		}
		enough = enough || letters(piece) >= fewestInLine
		if found.passage == previous.passage && found.first >= previous.first && found.first <= previous.last {
			found.first = previous.last + 1 // An ellipsis has split one line.
		}
		for _, line := range found.lines[found.first:max(found.first, found.last+1)] {
			quotes = found.addLine(quotes, line)
		}
		previous = found
	}
	if !enough {
		return nil
	}
	return quotes
}

// addLine adds a line to the last quote if it follows that, and otherwise begins a new one.
func (p *passage) addLine(quotes []events.Quote, line verify.Line) []events.Quote {
	text := line.Text
	if len(text) > maxQuoteBytes {
		text = strings.ToValidUTF8(text[:maxQuoteBytes], "") + " …"
	}
	if n := len(quotes); n > 0 && quotes[n-1].Path == line.Path && quotes[n-1].Removed == p.removed {
		last := &quotes[n-1]
		next := last.Line + strings.Count(last.Text, "\n") + 1
		// A quotation skips lines that are only punctuation, so up to two lines between are filled in.
		between := slices.DeleteFunc(slices.Clone(p.lines), func(other verify.Line) bool {
			return other.Path != line.Path || other.Number < next || other.Number >= line.Number
		})
		if gap := line.Number - next; gap >= 0 && gap <= 2 && len(between) == gap {
			for _, other := range between {
				last.Text += "\n" + other.Text[:min(len(other.Text), maxQuoteBytes)]
			}
			last.Text = strings.ToValidUTF8(last.Text, "") + "\n" + text
			return quotes
		}
	}
	supplied := p.supplied || line.Sign == verify.Prose
	quote := events.Quote{Path: line.Path, Line: line.Number, Text: text, Removed: p.removed, Supplied: supplied}
	return append(quotes, quote)
}

// findPiece returns the best place of a piece. A whole line is better than a part of one, a place after the previous
// piece is better than any other, and a line that is added is better than one that was there.
func (all sources) findPiece(piece string, previous match) (best match, found bool) {
	bestRank := -1
	for _, p := range all {
		for _, wanted := range p.spellings(piece) {
			for from := 0; wanted != ""; {
				at := strings.Index(p.text[from:], wanted)
				if at < 0 {
					break
				}
				at += from
				from = at + 1
				m := match{passage: p, first: p.lineAt(at), last: p.lineAt(at + len(wanted) - 1)}
				whole := p.starts[m.first] == at && p.starts[m.last+1] == at+len(wanted)
				follows := p == previous.passage && m.first >= previous.last
				rank := weigh(whole, 4) + weigh(follows, 2) + weigh(p.lines[m.first].Sign != ' ', 1)
				if (whole || letters(wanted) >= fewestInPiece) && rank > bestRank {
					best, bestRank = m, rank
				}
			}
		}
	}
	return best, bestRank >= 0
}

func weigh(holds bool, weight int) int {
	if holds {
		return weight
	}
	return 0
}

// spellings returns the forms in which a piece may stand in a passage. A removed line is quoted with its minus sign.
func (p *passage) spellings(piece string) (forms []string) {
	for _, form := range []string{piece, strings.Trim(piece, "\"'“”‘’`")} {
		rest, hasMinus := strings.CutPrefix(form, "-")
		switch {
		case !p.removed:
			forms = append(forms, squeeze(form), squeeze(strings.TrimPrefix(form, "+")))
		case hasMinus:
			forms = append(forms, squeeze(rest))
		}
	}
	return slices.Compact(forms)
}
