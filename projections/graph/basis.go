package graph

import (
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// A basis says where a thought's confidence came from. Most thoughts of a run state none.
type basis string

const (
	basisThink    basis = "think"    // the caller of think gave it, or left it to the default
	basisStated   basis = "stated"   // a model stated it
	basisReview   basis = "review"   // it comes from the questioner's review of an answer
	basisDecision basis = "decision" // a decision counts in full
	basisDefault  basis = "default"
)

// basisOf returns the basis of the thoughts that an event adds.
func basisOf(e events.Event) basis {
	switch e.Data.(type) {
	case *events.ThoughtsAdded:
		return basisThink
	case *events.RequestScanned:
		return basisStated
	case *events.AnswerScored:
		return basisReview
	case *events.QuestionAnswered, *events.MoveChosen:
		return basisDecision
	}
	return basisDefault
}

// ConfidenceLabel returns a short phrase that says what a thought's confidence is.
func (t View) ConfidenceLabel(v text.Voice) string {
	switch basis(t.ConfidenceFrom) {
	case basisThink:
		return v.Say("Starting confidence", "시작 신뢰도")
	case basisStated:
		return v.Say("Stated confidence", "명시 신뢰도")
	case basisReview:
		return v.Say("Weight from the review", "검토에서 나온 가중치")
	case basisDecision:
		return v.Say("Fixed weight of a decision", "결정의 고정 가중치")
	}
	return v.Say("Default weight", "기본 가중치")
}
