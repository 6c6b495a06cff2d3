package events

// ThinkSettings are a think run's flags and budgets.
type ThinkSettings struct {
	Phases      []Phase          `json:"phases,omitempty" jsonschema_description:"If set, these run, signals or not, and no others."`
	DryRun      bool             `json:"dry_run,omitempty"`
	Quiet       bool             `json:"quiet,omitempty"`
	StrictGates bool             `json:"strict_gates,omitempty"`
	OneByOne    bool             `json:"one_by_one,omitempty" jsonschema_description:"Ask one question at a time, and scan again after each answer, as version 1 of the rules always does."`
	Result      *Document        `json:"result,omitempty" jsonschema_description:"What came of the request, for phase 5."`
	Verifies    int              `json:"verifies,omitempty" jsonschema_description:"The earlier run whose decisions the result is checked against."`
	NamedRun    bool             `json:"named_run,omitempty" jsonschema_description:"The user chose that run."`
	Records     []RecordedClause `json:"records,omitempty" jsonschema_description:"Clauses of the workspace's decision records that bear on the request."`
	Commands    []string         `json:"commands,omitempty" jsonschema_description:"The project's own commands, from which a check may be proposed."`
	ScanChecks  bool             `json:"scan_checks,omitempty" jsonschema_description:"The request speaks of something to run, so the scan may propose a check too."`
	Dirty       []FileState      `json:"dirty,omitempty" jsonschema_description:"The files that differed from the last commit when the run began."`

	MinConfidence  Score         `json:"min_confidence" jsonschema_description:"A signal counts from here."`
	MaxQuestions   int           `json:"max_questions"`
	PhaseQuestions map[Phase]int `json:"phase_questions" jsonschema_description:"The most rounds of questions in each phase. Before version 3 of the rules, the most questions."`
	GateQuestions  int           `json:"gate_questions" jsonschema_description:"Gates are outside the budget; if they keep coming past this many questions, the run halts."`
	ImmuneAfter    int           `json:"immune_after" jsonschema_description:"Skips in a row after which a signal is no longer asked."`
}

// A PhaseReason is why a phase was activated, skipped or completed.
type PhaseReason string

// Why a phase is activated.
const (
	ReasonSignalled PhaseReason = "signals"
	ReasonForced    PhaseReason = "forced"
	ReasonReopened  PhaseReason = "reopened"
	ReasonSharpened PhaseReason = "sharpened" // attend again, to confirm an action that answers have changed
)

// Why a phase is skipped.
const (
	ReasonNoSignal     PhaseReason = "no_signal" // also completes a forced phase
	ReasonNoIntent     PhaseReason = "no_execution_intent"
	ReasonOneDimension PhaseReason = "one_dimension"
	ReasonNoResult     PhaseReason = "no_result"
	ReasonImmune       PhaseReason = "immune"
	ReasonNotSelected  PhaseReason = "not_selected"
	ReasonNotReached   PhaseReason = "not_reached"
)

// Why a phase is completed.
const (
	ReasonResolved    PhaseReason = "resolved"
	ReasonSkipped     PhaseReason = "skipped"
	ReasonCycle       PhaseReason = "cycle"
	ReasonSufficiency PhaseReason = "sufficiency"
	ReasonBudget      PhaseReason = "budget"
	ReasonPermitted   PhaseReason = "permitted"
	ReasonHalted      PhaseReason = "halted"
)

// A PhaseChange is what the three phase events share.
type PhaseChange struct {
	Phase   Phase       `json:"phase"`
	Reason  PhaseReason `json:"reason"`
	Signals []SignalID  `json:"signals,omitempty"`
}

// PhaseActivated starts a phase. One that is reopened interrupts the phase under way.
type PhaseActivated struct{ PhaseChange }

// PhaseSkipped passes a phase over.
type PhaseSkipped struct{ PhaseChange }

// PhaseCompleted ends the phase under way.
type PhaseCompleted struct{ PhaseChange }

// ApprovalReused passes Gates that the user approved for the identical request, earlier in the session.
type ApprovalReused struct {
	About    []string `json:"about" jsonschema_description:"The Gates' thoughts."`
	Question string   `json:"question" jsonschema_description:"The question at which they were approved."`
	Channel  Channel  `json:"channel"`
}

// Undefined stands for a dimension of a goal that nobody has stated.
const Undefined = "undefined"

// A GoalContract says what done means.
type GoalContract struct {
	Outcome  string `json:"outcome" jsonschema:"maxLength=300"`
	Metric   string `json:"metric" jsonschema:"maxLength=300"`
	Boundary string `json:"boundary" jsonschema:"maxLength=300"`
	Priority string `json:"priority" jsonschema:"maxLength=300"`
}

