//go:build unix

package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

const (
	keyUp    = "\x1b[A"
	keyDown  = "\x1b[B"
	keyBack  = "\x1b[Z"
	keyEnter = "\r"
)

// A console is ponder running in a terminal.
type console struct {
	t        *testing.T
	command  *exec.Cmd
	terminal *os.File
	screen   *vt.Emulator
}

func (u user) openConsole(columns uint16, args ...string) console {
	command := u.with("TERM=xterm-256color").command(args...)
	terminal := testkit.Must(pty.StartWithSize(command, &pty.Winsize{Rows: 30, Cols: columns}))
	// Ending a stuck program ends the read that waits for it, so that the test can say what was shown.
	timeout := time.AfterFunc(15*time.Second, func() { _ = command.Process.Kill() })
	screen := vt.NewEmulator(int(columns), 30)
	go func() { _, _ = io.Copy(io.Discard, screen) }() // These are its answers to the program's queries.
	u.t.Cleanup(func() {
		timeout.Stop()
		_ = terminal.Close()
		_ = screen.InputPipe().(io.Closer).Close()
	})
	return console{u.t, command, terminal, screen}
}

// press types keys, and returns what is written from then until the words appear.
// A form redraws only the letters that change, so it also looks for the words on the screen.
func (c console) press(keys, words string) string {
	c.t.Helper()
	wereOnScreen := strings.Contains(c.screen.String(), words)
	testkit.Must(c.terminal.WriteString(keys))
	shown := ""
	buffer := make([]byte, 4096)
	for {
		n, err := c.terminal.Read(buffer)
		if err != nil {
			c.t.Fatalf("%q never appeared in %q, which left the screen as\n%s", words, shown, c.screen)
		}
		shown += string(buffer[:n])
		testkit.Must(c.screen.Write(buffer[:n]))
		if strings.Contains(shown, words) || !wereOnScreen && strings.Contains(c.screen.String(), words) {
			return ansi.Strip(shown)
		}
	}
}

// finish types keys, and returns what is written until the program ends with the given code.
func (c console) finish(keys string, code int) string {
	c.t.Helper()
	testkit.Must(c.terminal.WriteString(keys))
	rest, _ := io.ReadAll(c.terminal) // it ends in an error when the program has gone
	if err := c.command.Wait(); testkit.ExitCode(err) != code {
		c.t.Fatalf("%v, want exit code %d\n%q", err, code, rest)
	}
	return strings.ReplaceAll(ansi.Strip(string(rest)), "\r\n", "\n")
}

// wantAnswers checks the answers in the latest session, each given as its option, its text and its channel.
func (u user) wantAnswers(want ...string) {
	u.t.Helper()
	var got []string
	for _, e := range u.events("last") {
		if answer, ok := e.Data.(*events.QuestionAnswered); ok {
			got = append(got, answer.Option+"/"+answer.Text+"/"+string(answer.Channel))
		}
	}
	if !slices.Equal(got, want) {
		u.t.Errorf("got the answers %q, want %q", got, want)
	}
}

// threeSignals is a request that the scripted model answers with a round of three questions.
const threeSignals = "S1a S1b S3a"

func TestFormTakesARoundAndLetsThePersonGoBack(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(testkit.Scoring())
	c := u.openConsole(100, "think", threeSignals)
	c.press("", "(1/3)")
	c.press(keyUp+keyEnter, "next")
	c.press(keyBack, "own words") // an empty text does not hold the person
	c.press(keyDown+keyEnter, "S1b")
	c.press(keyEnter, "S3a")
	c.press(keyBack, "S1b")
	u.wantAnswers()
	c.press(keyDown+keyEnter, "S3a")
	c.finish(keyEnter, 0)
	u.wantAnswers("a//terminal", "b//terminal", "a//terminal")
}

func TestFormOffersEveryProposalOfAGoal(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(testkit.Scoring())
	c := u.openConsole(100, "think", "S2a S2b")
	c.press("", "Leave it undefined")
	c.press(keyDown+keyEnter, "S2b")
	c.press(keyDown+keyDown, "Modify")
	c.press(keyEnter, "\nshift+tab") // On the page for text, the line of help starts with this.
	c.finish("mine"+keyEnter, 0)
	u.wantAnswers("b//terminal", "modify/mine/terminal")
}

func TestFormDropsAQuestionAnsweredElsewhereAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(testkit.Scoring())
	c := u.openConsole(100, "think", threeSignals)
	c.press("", "(1/3)")
	c.press(keyDown+keyEnter, "S1b")
	c.press(keyUp+keyEnter, "next")
	c.press("한", "한")
	u.run(3, "answer", "last", "question_3", "b")
	if shown := c.press("", "(2/2)"); !strings.Contains(shown, "question_3 was answered elsewhere: that") {
		t.Errorf("got %q", shown)
	}
	c.finish("글"+keyEnter, 0)
	u.wantAnswers("b//command", "b//terminal", "/한글/terminal")
}

