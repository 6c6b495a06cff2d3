package think

import (
	"errors"
	"strings"

	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
)

// thinkerTasks has one task: to write down what the phases have settled.
var thinkerTasks = protocol.Tasks{
	events.TaskConclude: protocol.Define(prompts, "conclude.tmpl", acceptConclusion),
}

func acceptConclusion(c events.Conclusion, checks events.Checks) (events.Reply, error) {
	if checks.Verification && c.Verification == nil {
		return nil, errors.New("verification is missing, and the phase verify ran")
	}
	goal := &c.GoalContract
	for _, dimension := range []*string{&goal.Outcome, &goal.Metric, &goal.Boundary, &goal.Priority} {
		word := strings.TrimSpace(*dimension)
		if word == "" || word == "미정" || strings.EqualFold(word, events.Undefined) {
			*dimension = events.Undefined
		}
	}
	return &events.RequestConcluded{Conclusion: c}, nil
}
