package events

// A Protocol is a kind of run.
type Protocol string

// The protocols.
const (
	Think    Protocol = "think"
	Socratic Protocol = "socratic"
	Unstuck  Protocol = "unstuck"
	Verify   Protocol = "verify"
	// Guard is the Gate that a hook raises for a shell command. Nothing else starts one.
	Guard Protocol = "guard"
	Amend Protocol = "amend"
	// Adopt makes a contract of some prose. A verification starts one, and so does a plan that the user approves.
	Adopt Protocol = "adopt"
)

// Values lists the protocols.
func (Protocol) Values() []string {
	return names(Think, Socratic, Unstuck, Verify, Guard, Amend, Adopt)
}

// A Language is that of a run's reports and narration.
type Language string

// The languages.
const (
	English Language = "en"
	Korean  Language = "ko"
)

// A Document is text that the user gave beside the request.
type Document struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// An Assignment says who does a run's steps, and within what limits.
type Assignment struct {
	Models             Models `json:"models"`
	Pool               string `json:"pool,omitempty" jsonschema_description:"The processes that may do the steps. Absent when the model is the host."`
	Workspace          string `json:"workspace,omitempty" jsonschema_description:"The folder that the pool looks things up in."`
	MaxTokens          int    `json:"max_tokens,omitempty" jsonschema_description:"The whole run's budget. Absent when there is none."`
	StepTimeoutSeconds int    `json:"step_timeout_seconds" jsonschema_description:"0 is no limit."`
}

// RunStarted opens a run. It holds every threshold and budget that the run
// will use, so a later change of defaults cannot change what the log means.
type RunStarted struct {
	Run        int         `json:"run" jsonschema_description:"The run's number in its session, from 1."`
	Protocol   Protocol    `json:"protocol"`
	Rules      int         `json:"rules" jsonschema_description:"The version of the rules that decide this run."`
	Language   Language    `json:"language"`
	RequestID  string      `json:"request_id,omitempty" jsonschema_description:"The caller's, to make a retry harmless."`
	Input      string      `json:"input" jsonschema_description:"The question, request or problem."`
	Context    []Document  `json:"context,omitempty"`
	Lookups    int         `json:"lookups,omitempty" jsonschema_description:"How often a persona, or a whole think run, may look into the workspace."`
	Repository *Repository `json:"repository,omitempty"`
	Assignment
	Think    *ThinkSettings    `json:"think,omitempty"`
	Socratic *SocraticSettings `json:"socratic,omitempty"`
	Unstuck  *UnstuckSettings  `json:"unstuck,omitempty"`
	Verify   *VerifySettings   `json:"verify,omitempty"`
	Guard    *GuardSettings    `json:"guard,omitempty"`
	Amend    *AmendSettings    `json:"amend,omitempty"`
	Adopt    *AdoptSettings    `json:"adopt,omitempty"`
	NewThoughts
}

// StrictGates reports whether only a person whom Ponder asks itself may approve the run's Gates.
func (r *RunStarted) StrictGates() bool {
	return r.Guard != nil || r.Think != nil && r.Think.StrictGates
}

// RunResumed hands a run to another pool or model, and reopens its failed steps.
type RunResumed struct {
	Assignment
	Reopened []string `json:"reopened,omitempty" jsonschema_description:"Steps that get a new attempt."`
}

// RunCompleted ends a run with its result, under the protocol's name.
type RunCompleted struct {
	Protocol Protocol        `json:"protocol"`
	Think    *ThinkResult    `json:"think,omitempty"`
	Socratic *SocraticResult `json:"socratic,omitempty"`
	Unstuck  *UnstuckResult  `json:"unstuck,omitempty"`
	Verify   *VerifyResult   `json:"verify,omitempty"`
	Guard    *GuardResult    `json:"guard,omitempty"`
	Amend    *AmendResult    `json:"amend,omitempty"`
	Adopt    *AdoptResult    `json:"adopt,omitempty"`
}

// RunFailed stops a run that cannot go on until it is resumed.
type RunFailed struct {
	Failure
}

// RunCancelled ends a run for good.
type RunCancelled struct{}

func (*RunStarted) EventType() string   { return "ponder.run.started.v1" }
func (*RunResumed) EventType() string   { return "ponder.run.resumed.v1" }
func (*RunCompleted) EventType() string { return "ponder.run.completed.v1" }
func (*RunFailed) EventType() string    { return "ponder.run.failed.v1" }
func (*RunCancelled) EventType() string { return "ponder.run.cancelled.v1" }
