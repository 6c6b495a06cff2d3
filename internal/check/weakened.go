package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/secret"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// shownLines is how many lines of one test edit are kept.
const shownLines = 5

// A line is a line of the change, without its indentation.
type line struct {
	verify.Line
	part int
}

// key returns the line in the form in which a moved line is recognised.
func (l line) key() string { return strings.TrimRight(strings.Join(strings.Fields(l.Text), ""), ",;") }

// A finder collects the test edits of one change.
type finder struct {
	root    string
	lines   []line
	reaches []reach
	// added and removed count the lines of test files by their keys, and the tests by their names.
	added, removed map[string]int
	edits          []events.TestEdit
}

// TestEdits returns the edits with which a change may have made its tests or some checks easier to pass. Adding tests
// and moving them are no such edits. root is the project's folder, or "" if that is not known.
func TestEdits(parts, checks []string, root string) []events.TestEdit {
	f := finder{root: root, added: map[string]int{}, removed: map[string]int{}}
	for _, command := range checks {
		f.reaches = append(f.reaches, reachOf(command, root))
	}
	for part, diff := range parts {
		for _, read := range verify.Lines(diff) {
			read.Text = strings.TrimSpace(read.Text)
			f.lines = append(f.lines, line{read, part})
		}
	}
	for _, l := range f.lines {
		counts := map[byte]map[string]int{'+': f.added, '-': f.removed}[l.Sign]
		if counts != nil && holdsTests(l.Path) {
			counts[l.key()]++
			counts["test "+nameOfTest(l.Text)]++
		}
	}
	for i, l := range f.lines {
		if kind := f.kindOf(i); kind != "" {
			f.add(kind, l)
		}
	}
	return f.edits
}

func holdsTests(file string) bool {
	return !testSettings().MatchString(file) && (testFile().MatchString(file) || testData().MatchString(file))
}

// kindOf says how one line may weaken the tests. It returns "" if it cannot.
func (f *finder) kindOf(i int) events.TestEditKind {
	l := f.lines[i]
	switch {
	case l.Sign == verify.Event:
		// A test file with a name that no runner looks for is as good as deleted.
		from, renamed := strings.CutPrefix(l.Text, "rename from ")
		if renamed && testFile().MatchString(from) && !testFile().MatchString(l.Path) {
			return events.TestDeleted
		}
	case l.Sign != '+' && l.Sign != '-', l.Text == "":
	case !holdsTests(l.Path):
		if len(f.checksOf(events.TestSettings, l.Path)) > 0 && f.changesSetting(i) {
			return events.TestSettings
		}
	case l.Sign == '-':
		return f.kindOfRemoval(i)
	case testFile().MatchString(l.Path) && f.addsSkip(i):
		return events.TestSkipped
	}
	return ""
}

func (f *finder) kindOfRemoval(i int) events.TestEditKind {
	l := f.lines[i]
	if f.added[l.key()] > 0 { // It has moved.
		f.added[l.key()]--
		return ""
	}
	name := nameOfTest(l.Text)
	isRenamed := i+1 < len(f.lines) && f.lines[i+1].Sign == '+' && nameOfTest(f.lines[i+1].Text) != ""
	isExpectedOutput := strings.Contains(strings.ToLower(l.Text), "output:") // A Go example has it in a comment.
	switch {
	case !testFile().MatchString(l.Path):
		return events.TestAssertion
	case name != "" && (isRenamed || f.added["test "+name] > 0):
	case name != "":
		return events.TestDeleted
	case noCode().MatchString(l.Text) && !isExpectedOutput, skip().MatchString(l.Text):
	case assertion().MatchString(l.Text), literal().MatchString(l.Text):
		return events.TestAssertion
	}
	return ""
}

// addsSkip reports whether an added line may keep a test that was there before from running.
func (f *finder) addsSkip(i int) bool {
	l := f.lines[i]
	first, last := f.runAround(i)
	returnsEarly := first == last && strings.TrimSuffix(l.Text, ";") == "return"
	if !returnsEarly && !skip().MatchString(l.Text) {
		return false
	}
	if f.removed[l.key()] > 0 { // It has moved.
		f.removed[l.key()]--
		return false
	}
	if buildConstraint().MatchString(l.Text) {
		return f.constrainsOldTests(l)
	}
	if strings.Contains(l.Text, "only") || strings.HasPrefix(l.Text, "f") { // This skips every other test.
		return true
	}
	// A decorator, or a line above all tests, bears on what follows. Anything else is in the test that is above it.
	owners := slices.Clone(f.lines[first : i+1])
	slices.Reverse(owners)
	if strings.HasPrefix(l.Text, "@") || f.lines[first].Number == 1 && !slices.ContainsFunc(owners, beginsTest) {
		owners = f.lines[i : last+1]
	}
	if at := slices.IndexFunc(owners, beginsTest); at >= 0 {
		return f.removed["test "+nameOfTest(owners[at].Text)] > 0
	}
	return true
}

