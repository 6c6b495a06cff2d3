package events

// A Role is the source of an event: a role that replies to steps, the
// orchestrator, or the user.
type Role string

// The sources of events. The last five are the personas.
const (
	User         Role = "user"
	Agent        Role = "agent" // a caller that edits the graph
	Orchestrator Role = "orchestrator"
	Thinker      Role = "thinker"
	Questioner   Role = "questioner"
	Hacker       Role = "hacker"
	Researcher   Role = "researcher"
	Simplifier   Role = "simplifier"
	Architect    Role = "architect"
	Contrarian   Role = "contrarian"
)

// Roles lists the roles that reply to steps.
func Roles() []Role {
	return []Role{Thinker, Questioner, Hacker, Researcher, Simplifier, Architect, Contrarian}
}

// A Tier says which of a run's two models a role uses.
type Tier string

// The tiers.
const (
	TierDeep     Tier = "deep"
	TierStandard Tier = "standard"
)

// Tier is TierDeep for the thinker alone, so that no fan-out multiplies the dear model.
func (r Role) Tier() Tier {
	if r == Thinker {
		return TierDeep
	}
	return TierStandard
}

// Host is the name of the model when the caller plays the roles itself.
const Host = "host"

// Models names the model of each tier, as PROVIDER/NAME or [Host].
type Models struct {
	Deep     string        `json:"deep"`
	Standard string        `json:"standard"`
	Personas PersonaModels `json:"personas,omitzero"`
}

// PersonaModels names the personas that have a model of their own, in place of the standard one.
type PersonaModels struct {
	Hacker     string `json:"hacker,omitempty"`
	Researcher string `json:"researcher,omitempty"`
	Simplifier string `json:"simplifier,omitempty"`
	Architect  string `json:"architect,omitempty"`
	Contrarian string `json:"contrarian,omitempty"`
}

// Of returns the model that plays a role.
func (m Models) Of(role Role) string {
	own := map[Role]string{
		Hacker:     m.Personas.Hacker,
		Researcher: m.Personas.Researcher,
		Simplifier: m.Personas.Simplifier,
		Architect:  m.Personas.Architect,
		Contrarian: m.Personas.Contrarian,
	}
	if own[role] != "" {
		return own[role]
	}
	if role.Tier() == TierDeep {
		return m.Deep
	}
	return m.Standard
}
