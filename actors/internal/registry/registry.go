// Package registry lists the protocols. The shared rules, the prompts and the workers find a protocol here, and name
// none themselves.
package registry

import (
	"maps"
	"slices"

	"github.com/ponder/ponder/actors/adopt"
	"github.com/ponder/ponder/actors/amend"
	"github.com/ponder/ponder/actors/guard"
	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/actors/persona"
	"github.com/ponder/ponder/actors/socratic"
	"github.com/ponder/ponder/actors/think"
	"github.com/ponder/ponder/actors/unstuck"
	"github.com/ponder/ponder/actors/verify"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
)

// registered is where a protocol joins the actors.
var registered = map[events.Protocol]protocol.Protocol{
	events.Think:    think.Protocol{},
	events.Socratic: socratic.Protocol{},
	events.Unstuck:  unstuck.Protocol{},
	events.Verify:   verify.Protocol{},
	events.Guard:    guard.Protocol{},
	events.Amend:    amend.Protocol{},
	events.Adopt:    adopt.Protocol{},
}

// Of returns a protocol, or nil if there is none of that name.
func Of(name events.Protocol) protocol.Protocol { return registered[name] }

var tasks = func() protocol.Tasks {
	all := protocol.Tasks{}
	for _, p := range registered {
		maps.Copy(all, p.Tasks())
	}
	return all
}()

// TaskNames returns the names of all tasks, in order. Only tests use it.
func TaskNames() []events.Task { return slices.Sorted(maps.Keys(tasks)) }

// Task returns the definition of a task, and whether this version of Ponder has one.
func Task(name events.Task) (protocol.Definition, bool) {
	definition, known := tasks[name]
	return definition, known
}

// Instruction returns what the role of a run's next step is told to do.
func Instruction(step events.Step, r *projections.Run) string {
	return tasks[step.Task].Instruction(protocol.Brief{
		Role:     step.Role,
		Run:      r.Started,
		Personas: persona.All(),
		Again:    len(r.StepsOf(step.Task)) > 0,
	})
}

// Material shows one input of a run's step. It draws on this session alone.
func Material(s *projections.Session, r *projections.Run, input events.Input) []prompt.Block {
	own := Of(r.Started.Protocol)
	started, isStart := s.Event(input.Event).Data.(*events.RunStarted)
	switch {
	case isStart && input.Part == events.PartInput:
		return own.Request(started)
	case isStart && input.Part == events.PartContext:
		var blocks []prompt.Block
		for _, document := range started.Context {
			blocks = append(blocks, prompt.Block{Tag: "context", Text: "(" + document.Name + ")\n" + document.Text})
		}
		return blocks
	}
	return own.Show(s, input)
}
