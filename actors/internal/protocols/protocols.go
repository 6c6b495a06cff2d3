// Package protocols describes each protocol to the actors, once. The rules, the prompts and the workers all read
// these descriptions, and name no protocol themselves.
package protocols

import (
	"maps"
	"slices"

	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/task"
	"github.com/ponder/ponder/actors/persona"
	"github.com/ponder/ponder/actors/questioner"
	"github.com/ponder/ponder/actors/thinker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// registered is where a protocol joins the actors.
var registered = map[events.Protocol]Protocol{
	events.Think:    thinkProtocol{},
	events.Socratic: socraticProtocol{},
	events.Unstuck:  unstuckProtocol{},
	events.Verify:   verifyProtocol{},
	events.Guard:    guardProtocol{},
}

// Of returns a protocol, or nil if there is none of that name.
func Of(name events.Protocol) Protocol { return registered[name] }

// A Protocol is everything that the actors need to know about one kind of run. Its methods are pure. Each one is given
// only runs of its own kind. Embed [Defaults] to write only the first five.
type Protocol interface {
	// Version is the newest version of the rules, which new runs take. Every version from 1 up to it stays in use:
	// where they differ, the rules read the version from the run's first event.
	Version() int
	// HasSettings reports whether a run's first event has this protocol's settings.
	HasSettings(*events.RunStarted) bool
	// Request shows what the user asked, as every step of the run sees it.
	Request(*events.RunStarted) []prompt.Block
	// Next returns the event that is due in a run which has no open step and no open question.
	Next(*projections.Run) events.Payload
	// Tasks returns the tasks that the protocol adds to those of the thinker, the questioner and the personas.
	Tasks() map[events.Task]task.Definition

	// Prepare fills in the parts of a new run's first event that depend on the session so far, or refuses the run.
	Prepare(*projections.Session, *events.RunStarted) error
	// AsRequested takes out of a first event what Prepare put in, and so leaves what the user asked for.
	AsRequested(*events.RunStarted)
	// Show shows part of an earlier event to a step. It returns nothing for a part that the event does not have.
	Show(*projections.Session, events.Input) []prompt.Block
	// Checks returns what a step's reply is checked against, besides its schema.
	Checks(*projections.Run, *run.Step) events.Checks
	// LookupsUsed is how many of a step's look-ups the steps before it have used up.
	LookupsUsed(*projections.Run, *run.Step) int
	// Annotate adds to a checked reply what code works out about it, such as a mean score.
	Annotate(*projections.Run, events.Reply)
	// Thoughts returns the ids of the thoughts that an event adds to the graph. Each call of newID makes a new one.
	Thoughts(r *projections.Run, data events.Payload, newID func() string) []string
	// RemoveWording blanks the sentences of Ponder's own in an event. An audit does not compare them, so that a
	// release may improve them.
	RemoveWording(events.Payload)
}

// Defaults is the optional part of a [Protocol], for a protocol that needs nothing special there.
type Defaults struct{}

func (Defaults) Prepare(*projections.Session, *events.RunStarted) error { return nil }
func (Defaults) AsRequested(*events.RunStarted)                         {}
func (Defaults) Show(*projections.Session, events.Input) []prompt.Block { return nil }
func (Defaults) Checks(*projections.Run, *run.Step) events.Checks       { return events.Checks{} }
func (Defaults) LookupsUsed(*projections.Run, *run.Step) int            { return 0 }
func (Defaults) Annotate(*projections.Run, events.Reply)                {}
func (Defaults) RemoveWording(events.Payload)                           {}

// Thoughts gives an event one thought. A question that was skipped adds none.
func (Defaults) Thoughts(_ *projections.Run, data events.Payload, newID func() string) []string {
	if answer, ok := data.(*events.QuestionAnswered); ok && answer.Option == events.OptionSkip {
		return nil
	}
	return newIDs(1, newID)
}

func newIDs(count int, newID func() string) []string {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = newID()
	}
	return ids
}

var tasks = func() map[events.Task]task.Definition {
	all := thinker.Tasks()
	maps.Copy(all, questioner.Tasks())
	maps.Copy(all, persona.Tasks())
	for _, protocol := range registered {
		maps.Copy(all, protocol.Tasks())
	}
	return all
}()

// TaskNames returns the names of all tasks, in order. Only tests use it.
func TaskNames() []events.Task { return slices.Sorted(maps.Keys(tasks)) }

// Task returns the definition of a task, and whether this version of Ponder has one.
func Task(name events.Task) (task.Definition, bool) {
	definition, known := tasks[name]
	return definition, known
}

// Instruction returns what the role of a run's next step is told to do.
func Instruction(step events.Step, r *projections.Run) string {
	return tasks[step.Task].Instruction(task.Brief{
		Role:     step.Role,
		Run:      r.Started,
		Personas: persona.All(),
		Again:    len(r.StepsOf(step.Task)) > 0,
	})
}

// Material shows one input of a run's step. It draws on this session alone.
func Material(s *projections.Session, r *projections.Run, input events.Input) []prompt.Block {
	protocol := Of(r.Started.Protocol)
	started, isStart := s.Event(input.Event).Data.(*events.RunStarted)
	switch {
	case isStart && input.Part == events.PartInput:
		return protocol.Request(started)
	case isStart && input.Part == events.PartContext:
		var blocks []prompt.Block
		for _, document := range started.Context {
			blocks = append(blocks, prompt.Block{Tag: "context", Text: "(" + document.Name + ")\n" + document.Text})
		}
		return blocks
	}
	return protocol.Show(s, input)
}
