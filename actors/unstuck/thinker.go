package unstuck

import (
	"fmt"
	"slices"

	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
)

// thinkerTasks has one task: to compare the personas' reframings.
var thinkerTasks = protocol.Tasks{
	events.TaskSynthesise: protocol.Define(prompts, "synthesise.tmpl", acceptSynthesis),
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
