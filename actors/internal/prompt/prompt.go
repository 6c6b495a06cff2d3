// Package prompt puts a step's instruction, its material and the schema of its reply together as one text.
package prompt

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Compose returns a step's whole prompt.
func Compose(instruction string, material []Block, schema json.RawMessage) string {
	var b strings.Builder
	b.WriteString(instruction)
	for _, block := range material {
		b.WriteString(block.String())
	}
	b.WriteString("\nReply with one JSON object and nothing else. Its JSON Schema:\n")
	b.Write(schema)
	return b.String()
}

// ForHost goes before the prompt when the caller plays the role.
func ForHost(lookups int) string {
	words := "Answer this step in a fresh context (a subagent, say) if you can make one, " +
		"using only what is written here."
	if lookups > 0 {
		words += fmt.Sprintf(" If the project's files could settle a point, first read or search them with your own "+
			"tools (%d look-ups at most), and pass what you rely on as `excerpts`. "+
			"Leave out credentials and files that git ignores.", lookups)
	}
	return words + "\n\n"
}

// ForLookups goes after the prompt when the worker has a workspace.
func ForLookups(left int) string {
	return fmt.Sprintf("\n\nYou may look into the user's project first, up to %d times, "+
		"but only for a fact that would change your reply. To do so, reply with "+
		`{"lookups": [{"tool": "read", "path": "dir/file"}, {"tool": "grep", "pattern": "regexp", "path": ""}, `+
		`{"tool": "glob", "pattern": "**/*.sql"}]}; `+
		"any other fields are then ignored, and you will be asked again. In your final reply, `lookups` is empty.",
		left)
}
