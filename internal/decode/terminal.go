package decode

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	// escape matches a control sequence, with its parameters and its final letter; a string for the terminal itself,
	// such as a title or a link; or a short escape.
	escape = regexp.MustCompile(`^\x1b(?:\[([0-?]*)[ -/]*([@-~])|[\]P_^][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])`)
	colour = regexp.MustCompile(`\x1b\[[\d;:]*m`)
	// hunk matches the header of a hunk in a diff, and the colour before it.
	hunk = regexp.MustCompile(`(?m)^(\x1b\[[\d;]*m)?@@+ -\d`)
	// progress matches what progress bars and spinners are made of.
	progress = regexp.MustCompile(`\d ?%|\d ?/ ?\d|\d ?[kKMG]i?B|[█⠀-⣿]|[#=]{3}|(^| )[-\\|/]( |$)`)
)

// Shown returns a log as a terminal shows it: without colours, and with only the last state of what was redrawn.
// A diff loses only the colours that git gave it, because any other control character in it is part of the change.
func Shown(text string) string {
	if !strings.ContainsAny(text, "\x1b\r\b") || !utf8.ValidString(text) {
		return text
	}
	if header := hunk.FindStringSubmatch(text); header != nil {
		if header[1] != "" {
			return colour.ReplaceAllString(text, "")
		}
		return text
	}
	s := screen{lines: [][]rune{nil}}
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\n")
		line = strings.TrimRight(line, "\r")
		if !isRedrawn(line) {
			line = strings.ReplaceAll(line, "\r", "\n")
		}
		s.write(line)
		if ended {
			s.write("\n")
		}
	}
	lines := make([]string, len(s.lines))
	for i, line := range s.lines {
		lines[i] = string(line)
	}
	return strings.Join(lines, "\n")
}

// isRedrawn tells the carriage returns of a progress bar from those that end the lines of an old file.
func isRedrawn(line string) bool {
	overwritten := strings.Split(line, "\r")
	overwritten = overwritten[:len(overwritten)-1]
	states := 0
	for _, state := range overwritten {
		if strings.TrimSpace(state) == "" || progress.MatchString(state) {
			states++
		}
	}
	return strings.Contains(line, "\x1b") || states*3 >= len(overwritten)*2
}

// A screen is a terminal that is as wide and as high as its text.
type screen struct {
	lines       [][]rune
	row, column int
}

func (s *screen) write(text string) {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch r {
		case '\x1b':
			if match := escape.FindStringSubmatch(text); match != nil {
				size = len(match[0])
				s.control(match[2], match[1])
			}
		case '\n':
			s.row++
			s.column = 0
			if s.row == len(s.lines) {
				s.lines = append(s.lines, nil)
			}
		case '\r':
			s.column = 0
		case '\b':
			s.column = max(s.column-1, 0)
		case '\a':
		default:
			for len(s.lines[s.row]) <= s.column {
				s.lines[s.row] = append(s.lines[s.row], ' ')
			}
			s.lines[s.row][s.column] = r
			s.column++
		}
		text = text[size:]
	}
}

// control carries out the sequences that redraw. Others are ignored, so clearing the screen loses no text.
func (s *screen) control(letter, parameter string) {
	// Moving right adds spaces. The limit keeps a short text from becoming a huge one.
	const lastColumn = 120
	n, _ := strconv.Atoi(parameter)
	steps := min(max(n, 1), 1<<20)
	line := s.lines[s.row]
	switch letter {
	case "A", "F":
		s.row = max(s.row-steps, 0)
	case "B", "E":
		s.row = min(s.row+steps, len(s.lines)-1)
	case "C":
		s.column = max(s.column, min(s.column+steps, lastColumn))
	case "D":
		s.column = max(s.column-steps, 0)
	case "G":
		s.column = min(steps-1, lastColumn)
	case "K", "J":
		if n == 0 {
			s.lines[s.row] = line[:min(s.column, len(line))]
		} else if letter == "K" && (n == 2 || s.column >= len(line)) {
			s.lines[s.row] = nil
		}
		if n == 0 && letter == "J" {
			s.lines = s.lines[:s.row+1]
		}
	}
	if letter == "E" || letter == "F" {
		s.column = 0
	}
	s.column = min(s.column, max(len(s.lines[s.row]), lastColumn))
}
