// Package thinker defines the role that does the deep work: it answers and
// refines, compares the personas' reframings, and concludes a think run.
package thinker

import (
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/internal/task"
	"github.com/ponder/ponder/events"
)

//go:embed *.tmpl
var prompts embed.FS

// Tasks returns the thinker's tasks.
//
// Deprecated: It is for Ponder's own packages. Use package ponder to run a protocol.
func Tasks() map[events.Task]task.Definition {
	return map[events.Task]task.Definition{
		events.TaskAnalyse:    task.Define(prompts, "analyse.tmpl", acceptDraft).WithLookups(),
		events.TaskRefine:     task.Define(prompts, "refine.tmpl", acceptRefinement).WithLookups(),
		events.TaskSynthesise: task.Define(prompts, "synthesise.tmpl", acceptSynthesis),
		events.TaskConclude:   task.Define(prompts, "conclude.tmpl", acceptConclusion),
	}
}

func acceptDraft(a events.Answer, _ events.Checks) (events.Reply, error) {
	return &events.AnswerDrafted{Answer: a}, nil
}

func acceptRefinement(a events.Answer, _ events.Checks) (events.Reply, error) {
	return &events.AnswerRefined{Answer: a}, nil
}

func acceptSynthesis(s events.Synthesis, checks events.Checks) (events.Reply, error) {
	if len(checks.Personas) == 1 {
		s.Disagreements = []events.Disagreement{} // nobody is left to disagree with
	}
	var named []events.Persona
	for _, pick := range s.Recommended {
		if slices.Contains(named, pick.Persona) {
			return nil, fmt.Errorf("recommended names the %s twice", pick.Persona)
		}
		named = append(named, pick.Persona)
	}
	for i, d := range s.Disagreements {
		if len(slices.Compact(slices.Sorted(slices.Values(d.Personas)))) < 2 {
			return nil, fmt.Errorf("disagreements[%d].personas must name at least two different personas", i)
		}
		named = append(named, d.Personas...)
	}
	s.Agreements = slices.DeleteFunc(s.Agreements, func(a events.Agreement) bool { return len(a.Personas) < 2 })
	for _, agreement := range s.Agreements {
		named = append(named, agreement.Personas...)
	}
	for _, persona := range named {
		if !slices.Contains(checks.Personas, persona) {
			return nil, fmt.Errorf("the %s gave no reframing; name only %v", persona, checks.Personas)
		}
	}
	return &events.DebateSynthesised{Synthesis: s}, nil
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
