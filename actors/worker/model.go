package worker

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/ponder/ponder/events"
)

// A Model completes a conversation.
type Model interface {
	// Name is PROVIDER/NAME, as it is written on each reply.
	Name() string
	// Complete makes one call. If the error is an [*events.Failure] its kind is
	// kept, and the completion still tells what the call cost. No error may hold a key.
	Complete(context.Context, Request) (Completion, error)
}

// A Request is one call of a model.
type Request struct {
	Role events.Role
	Task events.Task
	// Turns alternate, the user's first and last: the prompt, then any earlier reply and what was said to it.
	Turns  []string
	Schema json.RawMessage
	// MaxTokens caps the output. It is 0 unless the run's budget calls for a cap.
	MaxTokens int
}

// A Completion is what a model wrote.
type Completion struct {
	Text                      string
	InputTokens, OutputTokens int
}

// Models are the two tiers.
type Models struct {
	Deep, Standard Model
	// Personas are in the order of [events.Personas]. One that is nil uses Standard.
	Personas [5]Model
}

// Names returns the models as the log records them. The zero Models is the host.
func (m Models) Names() events.Models {
	if m.Deep == nil {
		return events.Models{Deep: events.Host, Standard: events.Host}
	}
	names := events.Models{Deep: m.Deep.Name(), Standard: m.Standard.Name()}
	p := &names.Personas
	for i, name := range []*string{&p.Hacker, &p.Researcher, &p.Simplifier, &p.Architect, &p.Contrarian} {
		if m.Personas[i] != nil {
			*name = m.Personas[i].Name()
		}
	}
	return names
}

// own returns a persona's own model, or nil.
func (m Models) own(role events.Role) Model {
	if i := slices.Index(events.Personas(), events.Persona(role)); i >= 0 {
		return m.Personas[i]
	}
	return nil
}

func (m Models) of(role events.Role) Model {
	if own := m.own(role); own != nil {
		return own
	}
	if role.Tier() == events.TierDeep {
		return m.Deep
	}
	return m.Standard
}

// flag is the one that would change a role's model.
func (m Models) flag(role events.Role) string {
	if m.own(role) != nil {
		return "--persona-model"
	}
	if m.of(role).Name() == m.Deep.Name() {
		return "--model"
	}
	return "--standard-model"
}
