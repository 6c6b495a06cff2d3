// Package cast gathers the tasks of every role, and reads their replies.
package cast

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/ponder/ponder/actors/internal/task"
	"github.com/ponder/ponder/actors/persona"
	"github.com/ponder/ponder/actors/questioner"
	"github.com/ponder/ponder/actors/thinker"
	"github.com/ponder/ponder/events"
)

var tasks = func() map[events.Task]task.Definition {
	all := thinker.Tasks()
	maps.Copy(all, questioner.Tasks())
	maps.Copy(all, persona.Tasks())
	return all
}()

// Instruction returns what a step's role is told to do.
func Instruction(step events.Step, run *events.RunStarted) string {
	return tasks[step.Task].Instruction(task.Brief{Role: step.Role, Run: run, Personas: persona.All()})
}

// Schema returns the JSON Schema of a task's reply.
func Schema(t events.Task) json.RawMessage {
	if definition, known := tasks[t]; known {
		return definition.Schema()
	}
	return json.RawMessage("{}")
}

// Read checks what a model wrote and returns it as an event, less its receipt.
// The error is worded to be sent back to that model.
func Read(t events.Task, text string, checks events.Checks, looked events.Looked) (events.Reply, error) {
	definition, known := tasks[t]
	if !known {
		return nil, fmt.Errorf("this version of Ponder does not know the task %q", t)
	}
	object, err := Extract(text)
	if err != nil {
		return nil, err
	}
	if looked, err = admit(looked); err != nil {
		return nil, err
	}
	checks.Quotable = slices.Clip(checks.Quotable)
	for _, excerpt := range looked.Excerpts {
		checks.Quotable = append(checks.Quotable, excerpt.Text)
	}
	reply, err := definition.Read(object, checks)
	if looker, ok := reply.(events.Looker); ok {
		*looker.Looking() = looked
	}
	return reply, err
}
