package socratic

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/ponder/ponder/actors/internal/evidence"
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
)

// questionerTasks are to score an answer, and to run the check that the score names.
var questionerTasks = protocol.Tasks{
	events.TaskScore: protocol.Define(prompts, "score.tmpl", acceptAssessment).
		WithLookups().WithTidy(dropContradiction),
	events.TaskCheck: protocol.Define(prompts, "check.tmpl", acceptTrial),
}

// acceptAssessment refuses a claim that evidence contradicts the answer, unless it quotes that evidence.
func acceptAssessment(a events.Assessment, checks events.Checks) (events.Reply, error) {
	a.Check = strings.TrimSpace(a.Check)
	a.ContradictedBy = strings.TrimSpace(a.ContradictedBy)
	if a.ContradictedBy != "" && !evidence.In(checks.Quotable...).Has(a.ContradictedBy) {
		return nil, fmt.Errorf("contradicted_by %.80q is not in the context, an excerpt or a check's output; "+
			"copy a phrase exactly, or leave the field empty", a.ContradictedBy)
	}
	return &events.AnswerScored{Assessment: a}, nil
}

func acceptTrial(t events.Trial, _ events.Checks) (events.Reply, error) {
	switch {
	case !t.Ran:
		t = events.Trial{}
	case strings.TrimSpace(t.Output) == "":
		return nil, errors.New("output is missing: copy what the check printed, or give its exit code")
	}
	t.Output = strings.ToValidUTF8(t.Output[:min(len(t.Output), events.MaxExcerptBytes)], "")
	return &events.AnswerChecked{Trial: t}, nil
}

// dropContradiction takes the field contradicted_by out of a reply that has no evidence to quote.
// A strict schema makes a model fill in every field, and it may write "none" there. That is not worth a repair.
func dropContradiction(object []byte, checks events.Checks) []byte {
	if len(checks.Quotable) == 0 {
		object, _ = sjson.DeleteBytes(object, "contradicted_by") // The path is well formed.
	}
	return object
}
