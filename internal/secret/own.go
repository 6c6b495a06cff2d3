package secret

import (
	"encoding/json"
	"os"
	"strings"
)

// KeyVariables names the environment variables that hold Ponder's own keys and tokens. Mask masks their values.
func KeyVariables() []string {
	return []string{
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "GEMINI_API_KEY", "OLLAMA_API_KEY",
		"PONDER_TOKEN", "PONDER_READ_TOKEN",
	}
}

// findOwnKeys finds the values of Ponder's own key variables, whatever their shape.
func findOwnKeys(text string) (spans []span) {
	for _, name := range KeyVariables() {
		value := strings.TrimSpace(os.Getenv(name))
		if len(value) > len(text) || isDummyKey(value) {
			continue
		}
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			spans = append(spans, findValue(text, line)...)
			if strings.ContainsAny(line, `"\<>&`) {
				encoded, _ := json.Marshal(line) // A string can always be encoded.
				spans = append(spans, findValue(text, string(encoded[1:len(encoded)-1]))...)
			}
		}
	}
	return spans
}

// isDummyKey reports whether a value is too short or too plain to be a key. A local server takes any key, so people set
// one such as "ollama" or "EMPTY". Masking that word everywhere would damage the names of models and files.
func isDummyKey(value string) bool {
	isWord := consistsOf(value, "abcdefghijklmnopqrstuvwxyz")
	return len(value) < 6 || isWord && len(value) < 12
}

func findValue(text, value string) (spans []span) {
	if isDummyKey(value) {
		return nil
	}
	for start := range occurrences(text, value) {
		end := start + len(value)
		// A short value could be a part of a hash by chance, so it counts only as a whole word.
		if len(value) >= 12 || startsWord(text, start) && !isAlphanumeric(byteAt(text, end)) {
			spans = append(spans, span{start: start, end: end, kind: "Ponder key"})
		}
	}
	return spans
}
