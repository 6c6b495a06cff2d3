package protocols

import (
	"fmt"

	"github.com/ponder/ponder/actors/internal/prompt"
	rules "github.com/ponder/ponder/actors/orchestrator/unstuck"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/unstuck"
)

type unstuckProtocol struct{ Defaults }

func (unstuckProtocol) Version() int { return 1 }

func (unstuckProtocol) HasSettings(started *events.RunStarted) bool { return started.Unstuck != nil }

func (unstuckProtocol) Request(started *events.RunStarted) []prompt.Block {
	blocks := prompt.One("problem", started.Input)
	if started.Unstuck == nil {
		return blocks
	}
	if approach := started.Unstuck.CurrentApproach; approach != "" {
		blocks = append(blocks, prompt.Block{Tag: "current_approach", Text: approach})
	}
	for _, attempt := range started.Unstuck.FailedAttempts {
		blocks = append(blocks, prompt.Block{Tag: "failed_attempt", Text: attempt})
	}
	return blocks
}

func (unstuckProtocol) Next(r *projections.Run) events.Payload {
	return rules.Next(r.Protocol.(*unstuck.State))
}

func (unstuckProtocol) Show(s *projections.Session, input events.Input) []prompt.Block {
	e := s.Event(input.Event)
	reframed, ok := e.Data.(*events.ProblemReframed)
	if !ok {
		return nil
	}
	text := fmt.Sprintf("Persona: %s\nDiagnosis: %s\nNext move: %s\nDiffers because: %s",
		e.Source, reframed.Diagnosis, reframed.NextMove, reframed.DiffersBecause)
	return prompt.One("reframing", text+prompt.List("Its probing", reframed.ProbeAnswers))
}

func (unstuckProtocol) Checks(r *projections.Run, step *run.Step) events.Checks {
	return debateChecks(r.Protocol.(*unstuck.State).Debate, step)
}

// debateChecks lets a synthesis name only the personas that gave a move.
func debateChecks(debate *unstuck.Debate, step *run.Step) events.Checks {
	var checks events.Checks
	if step.Task == events.TaskSynthesise {
		for _, move := range debate.Moves() {
			checks.Personas = append(checks.Personas, move.Persona)
		}
	}
	return checks
}

// Thoughts gives a synthesis one thought for each disagreement, and one of its own.
func (p unstuckProtocol) Thoughts(r *projections.Run, data events.Payload, newID func() string) []string {
	if synthesis, ok := data.(*events.DebateSynthesised); ok {
		return newIDs(len(synthesis.Disagreements)+1, newID)
	}
	return p.Defaults.Thoughts(r, data, newID)
}

func (unstuckProtocol) RemoveWording(data events.Payload) {
	completed, ok := data.(*events.RunCompleted)
	if ok && completed.Unstuck != nil && completed.Unstuck.Routed != nil {
		completed.Unstuck.Routed.Reason = ""
	}
}
