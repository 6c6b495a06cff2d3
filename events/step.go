package events

// A Task is what a step asks of its role.
type Task string

// The tasks.
const (
	TaskAnalyse    Task = "analyse"
	TaskScore      Task = "score"
	TaskRefine     Task = "refine"
	TaskScan       Task = "scan"
	TaskConclude   Task = "conclude"
	TaskJudgeStuck Task = "judge_stuck"
	TaskRoute      Task = "route"
	TaskReframe    Task = "reframe"
	TaskSynthesise Task = "synthesise"
	TaskVerify     Task = "verify"
	TaskJoin       Task = "join"
	TaskDraw       Task = "draw"
	TaskCheck      Task = "check"
)

// A Step is one request to one role.
type Step struct {
	ID          string  `json:"id"`
	Role        Role    `json:"role"`
	Task        Task    `json:"task"`
	Instruction string  `json:"instruction"`
	Inputs      []Input `json:"inputs"`
}

// An Input points at part of an earlier event. A step's prompt is its
// instruction followed by its inputs, so the log holds each text once.
type Input struct {
	Event int  `json:"event" jsonschema_description:"The event's sequence."`
	Part  Part `json:"part"`
	Index int  `json:"index,omitempty" jsonschema_description:"Which of several, from 0."`
}

// A Part names what a role is shown of an event.
type Part string

// The parts. None of them shows a score. When the user picks a move for a stalled loop, that question.answered has
// the parts follow_up and asked too.
const (
	PartInput     Part = "input"     // of run.started: the question, request or problem
	PartContext   Part = "context"   // of run.started: the user's documents
	PartAnswer    Part = "answer"    // of answer.drafted or answer.refined: all of it
	PartSummary   Part = "summary"   // of the same: its summary alone
	PartAsked     Part = "asked"     // of answer.scored: the follow-up alone
	PartFollowUp  Part = "follow_up" // of answer.scored: the critique and the follow-up
	PartReframing Part = "reframing" // of problem.reframed
	PartResult    Part = "result"    // of run.started: what came of the request
	PartSignals   Part = "signals"   // of request.scanned
	PartExcerpts  Part = "excerpts"  // of request.scanned
	PartDecision  Part = "decision"  // of question.answered, with its question
	PartPhase     Part = "phase"     // of phase.activated
	PartDecided   Part = "decided"   // of run.completed: a think run's decisions and contract
	PartRecords   Part = "records"   // of run.started: clauses of the workspace's decision records
	PartClauses   Part = "clauses"   // of run.started: the contract to verify
	PartCheck     Part = "check"     // of answer.scored: the check that it names; of answer.checked: its output
	PartEarlier   Part = "earlier"   // of an earlier unstuck run's run.started, run.completed or move.chosen
	PartChange    Part = "change"    // of run.started: one part of the change to verify
	PartReview    Part = "review"    // of change.checked: what one part shows of the clauses that are still open
)

// StepsRequested opens one step, or several at once.
type StepsRequested struct {
	Steps []Step `json:"steps"`
}

// A Receipt says which step an event closes, and what that cost.
type Receipt struct {
	Step    string `json:"step"`
	Attempt int    `json:"attempt"`
	Usage
}

// Closes gives access to the receipt of any payload that embeds one.
func (r *Receipt) Closes() *Receipt { return r }

// A Reply is a payload that closes a step: a role's reply, or [StepFailed].
type Reply interface {
	Payload
	Closes() *Receipt
}

// Usage is the cost of one attempt at a step, repairs included.
type Usage struct {
	Model        string `json:"model"`
	Calls        int    `json:"calls,omitempty"`
	InputTokens  int    `json:"input_tokens,omitempty"`
	OutputTokens int    `json:"output_tokens,omitempty"`
	DurationMS   int    `json:"duration_ms,omitempty"`
	// Ponder cannot count the host's tokens, so it counts characters there.
	CharactersOut int `json:"characters_out,omitempty" jsonschema_description:"Characters that Ponder handed out to the host."`
	CharactersIn  int `json:"characters_in,omitempty" jsonschema_description:"Characters of the host's reply."`
}

// Tokens is the sum of input and output tokens.
func (u Usage) Tokens() int { return u.InputTokens + u.OutputTokens }

// StepFailed closes a step that got no usable reply.
type StepFailed struct {
	Receipt
	Failure
}

func (*StepsRequested) EventType() string { return "ponder.steps.requested.v1" }
func (*StepFailed) EventType() string     { return "ponder.step.failed.v1" }

// A FailureKind sorts failures by what would cure them.
type FailureKind string

// The kinds of failure.
const (
	FailureProvider     FailureKind = "provider"      // the model could not be reached, or answered with an error
	FailureTimeout      FailureKind = "timeout"       // the step outlasted its timeout
	FailureTruncated    FailureKind = "truncated"     // the reply was cut off
	FailureRefused      FailureKind = "refused"       // the model or the host declined
	FailureInvalidReply FailureKind = "invalid_reply" // the reply failed its checks, repairs too
	FailureBudget       FailureKind = "budget"        // the run's tokens are spent
	FailureAbandoned    FailureKind = "abandoned"     // workers kept dying with the step in hand
)

// A Failure is why a step or a run stopped.
type Failure struct {
	Kind   FailureKind `json:"kind"`
	Reason string      `json:"reason"`
}

func (f *Failure) Error() string { return f.Reason }
