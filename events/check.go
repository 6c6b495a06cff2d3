package events

import "time"

// An Ending says how the run of a command ended.
type Ending string

// The endings. Only the first two say anything about a clause.
const (
	EndingPassed   Ending = "passed"
	EndingFailed   Ending = "failed"
	EndingMissing  Ending = "missing" // There is no such program, or it cannot be started.
	EndingTimedOut Ending = "timed_out"
	EndingStopped  Ending = "stopped" // A signal ended it.
	EndingRefused  Ending = "refused" // Ponder did not run it. The output says why.
	EndingEdited   Ending = "edited"  // The code changed while it ran. The output names the files.
)

// Values lists the endings.
func (Ending) Values() []string {
	return names(EndingPassed, EndingFailed, EndingMissing, EndingTimedOut, EndingStopped, EndingRefused, EndingEdited)
}

// A CheckRun is a run of a command that Ponder has seen for itself.
type CheckRun struct {
	Command      string    `json:"command"`
	Ending       Ending    `json:"ending"`
	ExitCode     int       `json:"exit_code"`
	Started      time.Time `json:"started"`
	Milliseconds int64     `json:"milliseconds"`
	Output       string    `json:"output,omitempty" jsonschema_description:"The end of what it printed, with secrets masked."`
	Tree         string    `json:"tree" jsonschema_description:"A hash of the state of the work tree that it ran on."`
}

// A TestEditKind says how a change may have made the tests easier to pass.
type TestEditKind string

// The kinds of test edit.
const (
	TestDeleted   TestEditKind = "deleted"   // A test is gone.
	TestAssertion TestEditKind = "assertion" // An assertion, or a value that it uses, is gone or has changed.
	TestSkipped   TestEditKind = "skipped"   // An existing test may no longer run.
	TestSettings  TestEditKind = "settings"  // A script, a target or a setting that a check runs has changed.
)

// Values lists the kinds of test edit.
func (TestEditKind) Values() []string {
	return names(TestDeleted, TestAssertion, TestSkipped, TestSettings)
}

// A TestEdit is the edits of one kind in one file that code has found. A judge must account for each.
type TestEdit struct {
	ID     string       `json:"id"`
	Kind   TestEditKind `json:"kind"`
	Path   string       `json:"path"`
	Line   int          `json:"line,omitempty"`
	Text   string       `json:"text" jsonschema_description:"The first few lines, each with its sign."`
	Part   int          `json:"part" jsonschema_description:"The part of the change that has them."`
	Checks []string     `json:"checks,omitempty" jsonschema_description:"The commands that they could affect."`
}

// A TestAccount is what a judge makes of a [TestEdit].
type TestAccount struct {
	ID      string `json:"id"`
	Reason  string `json:"reason" jsonschema:"maxLength=400"`
	Weakens bool   `json:"weakens"`
}

// A TestOutcome is a test edit in a result.
type TestOutcome struct {
	TestEdit
	// Sound says that a judge has found it harmless, or that the user has accepted it.
	Sound  bool   `json:"sound"`
	Reason string `json:"reason,omitempty"`
}

// Seen is what Ponder itself knows of a host's review. The reply cannot set it.
type Seen struct {
	Probes      []CheckRun `json:"probes,omitempty" jsonschema_description:"The runs of the probes that the review names."`
	Independent bool       `json:"independent,omitempty" jsonschema_description:"A hook saw one of Ponder's own sub-agents give the review."`
}

// A Basis says what decided a verdict.
type Basis string

// The bases.
const (
	BasisCode    Basis = "code"    // Ponder compared files.
	BasisRun     Basis = "run"     // Ponder saw a command run, or is waiting to.
	BasisReading Basis = "reading" // It takes a judge who reads the change.
)

// Values lists the bases.
func (Basis) Values() []string { return names(BasisCode, BasisRun, BasisReading) }

// A Judge says who read a change.
type Judge string

// The judges.
const (
	JudgeIndependent Judge = "independent" // No context that judged had made the change.
	JudgeMaybeAuthor Judge = "maybe_author"
	JudgeNone        Judge = "none"
)

// Values lists the judges.
func (Judge) Values() []string { return names(JudgeIndependent, JudgeMaybeAuthor, JudgeNone) }
