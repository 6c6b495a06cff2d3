package events

import "slices"

// VerifySettings are a contract, and the change that is checked against it.
type VerifySettings struct {
	Clauses []Clause `json:"clauses"`
	Session string   `json:"session,omitempty" jsonschema_description:"The session of the think run that made the contract, if it is not this one."`
	Run     int      `json:"run,omitempty" jsonschema_description:"The think run that made the contract."`
	Record  string   `json:"record,omitempty" jsonschema_description:"The decision record that the clauses were read from."`
	Outside bool     `json:"outside,omitempty" jsonschema_description:"That record is not in the project."`
	// InForce says that the change is also held to the records that it adds, and to the lasting clauses that it
	// touches.
	InForce   bool          `json:"in_force,omitempty"`
	Seals     []RecordSeal  `json:"seals,omitempty" jsonschema_description:"The verdicts that those records keep."`
	Skipped   []SkippedFile `json:"skipped,omitempty"`
	NamedBase bool          `json:"named_base,omitempty" jsonschema_description:"The user chose the base."`
	Change

	Edits []ClauseEdit `json:"edits,omitempty" jsonschema_description:"How the clauses differ from those that were agreed."`
	// EditsAcceptedVia is set if the request itself accepted the edits. Otherwise AsksAboutEdits puts them to the user.
	EditsAcceptedVia Channel `json:"edits_accepted_via,omitempty"`
	AsksAboutEdits   bool    `json:"asks_about_edits,omitempty"`

	// NoModel says that nobody judges: only code and the checks decide.
	NoModel bool `json:"no_model,omitempty"`
	// Runs has the latest run of each check on this tree. A check that is not among them has not run on it.
	Runs      []CheckRun `json:"runs,omitempty"`
	TestEdits []TestEdit `json:"test_edits,omitempty"`
	// TestEditsAcceptedVia is set if the request has accepted them. That stands in for a judge's account.
	TestEditsAcceptedVia Channel `json:"test_edits_accepted_via,omitempty"`

	Reused []ReusedReview `json:"reused,omitempty" jsonschema_description:"The reviews that an earlier verification in the session has made already."`
}

// A RecordSeal is a verdict that a record keeps. Anyone can write one, so it decides nothing.
type RecordSeal struct {
	Record  string  `json:"record"`
	Outcome Outcome `json:"outcome"`
	Judge   string  `json:"judge"`
	Current bool    `json:"current" jsonschema_description:"It is for this very change, and these clauses."`
}

// A SkippedFile is a file among the records that holds nothing in force.
type SkippedFile struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Records returns the files that the clauses were read from. They are no evidence that the clauses are met.
func (s *VerifySettings) Records() (paths []string) {
	if s.Record != "" {
		paths = append(paths, s.Record)
	}
	for _, clause := range s.Clauses {
		if clause.From != nil && !slices.Contains(paths, clause.From.Record) {
			paths = append(paths, clause.From.Record)
		}
	}
	return paths
}

// Commands returns the checks of the clauses, each once.
func (s *VerifySettings) Commands() []string { return ChecksOf(s.Clauses) }

// A ReusedReview says that a part of the change is not judged again.
type ReusedReview struct {
	Part int `json:"part" jsonschema_description:"From 0. The number after the last part stands for the review that joins them."`
	// Run and Was name the earlier verification, and the number that the part had there.
	Run int `json:"run"`
	Was int `json:"was"`
}

// An EditKind says what was done to a clause.
type EditKind string

// The kinds of edit. All but the first need the user's acceptance.
const (
	EditAdded       EditKind = "added" // a new clause, or more protected paths
	EditRemoved     EditKind = "removed"
	EditReworded    EditKind = "reworded"
	EditUnprotected EditKind = "unprotected"
)

// Values lists the kinds of edit.
func (EditKind) Values() []string {
	return names(EditAdded, EditRemoved, EditReworded, EditUnprotected)
}

// A ClauseEdit is a difference between a clause as it was agreed and as it stands.
type ClauseEdit struct {
	ID     string   `json:"id"`
	Kind   EditKind `json:"kind"`
	Record string   `json:"record,omitempty" jsonschema_description:"Set if the clause is not of the contract that was named."`
	Was    *Clause  `json:"was,omitempty"`
	Now    *Clause  `json:"now,omitempty"`
}

// Weakening returns the edits that may let a change through which the agreed clauses would not.
func Weakening(edits []ClauseEdit) []ClauseEdit {
	return slices.DeleteFunc(slices.Clone(edits), func(edit ClauseEdit) bool { return edit.Kind == EditAdded })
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
	Evidence string  `json:"evidence,omitempty" jsonschema:"maxLength=600"`
	Reason   string  `json:"reason,omitempty" jsonschema:"maxLength=400"`
	Probe    string  `json:"probe,omitempty" jsonschema:"maxLength=2000"`
	Verdict  Verdict `json:"verdict"`
}

// A Review is the questioner's reply to the task verify.
type Review struct {
	Clauses   []ClauseCheck `json:"clauses"`
	TestEdits []TestAccount `json:"test_edits,omitempty"`
	Findings  []string      `json:"findings,omitempty" jsonschema:"maxItems=12,maxLength=400"`
}

