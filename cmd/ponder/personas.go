package main

import (
	"os"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/provider"
	"github.com/ponder/ponder/projections/text"
)

// withPersonaModels gives personas their own models: those that --persona-model names, or else those that were kept.
func (a *app) withPersonaModels(models worker.Models, kept events.Models) (worker.Models, error) {
	names := make([]string, len(events.Personas()))
	for i, persona := range events.Personas() {
		if name := kept.Of(events.Role(persona)); name != kept.Standard {
			names[i] = name
		}
	}
	for _, pair := range a.personaModels {
		persona, name, _ := strings.Cut(pair, "=")
		i := slices.Index(events.Personas(), events.Persona(strings.ToLower(strings.TrimSpace(persona))))
		if i < 0 || strings.TrimSpace(name) == "" {
			return models, actors.Refuse(actors.ErrInvalid,
				"--persona-model takes PERSONA=PROVIDER/NAME, not %.60q; the personas are %s",
				pair, text.Join(events.Personas()))
		}
		if kept.Deep == "" || a.given("persona-model") { // A variable alone does not change a run's models.
			names[i] = name
		}
	}
	for i, name := range names {
		if name == "" || models.Deep == nil && !a.given("persona-model") {
			continue
		}
		own, err := provider.Resolve(name, name, os.Getenv)
		if err != nil {
			return models, err
		}
		if models.Deep == nil || own.Standard == nil {
			return models, actors.Refuse(actors.ErrInvalid,
				"the host plays every role or none: leave out --persona-model")
		}
		models.Personas[i] = own.Standard
	}
	return models, nil
}
