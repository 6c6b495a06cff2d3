package events

// A Phase is one of think's six.
type Phase string

// The phases.
const (
	PhaseAttend   Phase = "attend"
	PhaseClarify  Phase = "clarify"
	PhaseDefine   Phase = "define"
	PhaseScope    Phase = "scope"
	PhaseValidate Phase = "validate"
	PhaseVerify   Phase = "verify"
)

// Phases lists the phases in order. A phase's index is its number.
func Phases() []Phase {
	return []Phase{PhaseAttend, PhaseClarify, PhaseDefine, PhaseScope, PhaseValidate, PhaseVerify}
}

// Values lists the phases' names.
func (Phase) Values() []string { return names(Phases()...) }

// A SignalID names a kind of thing that a request may lack, such as S1b. Its digit is its phase.
type SignalID string

// The signals that always ask for permission.
const (
	Irreversible     SignalID = "S0a"
	SecurityBoundary SignalID = "S0c"
	PromptInjection  SignalID = "S0d"
)

// Values lists the signals, in asking order.
func (SignalID) Values() []string {
	return []string{
		"S0a", "S0c", "S0d", "S0b", "S0e", "S0f", "S1c", "S1d", "S1a", "S1b", "S2a", "S2c", "S2d", "S2b",
		"S3a", "S3b", "S3c", "S4a", "S4b", "S4c", "S4d", "S4e", "S5a", "S5b",
	}
}

// Phase returns the phase that a signal belongs to, or "" if the id is malformed.
func (id SignalID) Phase() Phase {
	if len(id) != 3 || id[1] < '0' || id[1] > '5' {
		return ""
	}
	return Phases()[id[1]-'0']
}

// Stakes say how much a wrong guess would cost.
type Stakes string

// The stakes.
const (
	StakesLow    Stakes = "low"
	StakesMedium Stakes = "medium"
	StakesHigh   Stakes = "high"
)

// Values lists the stakes, lowest first.
func (Stakes) Values() []string { return names(StakesLow, StakesMedium, StakesHigh) }

// A Signal is one thing that a request lacks. Its identity is its id with its evidence.
type Signal struct {
	ID         SignalID `json:"id"`
	Evidence   string   `json:"evidence" jsonschema:"minLength=1,maxLength=200" jsonschema_description:"An exact quotation from the material."`
	Confidence Score    `json:"confidence"`
	Stakes     Stakes   `json:"stakes"`
	Question   string   `json:"question" jsonschema:"minLength=1,maxLength=300"`
	Options    []Choice `json:"options" jsonschema:"minItems=2,maxItems=3" jsonschema_description:"The recommended one first."`
	// Waits says that the question depends on the answer to another signal, so it is asked after a further scan.
	Waits bool `json:"waits,omitempty"`
}

// A Choice is an answer that a model proposes.
type Choice struct {
	Label       string `json:"label" jsonschema:"minLength=1,maxLength=150"`
	Consequence string `json:"consequence" jsonschema:"maxLength=200"`
	// Risky says that choosing it would bring a new risk, so the request is scanned again.
	Risky bool `json:"risky,omitempty"`
}

// A Reading is how a scan understood words that could mean two things, where an example allows only one.
type Reading struct {
	Evidence string `json:"evidence" jsonschema:"minLength=1,maxLength=200"`
	Means    string `json:"means" jsonschema:"minLength=1,maxLength=300"`
}

// A Scan is the questioner's reply to the task scan.
type Scan struct {
	ExecutionIntent bool     `json:"execution_intent"`
	Signals         []Signal `json:"signals" jsonschema:"maxItems=24"`
	// Readings are assumed, and not asked about.
	Readings []Reading `json:"readings,omitempty" jsonschema:"maxItems=8"`
	// ReliedOn holds the refs of the recorded clauses that made a signal needless.
	ReliedOn []string `json:"relied_on,omitempty"`
	// ProtectedPaths are those that the user has said must not change. Title names what is to be done.
	ProtectedPaths []string `json:"protected_paths,omitempty" jsonschema:"maxItems=20"`
	Title          string   `json:"title,omitempty" jsonschema:"maxLength=72"`
	// Check is a command that the request itself wants to pass.
	Check string `json:"check,omitempty" jsonschema:"maxLength=300"`
}

// RequestScanned is what a request lacks, given the answers so far. It has a
// thought for each signal of [RequestScanned.All]; one seen before keeps its thought.
type RequestScanned struct {
	Receipt
	Scan
	Literal []Signal `json:"literal,omitempty" jsonschema_description:"Gates that code raised: for a destructive command, or because the identical request left them unapproved."`
	Looked
	NewThoughts
}

// All returns the model's signals and then the literal ones.
func (r *RequestScanned) All() []Signal {
	return append(r.Signals[:len(r.Signals):len(r.Signals)], r.Literal...)
}

func (*RequestScanned) EventType() string { return "ponder.request.scanned.v1" }
