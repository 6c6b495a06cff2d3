package socratic

import (
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
)

// thinkerTasks are to answer the question, and to refine that answer.
var thinkerTasks = protocol.Tasks{
	events.TaskAnalyse: protocol.Define(prompts, "analyse.tmpl", acceptDraft).WithLookups(),
	events.TaskRefine:  protocol.Define(prompts, "refine.tmpl", acceptRefinement).WithLookups(),
}

func acceptDraft(a events.Answer, _ events.Checks) (events.Reply, error) {
	return &events.AnswerDrafted{Answer: a}, nil
}

func acceptRefinement(a events.Answer, _ events.Checks) (events.Reply, error) {
	return &events.AnswerRefined{Answer: a}, nil
}
