package events

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
)

// Logged returns an empty payload of every type that the log can hold.
func Logged() []Payload {
	return []Payload{
		&RunStarted{},
		&RunResumed{},
		&RunCompleted{},
		&RunFailed{},
		&RunCancelled{},
		&StepsRequested{},
		&StepFailed{},
		&AnswerDrafted{},
		&AnswerScored{},
		&AnswerRefined{},
		&AnswerChecked{},
		&LoopStalled{},
		&QuestionAsked{},
		&QuestionAnswered{},
		&RequestScanned{},
		&PhaseActivated{},
		&PhaseSkipped{},
		&PhaseCompleted{},
		&ApprovalReused{},
		&RequestConcluded{},
		&AttemptsJudged{},
		&PersonaRouted{},
		&ProblemReframed{},
		&DebateSynthesised{},
		&MoveChosen{},
		&ChangeChecked{},
		&CommandReleased{},
		&SessionOpened{},
		&SessionForked{},
		&SessionForgotten{},
		&ThoughtsAdded{},
		&ThoughtsPruned{},
		&StrategySwitched{},
	}
}

// Queued returns an empty payload of every type that the work queue carries.
func Queued() []Payload { return []Payload{&WorkOffered{}, &WorkDone{}} }

var payloadTypes = func() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, p := range append(Logged(), Queued()...) {
		types[p.EventType()] = reflect.TypeOf(p).Elem()
	}
	return types
}()

// NewPayload returns an empty payload of the given CloudEvents type.
func NewPayload(eventType string) Payload {
	if t, ok := payloadTypes[eventType]; ok {
		return reflect.New(t).Interface().(Payload)
	}
	return &Unknown{Type: eventType}
}

// Equal reports whether two payloads would be stored alike.
func Equal(a, b Payload) bool {
	x, errA := json.Marshal(a)
	y, errB := json.Marshal(b)
	return errA == nil && errB == nil && a.EventType() == b.EventType() && bytes.Equal(x, y)
}

// ShortName is an event type as people say it: "answer.scored" for "ponder.answer.scored.v1".
func ShortName(eventType string) string {
	return strings.TrimSuffix(strings.TrimPrefix(eventType, "ponder."), ".v1")
}
