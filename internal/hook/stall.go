package hook

import (
	"context"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/text"
)

const (
	// stallAfter is how many failures in a row bring the hint. It is only a trigger: a model judges whether they are
	// the same failure.
	stallAfter = 3
	// maxFailing bounds the commands whose failures are remembered.
	maxFailing = 50
	// maxOutputBytes is how much of the end of a failure's output is kept.
	maxOutputBytes = 1500
)

// countFailures notes how a command ended. At its third failure with no success between, it gives a hint, once.
func (h Hook) countFailures(ctx context.Context, e event, settings settings) *Answer {
	if e.command == "" || e.interrupted || settings.isOff(stallHook) {
		return nil
	}
	key := digest(e.folder + " " + strings.Join(strings.Fields(e.command), " "))
	failed := h.Host.failed(e)
	earlier := len(h.readNotes(e).Failures[key])
	if !failed && earlier == 0 || failed && earlier >= stallAfter {
		return nil
	}
	var outputs []string
	err := h.changeNotes(ctx, e, func(n *notes) {
		if !failed {
			delete(n.Failures, key)
			return
		}
		if len(n.Failures) >= maxFailing && n.Failures[key] == nil {
			clear(n.Failures)
		}
		output := h.mask(ansi.Strip(lastBytes(e.output, 64<<10)))
		n.Failures[key] = append(n.Failures[key], lastBytes(strings.TrimSpace(output), maxOutputBytes))
		outputs = n.Failures[key]
	})
	if err != nil {
		h.Warn(err)
	}
	if err != nil || len(outputs) != stallAfter {
		return nil
	}
	return tell(e, h.stallHint(ctx, text.Clip(h.mask(e.command), 300), outputs))
}

func (h Hook) stallHint(ctx context.Context, command string, outputs []string) string {
	problem := fmt.Sprintf("`%s` has failed %d times in a row.", command, len(outputs))
	var attempts []string
	for i, output := range outputs {
		attempts = append(attempts, fmt.Sprintf("Run %d of the command ended:\n%s", i+1, output))
	}
	session, kept := fromStore(ctx, h, func(s *service.Service) (string, error) {
		return s.KeepAttempts(ctx, problem, attempts)
	})
	hint := "Ponder: " + problem + ` Before you try again, call Ponder's tool start with {"protocol":"unstuck",` +
		`"if_stuck":true`
	if !kept {
		return hint + "}, the problem as input, and what you tried as attempts."
	}
	return hint + fmt.Sprintf(`,"session":%q}. That session has the three outputs; `, session) +
		`add only what you changed between them, as "approach".`
}
