package events

// A Persona is a role that reframes a problem.
type Persona Role

// Personas lists the five, in the order in which they are shown.
func Personas() []Persona {
	return []Persona{Persona(Hacker), Persona(Researcher), Persona(Simplifier), Persona(Architect), Persona(Contrarian)}
}

// Values lists the personas' names.
func (Persona) Values() []string { return names(Personas()...) }

// UnstuckSettings are the rest of a stuck problem, and how to go at it.
type UnstuckSettings struct {
	CurrentApproach string   `json:"current_approach,omitempty"`
	FailedAttempts  []string `json:"failed_attempts,omitempty"`
	Solo            bool     `json:"solo,omitempty"`
	Persona         string   `json:"persona,omitempty" jsonschema_description:"As the user typed it, in lower case. If it names none, one is routed to."`
	IfStuck         bool     `json:"if_stuck,omitempty"`
	Earlier         []Input  `json:"earlier,omitempty" jsonschema_description:"What every step is shown of the session's earlier debates."`
}

// A Judgement is the questioner's reply to the task judge_stuck.
type Judgement struct {
	Reason string `json:"reason" jsonschema:"minLength=1,maxLength=600"`
	Stuck  bool   `json:"stuck"`
}

// A Pick is a persona and why it was picked: the reply to the task route, and one of a synthesis's recommendations.
type Pick struct {
	Reason  string  `json:"reason" jsonschema:"minLength=1,maxLength=600"`
	Persona Persona `json:"persona"`
}

// A Reframing is a persona's reply to the task reframe.
type Reframing struct {
	ProbeAnswers   []string `json:"probe_answers" jsonschema:"minItems=3,maxItems=3,minLength=1,maxLength=500"`
	Diagnosis      string   `json:"diagnosis" jsonschema:"minLength=1,maxLength=500"`
	NextMove       string   `json:"next_move" jsonschema:"minLength=1,maxLength=500"`
	DiffersBecause string   `json:"differs_because" jsonschema:"minLength=1,maxLength=500"`
	Test           string   `json:"test,omitempty" jsonschema:"maxLength=300" jsonschema_description:"The result that would confirm the move, or rule it out."`
}

// A Disagreement is a point on which personas cannot all be right.
type Disagreement struct {
	Personas []Persona `json:"personas" jsonschema:"maxItems=5"`
	Point    string    `json:"point" jsonschema:"minLength=1,maxLength=600"`
}

// An Agreement is a diagnosis that several personas share.
type Agreement struct {
	Personas  []Persona `json:"personas" jsonschema:"maxItems=5"`
	Diagnosis string    `json:"diagnosis" jsonschema:"minLength=1,maxLength=500"`
	Differ    string    `json:"moves_differ,omitempty" jsonschema:"maxLength=500"`
}

// A Synthesis is the thinker's reply to the task synthesise.
type Synthesis struct {
	Agreements    []Agreement    `json:"agreements,omitempty" jsonschema:"maxItems=2"`
	Disagreements []Disagreement `json:"disagreements" jsonschema:"maxItems=6"`
	Recommended   []Pick         `json:"recommended" jsonschema:"minItems=1,maxItems=2"`
}

// AttemptsJudged says whether the failed attempts are one failure, repeated.
type AttemptsJudged struct {
	Receipt
	Judgement
}

// PersonaRouted picks the persona of a solo run.
type PersonaRouted struct {
	Receipt
	Pick
}

// ProblemReframed is one persona's way out. The event's source is the persona.
type ProblemReframed struct {
	Receipt
	Reframing
	Looked
	NewThoughts
}

// DebateSynthesised compares the reframings. Its thoughts are one for each disagreement, and then its own.
type DebateSynthesised struct {
	Receipt
	Synthesis
	NewThoughts
}

// MoveChosen is the user's verdict on a completed unstuck run.
type MoveChosen struct {
	Run     int     `json:"run"`
	Persona Persona `json:"persona"`
	Channel Channel `json:"channel"`
	NewThoughts
}

func (*AttemptsJudged) EventType() string    { return "ponder.attempts.judged.v1" }
func (*PersonaRouted) EventType() string     { return "ponder.persona.routed.v1" }
func (*ProblemReframed) EventType() string   { return "ponder.problem.reframed.v1" }
func (*DebateSynthesised) EventType() string { return "ponder.debate.synthesised.v1" }
func (*MoveChosen) EventType() string        { return "ponder.move.chosen.v1" }

// A Move is a persona's reframing, as an option for the user.
type Move struct {
	Persona Persona `json:"persona"`
	Reframing
}

// UnstuckResult lays out the options. It holds no verdict.
type UnstuckResult struct {
	Stuck         bool           `json:"stuck" jsonschema_description:"False only if the attempts were judged, and are not one failure."`
	Reason        string         `json:"reason,omitempty" jsonschema_description:"The judge's."`
	Routed        *Pick          `json:"routed,omitempty"`
	Options       []Move         `json:"options"`
	Dropped       []Pick         `json:"dropped"`
	Agreements    []Agreement    `json:"agreements,omitempty"`
	Disagreements []Disagreement `json:"disagreements"`
	Recommended   []Pick         `json:"recommended"`
}
