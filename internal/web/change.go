package web

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

const (
	// contextLines is how many lines of the diff are shown on each side of a quotation.
	contextLines = 2
	// maxTouchedLines is how many lines are shown of an edit to a protected file.
	maxTouchedLines = 6
	// maxChangeLines is how many lines of the whole change a page shows.
	maxChangeLines = 3000
	// maxLineLength is in characters.
	maxLineLength = 500
)

// A lineView is one line of a diff, or of a quotation.
type lineView struct {
	// Number is the line's place in the new file or, if it is removed, in the old one. It is 0 if it has none.
	Number int
	Sign   string
	Text   string
	// AfterGap says that the diff leaves out some lines before this one.
	AfterGap bool
	// Cited says that the line is evidence. In the whole change, Clauses says for which.
	Cited   bool
	Clauses []string
}

// Kind returns the line's class.
func (l lineView) Kind() string { return map[string]string{"+": "added", "-": "removed"}[l.Sign] }

// An excerpt is some lines of one file.
type excerpt struct {
	// Place is the file, and the line if it is about one.
	Place string
	Note  string
	Lines []lineView
}

// A storedChange is the diff that a verification was given, by file. Its lines remember which clauses have cited them.
type storedChange []*changedFile

type changedFile struct {
	path  string
	lines []lineView
}

// readChange joins the parts of a change.
func readChange(parts []string) (change storedChange) {
	last := 0 // the number of the file's latest line that is not removed
	for _, part := range parts {
		for _, line := range verify.Lines(part) {
			if len(change) == 0 || change[len(change)-1].path != line.Path {
				change = append(change, &changedFile{path: line.Path})
				last = 0
			}
			view := lineView{Number: line.Number, Text: cutLine(line.Text)}
			if line.Sign == '+' || line.Sign == '-' {
				view.Sign = string(line.Sign)
			}
			if line.Sign != '-' && line.Number > 0 {
				view.AfterGap = last > 0 && line.Number != last+1
				last = line.Number
			}
			file := change[len(change)-1]
			file.lines = append(file.lines, view)
		}
	}
	return change
}

func cutLine(line string) string {
	line = strings.TrimSuffix(line, "\r")
	if runes := []rune(line); len(runes) > maxLineLength {
		return string(runes[:maxLineLength]) + "…"
	}
	return line
}

// cite returns a clause's quotation among the lines that surround it in the diff. If the diff does not have all of it,
// it returns the quotation alone.
func (c storedChange) cite(quote events.Quote, clause string, v text.Voice) excerpt {
	var notes []string
	if quote.Removed {
		notes = append(notes, v.Say("removed", "삭제됨"))
	}
	if quote.Supplied {
		notes = append(notes, v.Say("supplied by the caller", "호출자가 제공"))
	}
	for _, file := range c {
		if found := file.find(quote); found != nil {
			return excerpt{place(quote.Path, quote.Line), text.Join(notes), file.cite(found, clause)}
		}
	}
	if !quote.Supplied && !quote.Removed && quote.Line > 0 {
		notes = append(notes, v.Say("outside the diff", "diff 밖"))
	}
	return alone(quote, text.Join(notes))
}

// citeFirstEdit returns the first lines that the change adds to a file or removes from it, if the diff has any.
func (c storedChange) citeFirstEdit(path, clause string) (_ excerpt, ok bool) {
	for _, file := range c {
		first := slices.IndexFunc(file.lines, func(line lineView) bool { return line.Sign != "" })
		if file.path != path || first < 0 {
			continue
		}
		var found []int
		for i := first; i < min(len(file.lines), first+maxTouchedLines) && file.lines[i].Sign != ""; i++ {
			found = append(found, i)
		}
		return excerpt{Place: place(path, file.lines[first].Number), Lines: file.cite(found, clause)}, true
	}
	return excerpt{}, false
}

// find returns the index of each line of a quotation, or nil if the file's diff does not have them all.
func (f *changedFile) find(quote events.Quote) (found []int) {
	if f.path != quote.Path {
		return nil
	}
	next := 0
	for offset, quoted := range strings.Split(quote.Text, "\n") {
		words := strings.TrimSuffix(strings.TrimSpace(cutLine(quoted)), "…")
		i := slices.IndexFunc(f.lines[next:], func(line lineView) bool {
			isThere := line.Number == quote.Line+offset || line.Number == 0 && quote.Line == 0
			return isThere && (line.Sign == "-") == quote.Removed && strings.Contains(line.Text, words)
		})
		if i < 0 {
			return nil
		}
		found = append(found, next+i)
		next += i + 1
	}
	return found
}

// cite notes that some lines are evidence for a clause, and returns them with their context.
func (f *changedFile) cite(found []int, clause string) []lineView {
	first := max(0, found[0]-contextLines)
	lines := slices.Clone(f.lines[first:min(len(f.lines), found[len(found)-1]+1+contextLines)])
	for i := range lines {
		lines[i].Cited = slices.Contains(found, first+i)
		lines[i].Clauses = nil
	}
	for _, i := range found {
		f.lines[i].Cited = true
	}
	if start := &f.lines[found[0]]; !slices.Contains(start.Clauses, clause) {
		start.Clauses = append(start.Clauses, clause)
	}
	return lines
}

// alone returns a quotation with no context.
func alone(quote events.Quote, note string) excerpt {
	view := excerpt{Place: place(quote.Path, quote.Line), Note: note}
	for offset, words := range strings.Split(quote.Text, "\n") {
		line := lineView{Text: cutLine(words), Cited: true}
		if quote.Line > 0 {
			line.Number = quote.Line + offset
		}
		if quote.Removed {
			line.Sign = "-"
		}
		view.Lines = append(view.Lines, line)
	}
	return view
}

func place(path string, line int) string {
	if line == 0 {
		return path
	}
	return path + ":" + strconv.Itoa(line)
}

// A changeView is as much of a change as a page shows.
type changeView struct {
	Files []excerpt
	// Hidden counts the files that did not fit.
	Hidden int
}

// view returns the change, with the files that have evidence first. Call it after every quotation has been cited.
func (c storedChange) view(v text.Voice) (view changeView) {
	var cited, others storedChange
	for _, file := range c {
		if slices.ContainsFunc(file.lines, func(line lineView) bool { return line.Cited }) {
			cited = append(cited, file)
		} else {
			others = append(others, file)
		}
	}
	room := maxChangeLines
	for _, file := range append(cited, others...) {
		if room == 0 {
			view.Hidden++
			continue
		}
		shown := excerpt{Place: file.path, Lines: file.lines[:min(len(file.lines), room)]}
		if len(shown.Lines) < len(file.lines) {
			shown.Note = v.Say("the first %d of %d lines", "%[2]d줄 중 처음 %[1]d줄", len(shown.Lines), len(file.lines))
		}
		room -= len(shown.Lines)
		view.Files = append(view.Files, shown)
	}
	return view
}
