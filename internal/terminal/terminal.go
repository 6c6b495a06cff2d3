// Package terminal shows runs to a person: live progress and rendered Markdown
// on a terminal, and plain text anywhere else.
package terminal

import (
	"io"
	"os"
	"regexp"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"github.com/ponder/ponder/projections/text"
)

// A Screen is a stream that may be a terminal. Failures to write to it are
// ignored: there is nowhere left to report them, and the log has everything.
type Screen struct {
	io.Writer
	terminal *os.File // nil unless it is a terminal
	file     *os.File // nil unless it is a terminal that may be styled
	pager    *pager   // nil outside [Page]
}

// Open returns a Screen that writes to w. Its output is styled only if w is a terminal,
// NO_COLOR is not set, and TERM is not dumb.
func Open(w io.Writer) Screen {
	s := Screen{Writer: w}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		s.terminal = file
	}
	if os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
		s.file = s.terminal
	}
	return s
}

// size returns the numbers of columns and rows, or 80 by 24 if they are unknown. The screen must be a terminal.
func (s Screen) size() (width, height int) {
	if width, height, err := term.GetSize(int(s.terminal.Fd())); err == nil && width > 0 && height > 0 {
		return width, height
	}
	return 80, 24
}

func (s Screen) width() int {
	width, _ := s.size()
	return width
}

// writeLines writes whole lines through the pager, if there is one.
func (s Screen) writeLines(lines string) error {
	if s.pager != nil {
		s.pager.write(s, lines)
		return nil
	}
	_, err := io.WriteString(s, lines)
	return err
}

var (
	tagStyle   = lipgloss.NewStyle().Foreground(lipgloss.Cyan).Bold(true)
	errorStyle = lipgloss.NewStyle().Foreground(lipgloss.Red).Bold(true)
	faintStyle = lipgloss.NewStyle().Faint(true)
	tag        = regexp.MustCompile(`^\[[^\]]*\]`)
)

func (s Screen) styled(style lipgloss.Style, words string) string {
	if s.file == nil {
		return words
	}
	return style.Render(words)
}

// Say writes a line without its control characters. On a terminal, a leading [Tag] is highlighted.
func (s Screen) Say(line string) {
	highlight := func(match string) string { return s.styled(tagStyle, match) }
	_ = s.writeLines(tag.ReplaceAllStringFunc(text.Plain(line), highlight) + "\n")
}

// Complain writes an error or a warning.
func (s Screen) Complain(label, message string) {
	_ = s.writeLines(s.styled(errorStyle, label+":") + " " + text.Plain(message) + "\n")
}
