package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// tutorialSkips are the tutorial's commands that would change the machine, so this test does not run them.
// TestMain builds the program, and the tests in realhosts_test.go install the plugin.
var tutorialSkips = []string{"go install ./cmd/ponder\n", "ponder setup claude-code --install\n"}

var (
	fencedBlock     = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	exitCodeComment = regexp.MustCompile(`# (?:exit code|종료 코드) (\d+)\n$`)
)

// A tutorialStep is a block of commands, and the output that the page shows after it.
type tutorialStep struct {
	commands string
	// shown is empty if the commands must print nothing.
	shown string
}

// TestTheTutorialsRunAsShown runs each page's commands in one shell, starting in the clone, as a reader does.
func TestTheTutorialsRunAsShown(t *testing.T) {
	t.Parallel()
	need(t, "git")
	need(t, "sh")
	for _, page := range []string{"tutorial.md", "tutorial.ko.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			steps := readTutorial(t, filepath.Join("../../docs", page))
			for i, printed := range runTutorial(t, steps) {
				if step := steps[i]; !showsOutput(step.shown, printed) {
					t.Errorf("after:\n%s\nthe page shows:\n%s\nbut the output is:\n%s",
						step.commands, step.shown, printed)
				}
			}
		})
	}
}

func TestTheReadmeShowsTheDemosOutput(t *testing.T) {
	t.Parallel()
	var shown strings.Builder
	for _, block := range fencedBlock.FindAllStringSubmatch(readPage("../../README.md"), -1) {
		if block[1] == "text" {
			shown.WriteString(block[2])
		}
	}
	printed := string(testkit.Must(newUser(t).command("demo").CombinedOutput()))
	if !showsOutput(shown.String(), printed) {
		t.Errorf("the README shows:\n%s\nbut the output is:\n%s", &shown, printed)
	}
}

func TestTheDemoSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	printed, err := newUser(t).with("PATH=" + t.TempDir()).command("demo").CombinedOutput()
	if err == nil || strings.Count(string(printed), "\n") != 1 {
		t.Errorf("the demo must fail with one line, but it ends with %v after:\n%s", err, printed)
	}
	wantIn(t, string(printed), "install git and sh")
}

// readPage returns a page's text with Unix line endings, however git checked it out.
func readPage(path string) string {
	return strings.ReplaceAll(string(testkit.Must(os.ReadFile(path))), "\r\n", "\n")
}

// readTutorial pairs each sh block of a page with the text block that follows it, if there is one.
func readTutorial(t *testing.T, path string) []tutorialStep {
	t.Helper()
	var steps []tutorialStep
	for _, block := range fencedBlock.FindAllStringSubmatch(readPage(path), -1) {
		language, body := block[1], block[2]
		switch {
		case slices.Contains(tutorialSkips, body):
			continue
		case language == "sh":
			steps = append(steps, tutorialStep{commands: body})
		case language == "text" && len(steps) > 0 && steps[len(steps)-1].shown == "":
			steps[len(steps)-1].shown = body
		default:
			t.Fatalf("this block is neither commands nor their output:\n%s", block[0])
		}
	}
	if len(steps) == 0 {
		t.Fatal("the page has no commands")
	}
	return steps
}

// runTutorial runs the steps, and returns what each one printed on stdout and stderr together.
// The test fails at the first command whose exit code is not the one in its comment, or 0 if it has no comment.
func runTutorial(t *testing.T, steps []tutorialStep) []string {
	t.Helper()
	const separator = "--- end of step ---"
	var script strings.Builder
	for _, step := range steps {
		for line := range strings.Lines(step.commands) {
			script.WriteString(line)
			if strings.HasSuffix(line, "\\\n") || strings.HasSuffix(line, "|\n") {
				continue // The command goes on in the next line.
			}
			want := "0"
			if comment := exitCodeComment.FindStringSubmatch(line); comment != nil {
				want = comment[1]
			}
			fmt.Fprintf(&script, `code=$?; [ $code = %s ] || { echo "exit code $code, want %[1]s"; exit 1; }`, want)
			script.WriteString("\n")
		}
		fmt.Fprintf(&script, "echo '%s'\n", separator)
	}

	shell := exec.CommandContext(t.Context(), "sh", "-c", script.String())
	shell.Dir = "../.."
	shell.Env = newUser(t).with(
		"PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"TMPDIR="+t.TempDir(),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Reader",
		"GIT_COMMITTER_NAME=Reader",
		"EMAIL=reader@example.com",
	).env
	out, err := shell.CombinedOutput()
	printed := strings.Split(string(out), separator+"\n")
	if err != nil {
		failed := min(len(printed), len(steps)) - 1
		t.Fatalf("%v in:\n%s\n%s", err, steps[failed].commands, printed[failed])
	}
	return printed[:len(steps)]
}

// showsOutput reports whether a page's text is the printed text, apart from what it marks as left out.
// A line that is only "…" stands for any number of lines. Elsewhere, "…" stands for any text within the line.
func showsOutput(shown, printed string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(shown) {
		if line == "…\n" {
			pattern.WriteString(`(?:.*\n)*`)
			continue
		}
		pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(printed)
}