// A Verification says whether a result fits what was decided.
type Verification struct {
	Findings []string `json:"findings" jsonschema:"maxItems=8,maxLength=300"`
	Fits     bool     `json:"fits"`
}

// A Term is what the thinker adds to one clause. Its id is that of a question, or a dimension of the goal.
type Term struct {
	ID    string `json:"id"`
	Span  Span   `json:"span,omitempty"`
	Check string `json:"check,omitempty" jsonschema:"maxLength=300"`
}

// A Conclusion is the thinker's reply to the task conclude.
type Conclusion struct {
	ClarifiedIntent string        `json:"clarified_intent,omitempty" jsonschema:"maxLength=500"`
	GoalContract    GoalContract  `json:"goal_contract"`
	ProtectedPaths  []string      `json:"protected_paths,omitempty" jsonschema:"maxItems=20"`
	Terms           []Term        `json:"terms,omitempty" jsonschema:"maxItems=20"`
	ScopedPlan      string        `json:"scoped_plan,omitempty" jsonschema:"maxLength=500"`
	ValidatedPlan   string        `json:"validated_plan,omitempty" jsonschema:"maxLength=500"`
	Verification    *Verification `json:"verification,omitempty"`
	Assumptions     []string      `json:"assumptions,omitempty" jsonschema:"maxItems=8,maxLength=300"`
	NextSteps       []string      `json:"next_steps" jsonschema:"maxItems=8,maxLength=300"`
}

// RequestConcluded is what the phases gave. Its thoughts are one for each assumption, and then its own.
type RequestConcluded struct {
	Receipt
	Conclusion
	NewThoughts
}

func (*PhaseActivated) EventType() string   { return "ponder.phase.activated.v1" }
func (*PhaseSkipped) EventType() string     { return "ponder.phase.skipped.v1" }
func (*PhaseCompleted) EventType() string   { return "ponder.phase.completed.v1" }
func (*ApprovalReused) EventType() string   { return "ponder.approval.reused.v1" }
func (*RequestConcluded) EventType() string { return "ponder.request.concluded.v1" }

// ThinkResult says whether to go ahead, and on what terms.
type ThinkResult struct {
	Proceed      bool             `json:"proceed" jsonschema_description:"False if any Gate was seen and not approved."`
	DryRun       bool             `json:"dry_run,omitempty"`
	Phases       []PhaseOutcome   `json:"phases"`
	Gates        []Finding        `json:"gates"`
	Advisories   []Finding        `json:"advisories"`
	Decisions    []Decision       `json:"decisions"`
	GoalContract *GoalContract    `json:"goal_contract,omitempty"`
	Clauses      []Clause         `json:"clauses,omitempty" jsonschema_description:"The contract. Absent under version 1 of the rules."`
	ReliedOn     []RecordedClause `json:"relied_on,omitempty" jsonschema_description:"Earlier decisions that made a question needless."`
	Deferred     []Finding        `json:"deferred"`
	NextSteps    []string         `json:"next_steps"`
	Verification *Verification    `json:"verification,omitempty"`
}

// A PhaseOutcome is what became of a phase; in a dry run, what would.
type PhaseOutcome struct {
	Name       Phase       `json:"name"`
	Active     bool        `json:"active"`
	Reason     PhaseReason `json:"reason"`
	Confidence Score       `json:"confidence" jsonschema_description:"The highest among its signals."`
	Gives      string      `json:"gives,omitempty"`
}

// A Finding is a signal in a result.
type Finding struct {
	Signal   SignalID `json:"signal"`
	Stakes   Stakes   `json:"stakes"`
	Evidence string   `json:"evidence"`
	Question string   `json:"question"`
	// ApprovedVia is set on a Gate that has been approved.
	ApprovedVia Channel `json:"approved_via,omitempty"`
}

// A Decision is the user's answer to a question, or something assumed for lack of one.
type Decision struct {
	By       string     `json:"by" jsonschema:"enum=user,enum=assumed"`
	Answer   string     `json:"answer"`
	Question string     `json:"question,omitempty"`
	Option   string     `json:"option,omitempty"`
	Phase    Phase      `json:"phase,omitempty"`
	Signals  []SignalID `json:"signals,omitempty"`
	Channel  Channel    `json:"channel,omitempty"`
	Relayed  bool       `json:"relayed,omitempty" jsonschema_description:"True if an agent may have given it."`
}

// Who a [Decision] is by.
const (
	ByUser       = "user"
	ByAssumption = "assumed"
)