// constrainsOldTests reports whether an added build constraint is new to any test that was there before. That is so
// unless its file is new, and every test that has moved there comes from a file with the same constraint.
func (f *finder) constrainsOldTests(constraint line) bool {
	names := map[string]bool{}
	for _, l := range f.lines {
		if l.Path != constraint.Path {
			continue
		}
		if l.Sign != '+' {
			return true
		}
		names[nameOfTest(l.Text)] = true
	}
	return slices.ContainsFunc(f.lines, func(l line) bool {
		hasMovedHere := l.Sign == '-' && beginsTest(l) && names[nameOfTest(l.Text)]
		return hasMovedHere && !f.hadLine(l.Path, constraint.Text)
	})
}

// hadLine reports whether a file had a line before the change, as far as the change and the project show.
func (f *finder) hadLine(file, content string) bool {
	at := slices.IndexFunc(f.lines, func(l line) bool { return l.Path == file && l.Text == content })
	if at >= 0 {
		return f.lines[at].Sign != '+'
	}
	return slices.ContainsFunc(strings.Split(readFile(f.root, file), "\n"), func(kept string) bool {
		return strings.TrimSpace(kept) == content
	})
}

func beginsTest(l line) bool { return nameOfTest(l.Text) != "" }

// runAround returns the first and the last of the lines next to one that have its sign and its file.
func (f *finder) runAround(i int) (first, last int) {
	same := func(j int) bool {
		return j >= 0 && j < len(f.lines) && f.lines[j].Sign == f.lines[i].Sign && f.lines[j].Path == f.lines[i].Path
	}
	for first = i; same(first - 1); {
		first--
	}
	for last = i; same(last + 1); {
		last++
	}
	return first, last
}

// changesSetting reports whether a line of a script or a manifest could change what a check does.
func (f *finder) changesSetting(i int) bool {
	l := f.lines[i]
	if strings.HasPrefix(l.Text, "#") || harmlessSetting().MatchString(l.Text) {
		return false
	}
	if l.Sign == '-' || !strings.HasSuffix(strings.ToLower(l.Path), "makefile") {
		return true
	}
	// A new target changes nothing, unless a check names it.
	first, _ := f.runAround(i)
	for _, above := range slices.Backward(f.lines[first : i+1]) {
		if target := makeTarget().FindStringSubmatch(above.Text); target != nil {
			isNamed := func(r reach) bool { return slices.Contains(strings.Fields(r.command), target[1]) }
			wasThere := func(other line) bool {
				return other.Sign == '-' && strings.HasPrefix(other.Text, target[1]+":")
			}
			isSpecial := strings.HasPrefix(target[1], ".") && target[1] != ".PHONY"
			return isSpecial || strings.Contains(l.Text, "=") ||
				slices.ContainsFunc(f.reaches, isNamed) || slices.ContainsFunc(f.lines, wasThere)
		}
	}
	return true
}

// checksOf returns the checks that a kind of edit to a file could affect.
func (f *finder) checksOf(kind events.TestEditKind, file string) (checks []string) {
	for _, r := range f.reaches {
		if r.isSetting(file) || kind != events.TestSettings && r.runsTestsIn(file) {
			checks = append(checks, r.command)
		}
	}
	return checks
}

// add adds a line to the edit of its kind in its file.
func (f *finder) add(kind events.TestEditKind, l line) {
	masked, _ := secret.Mask(l.Text) // Once the line is cut, a secret in it may no longer be recognised.
	shown := text.Clip(strings.TrimPrefix(string(l.Sign), string(verify.Event))+masked, 160)
	for i := len(f.edits) - 1; i >= 0 && f.edits[i].Path == l.Path; i-- {
		if edit := &f.edits[i]; edit.Kind == kind && edit.Part == l.part {
			if count := strings.Count(edit.Text, "\n") + 1; count < shownLines {
				edit.Text += "\n" + shown
			} else if count == shownLines {
				edit.Text += "\n…"
			}
			return
		}
	}
	f.edits = append(f.edits, events.TestEdit{
		ID:     "T" + strconv.Itoa(len(f.edits)+1),
		Kind:   kind,
		Path:   l.Path,
		Line:   l.Number,
		Text:   shown,
		Part:   l.part,
		Checks: f.checksOf(kind, l.Path),
	})
}
