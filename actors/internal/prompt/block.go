package prompt

import (
	"regexp"
	"strings"

	"github.com/ponder/ponder/events"
)

// A Block is one piece of a step's material, such as the request or an earlier answer.
type Block struct {
	Tag  string
	Text string
}

var anyTag = regexp.MustCompile(`(?i)<\s*/?\s*([a-z_]+)`)

// String wraps the text in its tag. The text can neither close that tag nor pose as the user's answer, so whatever it
// says, it stays data.
func (b Block) String() string {
	text := anyTag.ReplaceAllStringFunc(b.Text, func(found string) string {
		name := strings.ToLower(anyTag.FindStringSubmatch(found)[1])
		if name == b.Tag || name == "user_answer" {
			return "‹" + found[1:]
		}
		return found
	})
	return "\n<" + b.Tag + ">\n" + text + "\n</" + b.Tag + ">\n"
}

// One returns a list that has one block.
func One(tag, text string) []Block { return []Block{{Tag: tag, Text: text}} }

// Excerpt shows what a look-up found.
func Excerpt(e events.Excerpt) Block {
	return Block{Tag: "excerpt", Text: "(" + e.Path + ")\n" + e.Text}
}

// List writes items under a title, on lines of their own. With no items it writes nothing.
func List(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "\n" + title + ":\n- " + strings.Join(items, "\n- ")
}
