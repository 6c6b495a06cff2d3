package events

import "encoding/json"

// MaxTextBytes bounds a request with its context, and any one reply.
const MaxTextBytes = 256 << 10

// WorkOffered is an open step on its way to a worker. It is complete in
// itself, so a worker need not read the log.
type WorkOffered struct {
	Step            string          `json:"step"`
	Attempt         int             `json:"attempt"`
	Role            Role            `json:"role"`
	Task            Task            `json:"task"`
	Prompt          string          `json:"prompt"`
	Schema          json.RawMessage `json:"schema" jsonschema_description:"The JSON Schema of the reply."`
	Checks          Checks          `json:"checks,omitzero"`
	Lookups         int             `json:"lookups,omitempty" jsonschema_description:"How often a worker that has a workspace may look into it."`
	TimeoutSeconds  int             `json:"timeout_seconds"`
	TokensLeft      int             `json:"tokens_left,omitempty" jsonschema_description:"This step's share of the run's budget. Absent when there is none."`
	OfferedPosition uint64          `json:"offered_position" jsonschema_description:"The step was open at this sequence of the log's stream."`
}

// Checks are what a reply is checked against, besides its schema.
type Checks struct {
	Quotable     []string  `json:"quotable,omitempty" jsonschema_description:"Evidence must be found in one of these, or in an excerpt."`
	Personas     []Persona `json:"personas,omitempty" jsonschema_description:"Those that a synthesis may name."`
	Verification bool      `json:"verification,omitempty" jsonschema_description:"A conclusion must have one."`
	Clauses      []string  `json:"clauses,omitempty" jsonschema_description:"The ids that a review must each give a verdict on."`
	Boundaries   []string  `json:"boundaries,omitempty" jsonschema_description:"Those of them that can be met with no evidence: boundaries, and clauses with a check."`
	TestEdits    []string  `json:"test_edits,omitempty" jsonschema_description:"The ids of the test edits that a review must account for."`
	Diffs        []string  `json:"diffs,omitempty" jsonschema_description:"A review's evidence must be whole lines of one of these, of a file in files, or of an excerpt."`
	Files        []Excerpt `json:"files,omitempty"`
	Records      []string  `json:"records,omitempty" jsonschema_description:"The files that hold the clauses. They are no evidence for them."`
}

// WorkDone is a worker's reply to a step, or its failure. The orchestrator
// checks it, and only then does it become an event of the log.
type WorkDone struct {
	Receipt
	Looked
	Reply   json.RawMessage `json:"reply,omitempty"`
	Failure *Failure        `json:"failure,omitempty"`
}

// ReplyText returns a reply that came inside JSON, as an object or as a string.
func ReplyText(raw json.RawMessage) string {
	text := string(raw)
	_ = json.Unmarshal(raw, &text) // if it is no string, it stays as it is
	return text
}

func (*WorkOffered) EventType() string { return "ponder.work.offered.v1" }
func (*WorkDone) EventType() string    { return "ponder.work.done.v1" }
