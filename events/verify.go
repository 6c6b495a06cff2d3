package events

// VerifySettings are a contract, and the change that is checked against it.
type VerifySettings struct {
	Clauses   []Clause `json:"clauses"`
	Run       int      `json:"run,omitempty" jsonschema_description:"The think run of this session that made the contract."`
	Record    string   `json:"record,omitempty" jsonschema_description:"The decision record that the clauses were read from."`
	NamedBase bool     `json:"named_base,omitempty" jsonschema_description:"The user chose the base."`
	Change
}

// A Change is what has been done to a project.
type Change struct {
	Base    string    `json:"base,omitempty" jsonschema_description:"The commit that it is compared with. Absent if the user gave the text."`
	Paths   []string  `json:"paths,omitempty" jsonschema_description:"Every path that changed, also those that are left out."`
	Parts   []string  `json:"parts" jsonschema_description:"Its text. Each part is checked in a step of its own."`
	LeftOut []LeftOut `json:"left_out,omitempty"`
	// ReplacedBytes counts the bytes that were not UTF-8. Parts has U+FFFD in place of each.
	ReplacedBytes int `json:"replaced_bytes,omitempty"`
}

// LeftOut is a changed file whose text no model is shown.
type LeftOut struct {
	Path   string `json:"path"`
	Reason string `json:"reason" jsonschema:"enum=lock,enum=generated,enum=binary,enum=secret,enum=record"`
}

// A Verdict says whether a change meets a clause.
type Verdict string

// The verdicts.
const (
	VerdictMet     Verdict = "met"
	VerdictBroken  Verdict = "broken"
	VerdictUnknown Verdict = "unknown"
)

// Values lists the verdicts.
func (Verdict) Values() []string { return names(VerdictMet, VerdictBroken, VerdictUnknown) }

// A ClauseCheck is the verdict on one clause. The evidence comes first so that a model looks before it judges.
type ClauseCheck struct {
	ID       string  `json:"id"`
	Evidence string  `json:"evidence,omitempty" jsonschema:"maxLength=300"`
	Reason   string  `json:"reason,omitempty" jsonschema:"maxLength=400"`
	Verdict  Verdict `json:"verdict"`
}

// A Review is the questioner's reply to the task verify.
type Review struct {
	Clauses  []ClauseCheck `json:"clauses"`
	Findings []string      `json:"findings,omitempty" jsonschema:"maxItems=12,maxLength=400"`
}

// ChangeChecked is the review of one part of a change.
type ChangeChecked struct {
	Receipt
	Review
	Looked
	NewThoughts
}

func (*ChangeChecked) EventType() string { return "ponder.change.checked.v1" }

// VerifyResult says whether a change fits its contract.
type VerifyResult struct {
	Fits     bool            `json:"fits" jsonschema_description:"True only if every clause is met."`
	Clauses  []ClauseOutcome `json:"clauses"`
	Findings []string        `json:"findings" jsonschema_description:"What the change does that no clause asked for."`
	LeftOut  []LeftOut       `json:"left_out,omitempty"`
	Since    int             `json:"since,omitempty" jsonschema_description:"The run of the last verification of this request."`
}

// A ClauseOutcome is the verdict on a clause over the whole change.
type ClauseOutcome struct {
	ClauseCheck
	Text string  `json:"text"`
	Was  Verdict `json:"was,omitempty" jsonschema_description:"The verdict in the last verification."`
}
