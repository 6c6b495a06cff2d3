package unstuck

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/actors/persona"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/unstuck"
)

//go:embed *.tmpl
var prompts embed.FS

// Protocol breaks a stuck loop.
type Protocol struct{ protocol.Defaults }

func (Protocol) Version() int { return 2 }

func (Protocol) Tasks() protocol.Tasks {
	return protocol.Join(thinkerTasks, questionerTasks, persona.Tasks)
}

func (Protocol) HasSettings(started *events.RunStarted) bool { return started.Unstuck != nil }

func (Protocol) Request(started *events.RunStarted) []prompt.Block {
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

func (Protocol) Next(r *projections.Run) events.Payload {
	return next(r.Protocol.(*unstuck.State))
}

func (Protocol) Show(s *projections.Session, input events.Input) []prompt.Block {
	e := s.Event(input.Event)
	if input.Part == events.PartEarlier {
		return showEarlier(s, e)
	}
	reframed, ok := e.Data.(*events.ProblemReframed)
	if !ok {
		return nil
	}
	text := fmt.Sprintf("Persona: %s\nDiagnosis: %s\nNext move: %s\nDiffers because: %s",
		e.Source, reframed.Diagnosis, reframed.NextMove, reframed.DiffersBecause)
	if reframed.Test != "" {
		text += "\nTest: " + reframed.Test
	}
	return prompt.One("reframing", text+prompt.List("Its probing", reframed.ProbeAnswers))
}

// remembered is how many of a session's earlier debates a new one is shown.
const remembered = 2

// Prepare points a run at the session's last debates, and at the moves that the user chose from them.
// Under version 1 a run sees only its own text.
func (Protocol) Prepare(s *projections.Session, started *events.RunStarted) error {
	debates := slices.DeleteFunc(slices.Clone(s.Runs), func(r *projections.Run) bool {
		return r.Result == nil || r.Result.Unstuck == nil || started.Rules == 1
	})
	settings := *started.Unstuck // The caller's settings are not changed.
	settings.Earlier = nil
	for _, r := range debates[max(0, len(debates)-remembered):] {
		sequences := []int{r.StartedAt}
		if len(r.Result.Unstuck.Options) > 0 {
			sequences = append(sequences, r.CompletedAt)
		}
		for _, e := range s.Events[r.CompletedAt:] {
			if chosen, ok := e.Data.(*events.MoveChosen); ok && chosen.Run == r.Started.Run {
				sequences = append(sequences, e.Sequence)
			}
		}
		for _, sequence := range sequences {
			settings.Earlier = append(settings.Earlier, events.Input{Event: sequence, Part: events.PartEarlier})
		}
	}
	started.Unstuck = &settings
	return nil
}

func (Protocol) AsRequested(started *events.RunStarted) {
	if started.Unstuck != nil {
		settings := *started.Unstuck
		settings.Earlier = nil
		started.Unstuck = &settings
	}
}

// showEarlier shows one event of an earlier debate. The move that the user chose counts as an attempt that failed,
// since they are stuck again.
func showEarlier(s *projections.Session, e events.Event) []prompt.Block {
	switch data := e.Data.(type) {
	case *events.RunStarted:
		if data.Unstuck != nil {
			return prompt.One("earlier_problem", data.Input+prompt.List("Tried then", data.Unstuck.FailedAttempts))
		}
	case *events.RunCompleted:
		if data.Unstuck != nil {
			var moves []string
			for _, move := range data.Unstuck.Options {
				moves = append(moves, string(move.Persona)+": "+move.NextMove)
			}
			return prompt.One("moves_proposed_earlier", strings.Join(moves, "\n"))
		}
	case *events.MoveChosen:
		for _, r := range s.Runs {
			if state, ok := r.Protocol.(*unstuck.State); ok && r.Started.Run == data.Run {
				move := state.Debate.Move(data.Persona)
				return prompt.One("failed_attempt", "(Chosen after an earlier debate.) "+move)
			}
		}
	}
	return nil
}

func (Protocol) Checks(r *projections.Run, step *run.Step) events.Checks {
	return DebateChecks(r.Protocol.(*unstuck.State).Debate, step)
}

// DebateChecks lets a synthesis name only the personas that gave a move.
func DebateChecks(debate *unstuck.Debate, step *run.Step) events.Checks {
	var checks events.Checks
	if step.Task == events.TaskSynthesise {
		for _, move := range debate.Moves() {
			checks.Personas = append(checks.Personas, move.Persona)
		}
	}
	return checks
}

// Thoughts gives a synthesis one thought for each disagreement, and one of its own.
func (p Protocol) Thoughts(r *projections.Run, data events.Payload, newID func() string) []string {
	if synthesis, ok := data.(*events.DebateSynthesised); ok {
		return protocol.NewIDs(len(synthesis.Disagreements)+1, newID)
	}
	return p.Defaults.Thoughts(r, data, newID)
}

func (Protocol) RemoveWording(data events.Payload) {
	completed, ok := data.(*events.RunCompleted)
	if ok && completed.Unstuck != nil && completed.Unstuck.Routed != nil {
		completed.Unstuck.Routed.Reason = ""
	}
}
