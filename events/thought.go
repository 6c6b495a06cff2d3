package events

import (
	"strconv"
	"strings"
)

// NewThoughts lists the thoughts that an event adds to the session's graph. Ids are
// allotted when the event is appended, so no projection can renumber them.
type NewThoughts struct {
	Thoughts []string `json:"thoughts,omitempty" jsonschema_description:"The ids of this event's thoughts in the session's graph."`
}

// ThoughtIDs gives access to the thought ids of any payload that embeds NewThoughts.
func (d *NewThoughts) ThoughtIDs() *NewThoughts { return d }

// A ThoughtMaker is a payload that adds thoughts to the graph. It embeds [NewThoughts].
type ThoughtMaker interface{ ThoughtIDs() *NewThoughts }

// ThoughtID returns the id of a session's nth thought, from 1.
func ThoughtID(n int) string { return "thought_" + strconv.Itoa(n) }

// ThoughtNumber is the inverse of [ThoughtID]. It returns 0 for what is no thought's id.
func ThoughtNumber(id string) int {
	digits, ok := strings.CutPrefix(id, "thought_")
	if n, err := strconv.Atoi(digits); ok && err == nil && n > 0 {
		return n
	}
	return 0
}

// MaxThoughts bounds a session's graph.
const MaxThoughts = 100_000

// A ThoughtType is what kind of thought something is.
type ThoughtType string

// The types of thought.
const (
	HypothesisThought  ThoughtType = "hypothesis"
	AnalysisThought    ThoughtType = "analysis"
	EvidenceThought    ThoughtType = "evidence"
	ConclusionThought  ThoughtType = "conclusion"
	QuestionThought    ThoughtType = "question"
	AssumptionThought  ThoughtType = "assumption"
	InsightThought     ThoughtType = "insight"
	CritiqueThought    ThoughtType = "critique"
	SynthesisThought   ThoughtType = "synthesis"
	ObservationThought ThoughtType = "observation"
)

// Values lists the types.
func (ThoughtType) Values() []string {
	return names(HypothesisThought, AnalysisThought, EvidenceThought, ConclusionThought, QuestionThought,
		AssumptionThought, InsightThought, CritiqueThought, SynthesisThought, ObservationThought)
}

// An EdgeType is how a thought bears on an older one.
type EdgeType string

// The types of edge.
const (
	DerivesFrom  EdgeType = "derives_from"
	Contradicts  EdgeType = "contradicts"
	Supports     EdgeType = "supports"
	Refines      EdgeType = "refines"
	Challenges   EdgeType = "challenges"
	Synthesizes  EdgeType = "synthesizes"
	Parallels    EdgeType = "parallels"
	Abstracts    EdgeType = "abstracts"
	Instantiates EdgeType = "instantiates"
)

// Values lists the types.
func (EdgeType) Values() []string {
	return names(DerivesFrom, Contradicts, Supports, Refines, Challenges, Synthesizes, Parallels, Abstracts,
		Instantiates)
}

// Attacks reports whether an edge counts against its target.
func (t EdgeType) Attacks() bool { return t == Contradicts || t == Challenges }

// A Strategy is a pattern in which thoughts are added.
type Strategy string

// The strategies.
const (
	StrategySequential Strategy = "sequential"
	StrategyDialectic  Strategy = "dialectic"
	StrategyParallel   Strategy = "parallel"
	StrategyAnalogical Strategy = "analogical"
	StrategyAbductive  Strategy = "abductive"
)

// Values lists the strategies.
func (Strategy) Values() []string {
	return names(StrategySequential, StrategyDialectic, StrategyParallel, StrategyAnalogical, StrategyAbductive)
}

// An Edge points from a thought to an older one, so the graph has no cycle.
type Edge struct {
	To   string   `json:"to"`
	Type EdgeType `json:"type"`
}

// Knowledge is something from outside that bears a thought out.
type Knowledge struct {
	Source    string `json:"source"`
	Content   string `json:"content"`
	Relevance Score  `json:"relevance"`
}

// A Thought is a node of the graph, as it was stated.
type Thought struct {
	ID         string      `json:"id"`
	Type       ThoughtType `json:"type"`
	Content    string      `json:"content"`
	Confidence Score       `json:"confidence"`
	Parent     string      `json:"parent,omitempty" jsonschema_description:"The thought that it stands under; one of its edges leads there."`
	Edges      []Edge      `json:"edges,omitempty"`
	Branch     string      `json:"branch,omitempty" jsonschema_description:"If absent, its parent's."`
	Tags       []string    `json:"tags,omitempty"`
	Knowledge  []Knowledge `json:"knowledge,omitempty"`
}

// ThoughtsAdded is one use of a strategy: all its thoughts, or none.
type ThoughtsAdded struct {
	Strategy Strategy  `json:"strategy"`
	Topic    string    `json:"topic,omitempty" jsonschema_description:"Content that was given beside a strategy's own."`
	Thoughts []Thought `json:"thoughts"`
	// RequestID is unique among a session's ThoughtsAdded events, unless it is empty.
	RequestID string `json:"request_id,omitempty" jsonschema_description:"The caller's, to make a retry harmless."`
}

// A Cut is a thought to prune, and why.
type Cut struct {
	Thought string `json:"thought"`
	Reason  string `json:"reason"`
}

// ThoughtsPruned marks thoughts as no longer counting. Nothing is deleted.
type ThoughtsPruned struct {
	Cuts []Cut `json:"cuts"`
}

// StrategySwitched changes the strategy that the session's author means to use.
type StrategySwitched struct {
	Strategy Strategy `json:"strategy"`
	Reason   string   `json:"reason,omitempty"`
}

func (*ThoughtsAdded) EventType() string    { return "ponder.thoughts.added.v1" }
func (*ThoughtsPruned) EventType() string   { return "ponder.thoughts.pruned.v1" }
func (*StrategySwitched) EventType() string { return "ponder.strategy.switched.v1" }
