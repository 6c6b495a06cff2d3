// Package persona defines the five roles that reframe a stuck problem. All that
// sets them apart is in personas.json.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package persona

import (
	"embed"
	"encoding/json"
	"slices"
	"sync"

	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
)

//go:embed *.tmpl
var prompts embed.FS

//go:embed personas.json
var definitions []byte

var all = sync.OnceValue(func() (personas []protocol.Persona) {
	if err := json.Unmarshal(definitions, &personas); err != nil {
		panic(err) // the file is embedded, so this is a bug
	}
	return personas
})

// All returns the personas' definitions.
func All() []protocol.Persona { return slices.Clone(all()) }

// Tasks has the one task that every persona has: to reframe the problem.
var Tasks = protocol.Tasks{
	events.TaskReframe: protocol.Define(prompts, "reframe.tmpl", acceptReframing).WithLookups(),
}

func acceptReframing(r events.Reframing, _ events.Checks) (events.Reply, error) {
	return &events.ProblemReframed{Reframing: r}, nil
}
