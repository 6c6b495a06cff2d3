package protocol

import (
	_ "embed"
	"encoding/json"
	"io/fs"
	"maps"
	"strings"
	"sync"
	"text/template"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/schema"
)

// Tasks are the things that roles can be asked to do, by their names.
type Tasks map[events.Task]Definition

// Join returns all the tasks of several roles.
func Join(roles ...Tasks) Tasks {
	all := Tasks{}
	for _, tasks := range roles {
		maps.Copy(all, tasks)
	}
	return all
}

// A Definition is a task's instruction, the schema of its reply, and how that reply becomes an event.
type Definition struct {
	Instruction func(Brief) string
	Schema      func() json.RawMessage
	Read        func(object []byte, checks events.Checks) (events.Reply, error)
	// MayLook says that the role may look into the workspace before it replies.
	MayLook bool
	// Tidy, if set, mends a harmless slip in a model's reply before a worker checks it. That saves a repair.
	Tidy func(object []byte, checks events.Checks) []byte
}

// WithTidy returns the definition with Tidy set.
func (d Definition) WithTidy(tidy func([]byte, events.Checks) []byte) Definition {
	d.Tidy = tidy
	return d
}

// WithLookups returns the definition with MayLook set.
func (d Definition) WithLookups() Definition {
	d.MayLook = true
	return d
}

// A Brief is what an instruction's template may use.
type Brief struct {
	Role     events.Role
	Run      *events.RunStarted
	Personas []Persona
	// Again says that the run has had a step of this task before.
	Again bool
}

// A Persona is the definition of one of the five.
type Persona struct {
	Name     events.Role `json:"name"`
	Mindset  string      `json:"mindset"`
	Affinity string      `json:"affinity"` // the way of being stuck that it suits
	Probes   []string    `json:"probes"`
}

// shared defines the templates that every instruction may use.
//
//go:embed shared.tmpl
var shared string

// Define makes a definition from a template file and a function that checks a reply of type R.
func Define[R any](files fs.FS, file string, accept func(R, events.Checks) (events.Reply, error)) Definition {
	parsed := sync.OnceValue(func() *template.Template {
		return template.Must(template.Must(template.New(file).Parse(shared)).ParseFS(files, file))
	})
	return Definition{
		Instruction: func(brief Brief) string {
			var b strings.Builder
			if err := parsed().Execute(&b, brief); err != nil {
				panic(err) // the templates are embedded, so this is a bug
			}
			return b.String()
		},
		Schema: func() json.RawMessage { return schema.Of(new(R)) },
		Read: func(object []byte, checks events.Checks) (events.Reply, error) {
			var reply R
			if err := schema.Decode(object, &reply); err != nil {
				return nil, err
			}
			return accept(reply, checks)
		},
	}
}