func TestFormClosesWhenTheRunMovesOnElsewhere(t *testing.T) {
	t.Parallel()
	for notice, test := range map[string]struct {
		args []string
		code int
	}{
		"question_1 was answered elsewhere": {[]string{"answer", "last", "question_1", "--text", "mine"}, 0},
		"The run was cancelled elsewhere":   {[]string{"cancel", "last"}, 1},
	} {
		u := newUser(t).withModel(testkit.Scoring())
		c := u.openConsole(100, "think", "S1a")
		c.press("", "own words")
		u.run(0, test.args...)
		if shown := c.finish("", test.code); !strings.Contains(shown, notice) {
			t.Errorf("want %q in %q", notice, shown)
		}
	}
}

func TestFormRecordsNothingAfterCtrlC(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(testkit.Scoring())
	c := u.openConsole(100, "think", threeSignals)
	c.press("", "(1/3)")
	c.press(keyEnter, "S1b")
	if shown := c.finish("\x03", 130); !strings.Contains(shown, "ponder resume") {
		t.Errorf("got %q", shown)
	}
	u.wantAnswers()
}

func TestFormBreaksOptionsOnlyBetweenWords(t *testing.T) {
	t.Parallel()
	words := []string{"--force-with-lease", "config.prod.yaml", "1,000,000", "데이터베이스를", "마이그레이션합니다"}
	const repeats = 4
	long := strings.Repeat(strings.Join(words, " ")+" ", repeats)
	u := newUser(t).withModel(func(ctx context.Context, request worker.Request) (string, error) {
		reply, err := testkit.Scoring()(ctx, request)
		return strings.ReplaceAll(reply, "quick", long), err
	})
	u.run(3, "think", "S1a")
	for _, columns := range []uint16{60, 100} {
		c := u.openConsole(columns, "resume", "last")
		form := c.press("", "own words")
		c.finish("\x03", 130)
		printed := u.openConsole(columns, "status", "last").finish("", 0)
		wantWithin(t, printed, columns)
		for _, word := range words {
			if strings.Count(form, word) < repeats || strings.Count(printed, word) != repeats {
				t.Errorf("%q is broken at %d columns:\n%s\n%s", word, columns, form, printed)
			}
		}
	}
}

func wantWithin(t *testing.T, shown string, columns uint16) {
	t.Helper()
	for line := range strings.Lines(shown) {
		if ansi.StringWidth(line) > int(columns) {
			t.Errorf("%q is wider than %d columns", line, columns)
		}
	}
}

func TestPrintedRoundHasEveryQuestionAndTheAnswersSoFar(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(testkit.Scoring())
	u.run(3, "think", threeSignals)
	u.run(3, "answer", "last", "question_2", "b")
	shown := testkit.Must(u.command("status", "last").CombinedOutput())
	want := regexp.MustCompile(`(?s)question_2: What of S1b\?\n    → that\n\[question_1\].*\n\n\[question_3\].*` +
		`\[Next\] ponder answer \w+ question_1 OPTION\n\[Next\] ponder answer \w+ question_3 OPTION\n$`)
	if !want.Match(shown) {
		t.Errorf("got %s", shown)
	}
}

func TestTreeFitsATerminalAndLosesNoWord(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(testkit.Scoring(.5, .9))
	u.run(0, "socratic", strings.Repeat("데이터베이스를 read-only ", 4))
	words := func(tree string) []string { return strings.Fields(strings.ReplaceAll(tree, "│", "")) }
	piped := string(u.run(0, "graph", "last"))
	shown := u.with("NO_COLOR=1").openConsole(60, "graph", "last").finish("", 0)
	wantWithin(t, shown, 60)
	if !slices.Equal(words(shown), words(piped)) {
		t.Errorf("got\n%s\nwant the words of\n%s", shown, piped)
	}
}

func TestDemoInATerminalComesAPartAtATime(t *testing.T) {
	t.Parallel()
	const prompt = "q: quit"
	c := newUser(t).with("NO_COLOR=1").openConsole(100, "demo")
	for _, keys := range []string{"", keyEnter} {
		if part := c.press(keys, prompt); strings.Count(part, "\n") >= 30 {
			t.Errorf("a part is longer than the screen:\n%s", part)
		}
	}
	if rest := c.finish("a", 0); strings.Contains(rest, prompt) || !strings.Contains(rest, "\n") {
		t.Errorf("got %s", rest)
	}
	for key, code := range map[string]int{"q": 0, "\x03": 130} {
		temporary := t.TempDir()
		c := newUser(t).with("TMPDIR="+temporary).openConsole(100, "demo")
		c.press("", prompt)
		rest := c.finish(key, code)
		if left := testkit.Must(os.ReadDir(temporary)); strings.TrimSpace(rest) != "" || len(left) > 0 {
			t.Errorf("after %q, the demo wrote %q and left %v", key, rest, left)
		}
	}
}
