package events

// SocraticSettings are the stop rule's numbers.
type SocraticSettings struct {
	Threshold        Score `json:"threshold"`
	MaxRounds        int   `json:"max_rounds"`
	MinGain          Score `json:"min_gain" jsonschema_description:"Two changes of score in a row below this are stagnation."`
	RoundsAfterStall int   `json:"rounds_after_stall,omitempty" jsonschema_description:"If set, a loop that stalls calls a debate, once, and gets this many more rounds."`
}

// An Answer is the thinker's reply to the tasks analyse and refine.
type Answer struct {
	Analysis           string   `json:"analysis" jsonschema:"minLength=1,maxLength=3000" jsonschema_description:"The reasoning that leads to the answer."`
	CoreInsight        string   `json:"core_insight" jsonschema:"minLength=1,maxLength=600" jsonschema_description:"The answer itself, in one to three sentences."`
	SupportingPoints   []string `json:"supporting_points" jsonschema:"maxItems=8,maxLength=400"`
	Limitations        []string `json:"limitations" jsonschema:"maxItems=8,maxLength=400"`
	FurtherExploration []string `json:"further_exploration" jsonschema:"maxItems=8,maxLength=400"`
	Summary            string   `json:"summary" jsonschema:"minLength=1,maxLength=300" jsonschema_description:"One sentence: what this reply established."`
	Probability        *Score   `json:"probability,omitempty" jsonschema_description:"How likely the core insight is to be right."`
}

// An Assessment is the questioner's reply to the task score. The critique
// comes first so that a model reasons before it gives numbers.
type Assessment struct {
	Critique         string `json:"critique" jsonschema:"minLength=1,maxLength=1000" jsonschema_description:"The most serious defect, and where it is."`
	Depth            Score  `json:"depth"`
	Coherence        Score  `json:"coherence"`
	Completeness     Score  `json:"completeness"`
	Practicality     Score  `json:"practicality"`
	Humility         Score  `json:"humility"`
	FollowUpQuestion string `json:"follow_up_question" jsonschema:"minLength=1,maxLength=400" jsonschema_description:"One new question, aimed at the weakest dimension."`
	Probability      *Score `json:"probability,omitempty" jsonschema_description:"How likely the core insight is to be right."`
	Check            string `json:"check,omitempty" jsonschema:"maxLength=400" jsonschema_description:"One cheap check that could refute the answer."`
	ContradictedBy   string `json:"contradicted_by,omitempty" jsonschema:"maxLength=300" jsonschema_description:"Words from an excerpt or a check's output that show the answer to be wrong."`
}

// AnswerDrafted is the first answer.
type AnswerDrafted struct {
	Receipt
	Answer
	Looked
	NewThoughts
}

// AnswerRefined is the answer after a follow-up.
type AnswerRefined struct {
	Receipt
	Answer
	Looked
	NewThoughts
}

// AnswerScored is the assessment of the latest answer.
type AnswerScored struct {
	Receipt
	Assessment
	Score Score `json:"score" jsonschema_description:"The mean of the five dimensions."`
	Looked
	NewThoughts
}

// A Trial is the host's reply to the task check.
type Trial struct {
	Ran    bool   `json:"ran"`
	Output string `json:"output,omitempty" jsonschema:"maxLength=2000"`
	// Refutes is nil if the host did not say what the output shows. That is not the same as false.
	Refutes *bool `json:"refutes,omitempty"`
}

// Judged reports whether the host ran the check, and said whether it refutes the answer.
func (t Trial) Judged() bool { return t.Ran && t.Refutes != nil }

// Refuted reports whether the host ran the check, and said that it refutes the answer.
func (t Trial) Refuted() bool { return t.Judged() && *t.Refutes }

// AnswerChecked is what came of the check that the latest critique named.
type AnswerChecked struct {
	Receipt
	Trial
}

// LoopStalled is a stop that calls a debate instead of ending the run.
type LoopStalled struct {
	Reason StopReason `json:"reason"`
}

func (*AnswerChecked) EventType() string { return "ponder.answer.checked.v1" }
func (*LoopStalled) EventType() string   { return "ponder.loop.stalled.v1" }
func (*AnswerDrafted) EventType() string { return "ponder.answer.drafted.v1" }
func (*AnswerRefined) EventType() string { return "ponder.answer.refined.v1" }
func (*AnswerScored) EventType() string  { return "ponder.answer.scored.v1" }

// A StopReason is why a Socratic loop ended.
type StopReason string

// The reasons, in the order in which they are tried.
const (
	StopQualitySatisfied StopReason = "quality_satisfied"
	StopMaxRounds        StopReason = "max_rounds"
	StopStagnation       StopReason = "stagnation"
)

// SocraticResult holds the best-scoring answer, which need not be the last.
type SocraticResult struct {
	OriginalQuestion  string      `json:"original_question"`
	RefinementRounds  int         `json:"refinement_rounds"`
	TerminationReason StopReason  `json:"termination_reason"`
	FinalAnswer       FinalAnswer `json:"final_answer"`
	QAHistory         []Exchange  `json:"qa_history"`
}

// A FinalAnswer is the answer that a run ends with.
type FinalAnswer struct {
	Round              int      `json:"round" jsonschema_description:"The round that gave it; 0 is the first answer."`
	CoreInsight        string   `json:"core_insight"`
	SupportingPoints   []string `json:"supporting_points"`
	Limitations        []string `json:"limitations"`
	FurtherExploration []string `json:"further_exploration"`
	Confidence         Score    `json:"confidence" jsonschema_description:"The mean of the rubric. It measures quality, and is no probability."`
	Probability        *Score   `json:"probability,omitempty" jsonschema_description:"The model's own estimate that the answer is right: the mean of the thinker's and the questioner's."`
	Defect             string   `json:"defect,omitempty" jsonschema_description:"The last critique of this answer."`
	Contradicted       bool     `json:"contradicted,omitempty" jsonschema_description:"Evidence contradicts this answer, and every other."`
}

// An Exchange is one round: a follow-up, its answer and the score after it.
type Exchange struct {
	Round         int    `json:"round"`
	Question      string `json:"question"`
	AnswerSummary string `json:"answer_summary"`
	Score         Score  `json:"score"`
}
