package provider

import (
	"fmt"
	"math/bits"
	"net/http"
	"strings"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
)

// An answer is what one successful request brought back, from whichever kind of server.
type answer struct {
	worker.Completion
	cutOff   bool
	refused  bool
	category string // of the refusal
	why      string // the refusal's explanation
}

// A tally adds up the answers to one call, which may take several requests.
type tally struct {
	last          answer
	input, output int
}

// add counts an answer. It returns an error if that has neither a reply nor a reason for having none.
func (t *tally) add(a answer) *callError {
	t.last = a
	t.input += a.InputTokens
	t.output += a.OutputTokens
	if strings.TrimSpace(a.Text) == "" && !a.cutOff && !a.refused {
		return noReply("the server's answer was empty, however it was asked")
	}
	return nil
}

// left returns what is left of a cap on the output. A cap of 0 is none, and stays so.
func (t *tally) left(limit int) int {
	if limit == 0 {
		return 0
	}
	return max(limit-t.output, 1)
}

func noReply(why string) *callError {
	return &callError{status: http.StatusOK, message: why, noReply: true}
}

// minKeyBytes tells a real key from a placeholder such as "ollama", which a reply may well contain.
const minKeyBytes = 16

// finish returns the result of a call. A call that fails returns the tokens that it used, and no text.
func (e endpoint) finish(r worker.Request, t tally, callErr *callError) (worker.Completion, error) {
	completion := worker.Completion{InputTokens: t.input, OutputTokens: t.output}
	if callErr != nil {
		return completion, e.failure(callErr)
	}
	if t.last.refused {
		return completion, e.refused(t.last.category, t.last.why)
	}
	if sent := leastTokens(r.Turns); droppedSome(t.last.InputTokens, sent) {
		return completion, &events.Failure{Kind: events.FailureProvider, Reason: fmt.Sprintf(
			"%s read only %d tokens of a prompt of about %d or more, so its reply was discarded. Raise the server's "+
				"context length (for Ollama, OLLAMA_CONTEXT_LENGTH), or give a shorter input",
			e.Name(), t.last.InputTokens, sent)}
	}
	if t.last.cutOff {
		return completion, e.truncated()
	}
	completion.Text = t.last.Text
	if len(e.key) >= minKeyBytes {
		completion.Text = strings.ReplaceAll(completion.Text, e.key, "[key]")
	}
	return completion, nil
}

// longToken matches about the most that a tokenizer makes one token of.
var longToken = lazy.Regexp(`[\p{Hangul}\p{Han}\p{Hiragana}\p{Katakana}]{1,3}|` +
	`[^\s\pL\pN]?[\pL\pM]{1,12}|\pN{1,3}|[^\s\pL\pN]{1,64}`)

// leastTokens is a low estimate of the tokens in a prompt.
func leastTokens(turns []string) int {
	tokens := 0
	for _, turn := range turns {
		tokens += len(longToken().FindAllStringIndex(turn, -1))
	}
	return tokens
}

// droppedSome reports whether a server's count of a prompt's tokens shows that it has left part of the prompt out.
func droppedSome(counted, sent int) bool {
	// No server has a context this small. Such a count is a placeholder, or covers only what was not in a cache.
	const smallestContext = 256
	if counted < smallestContext {
		return false
	}
	// A server cuts a prompt to its context, or to half of it, and that is nearly always a power of two.
	const slack = 8
	atLimit := counted >= 1024-slack && bits.Len(uint(counted-slack-1)) != bits.Len(uint(counted+slack))
	return counted < sent*2/3 || atLimit && counted < sent
}
