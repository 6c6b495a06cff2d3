package terminal

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestRenderLaysOutMarkdown(t *testing.T) {
	const width = 24
	for markdown, want := range map[string]string{
		"## Title\nsome **bold**\nand `co\\*de`":    "Title\n\nsome bold and co\\*de",
		"- push with --force-with-lease\n  - inner": "• push with\n  --force-with-lease\n  • inner",
		"9. 데이터베이스를 마이그레이션합니다\n10. next":            "9. 데이터베이스를\n   마이그레이션합니다\n10. next",
		"> quoted words that go on and on":          "│ quoted words that go\n│ on and on",
		"```go\nif a {\n\tb()\n}\n```":              "  if a {\n      b()\n  }",
		`a \*star\* &amp; \&amp; <b>tag</b>`:        "a *star* & &amp;\n<b>tag</b>",
		"[here](http://a.example)":                  "here (http://a.example)",
		"<!--\nnot hidden -->":                      "  <!--\n  not hidden -->",
		"| a | b |\n|---|---|\n| c<br>d | e |":      "┌───┬───┐\n│ a │ b │\n│ c │ e │\n│ d │   │\n└───┴───┘",
	} {
		if got := ansi.Strip(render(markdown, width)); got != want {
			t.Errorf("%q gave\n%s\nwant\n%s", markdown, got, want)
		}
	}
}

func TestRenderStylesEachWordByItself(t *testing.T) {
	if got, want := render("**a b** c", 80), "\x1b[1ma\x1b[m \x1b[1mb\x1b[m c"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRenderKeepsEveryWordOfAWideTable(t *testing.T) {
	const width = 40
	words := strings.Repeat("word ", 12)
	got := ansi.Strip(render("| "+words+"| b | Score |\n|---|---|---|\n| c | "+words+"| 1 | extra |", width))
	if strings.Count(got, "word") != 24 || !strings.Contains(got, "Score") {
		t.Errorf("words are missing from\n%s", got)
	}
	for line := range strings.SplitSeq(got, "\n") {
		if ansi.StringWidth(line) > width {
			t.Errorf("%q is too wide", line)
		}
	}
}

func TestRenderSendsNoControlCharacterOfTheText(t *testing.T) {
	for _, markdown := range []string{"a \x1b[2J b", "a &#27;[2J b", "a &#x1b;]0;title&#7; b", "a &#x9d;2J b"} {
		if got := render(markdown, 80); strings.ContainsAny(got, "\x1b\a\u009d") {
			t.Errorf("%q gave %q", markdown, got)
		}
	}
}
