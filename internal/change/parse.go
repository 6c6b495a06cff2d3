package change

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/internal/lazy"
)

var (
	gitStart   = lazy.Regexp(`^diff --(git|cc|combined) `)
	headerLine = lazy.Regexp(`^((old|new|new file|deleted file) mode|(rename|copy) (from|to)|` +
		`(dis)?similarity index|index|mode|---|\+\+\+|Binary files) `)
	hunkCounts  = lazy.Regexp(`^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@`)
	binaryFiles = lazy.Regexp(`^Binary files (.+) and (.+) differ\n?$`)
	binaryLine  = lazy.Regexp(`^(GIT binary patch|(literal|delta) \d+|[A-Za-z][!-~]{5,})?\n?$`)
	timestamp   = lazy.Regexp(`(\t.*| +\d{4}-\d\d-\d\d \d\d:.*)$`)
)

// parse divides a text into the diffs of its files and the text between them. Every line that is not blank is in
// some section. People edit and paste diffs, so a hunk whose counts are wrong is no error.
func parse(text string) []*section {
	var sections []*section
	lines := slices.Collect(strings.Lines(text))
	for len(lines) > 0 {
		length := headerLength(lines)
		if length > 0 {
			var file *section
			file, lines = parseFile(lines[:length], lines[length:])
			sections = append(sections, file)
			continue
		}
		for length < len(lines) && headerLength(lines[length:]) == 0 {
			length++
		}
		if other := strings.Join(lines[:length], ""); strings.TrimSpace(other) != "" {
			sections = append(sections, &section{header: other})
		}
		lines = lines[length:]
	}
	return sections
}

// headerLength returns the number of lines in the file header at the start of lines, or 0 if there is none.
func headerLength(lines []string) int {
	switch {
	case startsWith(lines, "diff --") && gitStart().MatchString(lines[0]):
		length := 1
		for length < len(lines) && headerLine().MatchString(lines[length]) {
			length++
		}
		return length
	case startsWith(lines, "--- ", "+++ ", "@@"):
		return 2
	case startsWith(lines, "diff ", "--- ", "+++ ", "@@"):
		return 3
	case startsWith(lines, "Index: ", "===", "--- ", "+++ ", "@@"):
		return 4
	case startsWith(lines, "Binary files ") && binaryFiles().MatchString(lines[0]):
		return 1
	}
	return 0
}

// startsWith reports whether the first lines have these prefixes, one each.
func startsWith(lines []string, prefixes ...string) bool {
	return len(lines) >= len(prefixes) && slices.EqualFunc(lines[:len(prefixes)], prefixes, strings.HasPrefix)
}

// parseFile returns the section of one file, and the lines that follow its last hunk.
func parseFile(header, lines []string) (*section, []string) {
	s := &section{paths: pathsIn(header), header: strings.Join(header, "")}
	s.binary = strings.HasPrefix(header[len(header)-1], "Binary files ")
	if startsWith(lines, "GIT binary patch") {
		s.binary = true
		for len(lines) > 0 && binaryLine().MatchString(lines[0]) {
			lines = lines[1:]
		}
	}
	for startsWith(lines, "@@") {
		length := hunkLength(lines)
		hunk := strings.Join(lines[:length], "")
		s.hunks = append(s.hunks, hunk)
		lines = lines[length:]
	}
	return s, lines
}

// hunkLength returns the number of lines in the hunk at the start of lines.
func hunkLength(lines []string) int {
	var oldLeft, newLeft int
	if counts := hunkCounts().FindStringSubmatch(lines[0]); counts != nil {
		oldLeft, _ = strconv.Atoi(cmp.Or(counts[1], "1"))
		newLeft, _ = strconv.Atoi(cmp.Or(counts[2], "1"))
	}
	for i := 1; i < len(lines); i++ {
		if startsWith(lines[i:], "@@") || headerLength(lines[i:]) > 0 {
			return i
		}
		switch lines[i][0] {
		case '-':
			oldLeft--
		case '+':
			newLeft--
		case '\\':
		default:
			// Within the counts, any other line is context that has lost its leading space.
			if oldLeft <= 0 && newLeft <= 0 && lines[i][0] != ' ' && lines[i] != "\n" {
				return i
			}
			oldLeft--
			newLeft--
		}
	}
	return len(lines)
}

// pathsIn returns the paths that a file's header names.
func pathsIn(header []string) []string {
	field := func(prefix string) string {
		for _, line := range header {
			if value, found := strings.CutPrefix(line, prefix); found {
				return strings.TrimSuffix(value, "\n")
			}
		}
		return ""
	}
	if to := field("rename to "); to != "" {
		return []string{unquote(field("rename from ")), unquote(to)}
	}
	if name := cmp.Or(field("copy to "), field("diff --cc "), field("diff --combined ")); name != "" {
		return []string{unquote(name)}
	}
	// Git names the file twice, with prefixes of equal length, so the middle divides names that have spaces too.
	names := field("diff --git ")
	if middle := len(names) / 2; middle > 0 && names[middle] == ' ' {
		if paths := withoutPrefixes(names[:middle], names[middle+1:]); len(paths) == 1 {
			return paths
		}
	}
	if after := field("+++ "); after != "" {
		return withoutPrefixes(timestamp().ReplaceAllString(field("--- "), ""), timestamp().ReplaceAllString(after, ""))
	}
	if files := binaryFiles().FindStringSubmatch(header[len(header)-1]); files != nil {
		return withoutPrefixes(files[1], files[2])
	}
	before, after, _ := strings.Cut(names, " ")
	return withoutPrefixes(before, after)
}

// withoutPrefixes returns the paths that the two sides of a diff stand for: one, unless their names differ.
func withoutPrefixes(before, after string) []string {
	before = unquote(before)
	after = unquote(after)
	_, restBefore, _ := strings.Cut(before, "/")
	_, restAfter, _ := strings.Cut(after, "/")
	switch {
	case before == after:
		return []string{path.Clean(after)}
	case restBefore == restAfter && restAfter != "":
		return []string{path.Clean(restAfter)}
	}
	var paths []string
	for _, name := range []string{strings.TrimPrefix(before, "a/"), strings.TrimPrefix(after, "b/")} {
		if name != "/dev/null" && name != "" {
			paths = append(paths, path.Clean(name))
		}
	}
	return slices.Compact(paths)
}

// unquote undoes the quoting that git gives to an unusual name.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}
