package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// lines returns what the agent must still know of the work.
func (w work) lines(ponder string) (lines []string) {
	if len(w.questions) > 0 {
		lines = append(lines, fmt.Sprintf("Ponder's session %s awaits the user's answers, not yours. "+
			"Its tool status gives the options.", w.session))
	}
	for _, q := range w.questions {
		lines = append(lines, "- "+q.ID+": "+text.Clip(q.Text, 200))
	}
	if w.needsClauses {
		lines = append(lines, "The user has approved a plan. "+listClausesCall(w.session))
	}
	if w.standing == nil || w.standing.HasVerdict() && w.standing.Verified.Result.Verify.Fits {
		return lines
	}
	lines = append(lines,
		"The user agreed these terms for “"+text.Clip(w.standing.Request, 120)+"”. "+w.verifyCall(ponder))
	for _, clause := range w.standing.Clauses {
		line := "- " + text.Clip(clause.ID+": "+clause.Text, 240)
		if len(clause.Paths) > 0 {
			line += " (do not change " + text.Clip(text.Join(clause.Paths), 120) + ")"
		}
		lines = append(lines, line)
	}
	if len(events.Weakening(w.standing.Edits)) > 0 && w.standing.EditsAcceptedVia == "" {
		lines = append(lines, "These terms have been edited in the record, and the user has yet to accept that.")
	}
	return lines
}

// maxContext is the most characters that are given back after a compaction.
const maxContext = 1500

// restoreContext returns the open contract and the open questions, for an agent that may have lost them.
func (h Hook) restoreContext(ctx context.Context, e event) string {
	var lines []string
	all, _ := h.openWork(ctx, e)
	for _, w := range all {
		lines = append(lines, w.lines(h.AgentsPonder)...)
	}
	const more = "(There is more: `ponder show SESSION` has it all.)"
	words := strings.Join(lines, "\n")
	for utf8.RuneCountInString(words) > maxContext {
		lines = lines[:len(lines)-1]
		words = strings.Join(slices.Concat(lines, []string{more}), "\n")
	}
	return words
}