// ChangeChecked is the review of one part of a change.
type ChangeChecked struct {
	Receipt
	Review
	Looked
	Seen
	NewThoughts
}

func (*ChangeChecked) EventType() string { return "ponder.change.checked.v1" }

// An Outcome is what a verification says of a whole change.
type Outcome string

// The outcomes.
const (
	OutcomeFits     Outcome = "fits"
	OutcomeBroken   Outcome = "broken"
	OutcomeUnproven Outcome = "unproven" // Nothing is known to be broken, but something was not read or not checked.
)

// Values lists the outcomes.
func (Outcome) Values() []string { return names(OutcomeFits, OutcomeBroken, OutcomeUnproven) }

// VerifyResult says whether a change fits its contract. In the log it is a claim about the state that its seal names.
type VerifyResult struct {
	Fits     bool            `json:"fits" jsonschema_description:"True only if the outcome is fits."`
	Outcome  Outcome         `json:"outcome,omitempty" jsonschema_description:"Absent under version 1 of the rules."`
	Clauses  []ClauseOutcome `json:"clauses"`
	Findings []string        `json:"findings" jsonschema_description:"What the change does that no clause asked for."`
	LeftOut  []LeftOut       `json:"left_out,omitempty"`
	Unread   []LeftOut       `json:"unread,omitempty"`
	Since    int             `json:"since,omitempty" jsonschema_description:"The run of the last verification of this request."`

	Edits            []ClauseEdit `json:"edits,omitempty"`
	EditsAcceptedVia Channel      `json:"edits_accepted_via,omitempty"`

	TestEdits []TestOutcome `json:"test_edits,omitempty"`
	Judge     Judge         `json:"judge,omitempty" jsonschema_description:"Absent under version 1 of the rules."`
	Unjudged  int           `json:"unjudged,omitempty" jsonschema_description:"How many clauses need a judge, and had none."`

	Seal *Seal `json:"seal,omitempty" jsonschema_description:"Absent if the verdict is tied to no tree."`
	// Stale is never in the log. A status document sets it, and then gives the outcome as unproven.
	Stale Staleness `json:"stale,omitempty"`
}

// EditsAwaitAcceptance reports whether the contract was weakened, and the user has not accepted that.
func (r *VerifyResult) EditsAwaitAcceptance() bool {
	return len(Weakening(r.Edits)) > 0 && r.EditsAcceptedVia == ""
}

// Blocks reports whether the result should stop a merge. With a judge, anything but a fit does. With none, a clause
// that only a judge could settle does not.
func (r *VerifyResult) Blocks() bool {
	if r.Judge != JudgeNone || r.Stale != "" {
		return !r.Fits
	}
	isRecord := func(file LeftOut) bool { return file.Reason == UnreadRecord } // It may have a check.
	return r.EditsAwaitAcceptance() || slices.ContainsFunc(r.Unread, isRecord) ||
		slices.ContainsFunc(r.Clauses, func(c ClauseOutcome) bool {
			return c.Verdict == VerdictBroken || c.Check != "" && c.Verdict != VerdictMet
		})
}

// A Seal names what a verdict is about.
type Seal struct {
	Clauses string `json:"clauses" jsonschema_description:"A hash of the clauses."`
	Change  string `json:"change" jsonschema_description:"A hash of each changed file, at the base and after the change."`
	Judge   string `json:"judge"`
}

// A Staleness says why a verdict does not speak of the code as it is now.
type Staleness string

// The reasons.
const (
	StaleChange  Staleness = "change"  // The changed files, or their base, are no longer the same.
	StaleClauses Staleness = "clauses" // The clauses are no longer the same.
	StaleNoTree  Staleness = "no_tree" // Version 1 of the rules sealed nothing.
	StaleUnknown Staleness = "unknown" // The work tree or the contract cannot be read from here.
)

// A ClauseOutcome is the verdict on a clause over the whole change.
type ClauseOutcome struct {
	ClauseCheck
	Text  string  `json:"text"`
	Was   Verdict `json:"was,omitempty" jsonschema_description:"The verdict in the last verification."`
	Basis Basis   `json:"basis,omitempty" jsonschema_description:"Absent under version 1 of the rules."`
	Check string  `json:"check,omitempty"`
	From  *Origin `json:"from,omitempty"`
	// Run is that of the check on this tree. Shown is that of the judge's probe, if it failed as the judge said.
	Run   *CheckRun `json:"run,omitempty"`
	Shown *CheckRun `json:"shown,omitempty"`

	// Path and Line say where code found the first line of the evidence. Quotes has all of it.
	Path   string  `json:"path,omitempty"`
	Line   int     `json:"line,omitempty"`
	Quotes []Quote `json:"quotes,omitempty"`
}

// A Quote is some lines that follow each other in one file, as code found them.
type Quote struct {
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	Text string `json:"text"`
	// Removed says that the change removes the lines. Line is then their old place.
	Removed bool `json:"removed,omitempty"`
	// Supplied says that the caller gave the text, so Ponder does not know that it is true.
	Supplied bool `json:"supplied,omitempty"`
}
