// Package persona defines the five roles that reframe a stuck problem. All that
// sets them apart is in personas.json.
package persona

import (
	"embed"
	"encoding/json"
	"slices"
	"sync"

	"github.com/ponder/ponder/actors/internal/task"
	"github.com/ponder/ponder/events"
)

//go:embed *.tmpl
var prompts embed.FS

//go:embed personas.json
var definitions []byte

var all = sync.OnceValue(func() (personas []task.Persona) {
	if err := json.Unmarshal(definitions, &personas); err != nil {
		panic(err) // the file is embedded, so this is a bug
	}
	return personas
})

// All returns the personas' definitions.
func All() []task.Persona { return slices.Clone(all()) }

// Tasks returns the one task that every persona has.
//
// Deprecated: It is for Ponder's own packages. Use package ponder to run a protocol.
func Tasks() map[events.Task]task.Definition {
	return map[events.Task]task.Definition{
		events.TaskReframe: task.Define(prompts, "reframe.tmpl", acceptReframing).WithLookups(),
	}
}

func acceptReframing(r events.Reframing, _ events.Checks) (events.Reply, error) {
	return &events.ProblemReframed{Reframing: r}, nil
}
