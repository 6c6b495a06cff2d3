package hook

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/store"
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

// A streak is the failures of one command since it last succeeded.
type streak struct {
	Count int       `json:"count"`
	Last  time.Time `json:"last"`
	// Outputs has the end of each failure's output, until the hint has been given.
	Outputs []string `json:"outputs,omitempty"`
}

// streaks are a conversation's, by a digest of the command.
type streaks map[string]streak

// countFailures notes how a command ended. At its third failure with no success between, it gives a hint, once.
func (h Hook) countFailures(ctx context.Context, e event, settings settings) *Answer {
	if e.command == "" || e.interrupted || settings.isOff(stallHook) {
		return nil
	}
	key := digest(e.folder + " " + strings.Join(strings.Fields(e.command), " "))
	failed := h.Host.failed(e)
	if !failed && read[streaks](h, e, store.Failures)[key].Count == 0 {
		return nil
	}
	var stalled []string
	noted := edit(ctx, h, e, store.Failures, func(all *streaks) {
		maps.DeleteFunc(*all, func(other string, s streak) bool {
			return time.Since(s.Last) > store.Failures.Lasts() || other == key && !failed
		})
		if !failed {
			return
		}
		current := (*all)[key]
		hasNoRoom := current.Count == 0 && len(*all) >= maxFailing
		if *all == nil || hasNoRoom {
			*all = streaks{}
		}
		current.Count++
		current.Last = time.Now()
		if current.Count <= stallAfter {
			output := h.mask(ansi.Strip(lastBytes(e.output, 64<<10)))
			current.Outputs = append(current.Outputs, lastBytes(strings.TrimSpace(output), maxOutputBytes))
		}
		if current.Count == stallAfter {
			stalled = current.Outputs
			current.Outputs = nil
		}
		(*all)[key] = current
	})
	if !noted || stalled == nil {
		return nil
	}
	return tell(e, h.stallHint(text.Clip(h.mask(e.command), 300), stalled))
}

func (h Hook) stallHint(command string, outputs []string) string {
	stall := service.Stall{Problem: fmt.Sprintf("`%s` has failed %d times in a row.", command, len(outputs))}
	for i, output := range outputs {
		stall.Attempts = append(stall.Attempts, fmt.Sprintf("Run %d of the command ended:\n%s", i+1, output))
	}
	hint := "Ponder: " + stall.Problem + ` Before you try again, call Ponder's tool start with {"protocol":"unstuck",` +
		`"if_stuck":true`
	session := service.NewID()
	if err := h.Spool.Write(session, store.Attempts, stall); err != nil {
		h.Warn(err)
		return hint + "}, the problem as input, and what you tried as attempts."
	}
	return hint + fmt.Sprintf(`,"session":%q}. That session has the three outputs; `, session) +
		`add only what you changed between them, as "approach".`
}
