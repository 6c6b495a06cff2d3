package events

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
)

// A catalogEntry is an empty payload, with a sentence that says what its event means.
type catalogEntry struct {
	payload Payload
	summary string
}

// loggedTypes is where a new type of event is registered.
func loggedTypes() []catalogEntry {
	return []catalogEntry{
		{&RunStarted{}, "A run begins, with its input and every threshold that it will use."},
		{&RunResumed{}, "A run goes to another pool or model, and its failed steps reopen."},
		{&RunCompleted{}, "A run ends. Its result is under its protocol's name."},
		{&RunFailed{}, "A run stops until it is resumed."},
		{&RunCancelled{}, "A run ends for good."},
		{&StepsRequested{}, "One step opens, or a debate's five. " +
			"A prompt is the instruction and then the inputs, which point at earlier events."},
		{&StepFailed{}, "A step got no usable reply."},
		{&AnswerDrafted{}, "The thinker's first answer."},
		{&AnswerScored{}, "The questioner's assessment of the latest answer."},
		{&AnswerRefined{}, "The thinker's answer after a follow-up."},
		{&AnswerChecked{}, "The host runs the check that a critique named, or declines."},
		{&LoopStalled{}, "A Socratic loop stops short, and calls a debate."},
		{&QuestionAsked{}, "The user is asked, and the run waits."},
		{&QuestionAnswered{}, "The user's answer, and the channel that it came through."},
		{&RequestScanned{}, "The signals that the questioner finds in a request. " +
			"`thoughts` has one for each of `signals` and then `literal`."},
		{&PhaseActivated{}, "A phase of think begins."},
		{&PhaseSkipped{}, "A phase is passed over."},
		{&PhaseCompleted{}, "The phase under way ends."},
		{&ApprovalReused{}, "Gates pass on an earlier approval of the identical request."},
		{&RequestConcluded{}, "The thinker writes down what the phases settled."},
		{&AttemptsJudged{}, "Whether the failed attempts are one failure."},
		{&PersonaRouted{}, "The persona picked for a solo run."},
		{&ProblemReframed{}, "A persona's way out. The source is the persona."},
		{&DebateSynthesised{}, "The thinker's comparison of the reframings."},
		{&MoveChosen{}, "The move that the user took."},
		{&TreeNoted{}, "Hashes of the protected files that git does not watch, just after they were agreed."},
		{&ChangeChecked{}, "The questioner gives its verdict on each clause, for one part of a change."},
		{&ClausesDrawn{}, "The thinker draws clauses out of a plan or other prose, each with a quotation."},
		{&CommandReleased{}, "A shell command that a hook had stopped goes through."},
		{&SessionOpened{}, "A session begins, with no run or thought yet."},
		{&SessionForked{}, "A fork's first event of its own. " +
			"It reads as its parent's first `at` events, and then its own."},
		{&SessionForgotten{}, "The session was erased on request. One is appended, and then each of the session's " +
			"events is replaced with one. A subscriber should delete what it has kept of the session."},
		{&ThoughtsAdded{}, "An agent adds thoughts to the graph."},
		{&ThoughtsPruned{}, "Thoughts stop counting."},
		{&StrategySwitched{}, "An agent changes its strategy."},
	}
}

func queuedTypes() []catalogEntry {
	return []catalogEntry{
		{&WorkOffered{}, "An open step, on its way to a worker. It is in the work queue, never in the log."},
		{&WorkDone{}, "A worker's reply or failure. It is in the work queue, never in the log."},
	}
}

// Logged returns an empty payload of every type that the log can hold.
func Logged() []Payload { return payloadsOf(loggedTypes()) }

// Queued returns an empty payload of every type that the work queue carries.
func Queued() []Payload { return payloadsOf(queuedTypes()) }

func payloadsOf(entries []catalogEntry) []Payload {
	payloads := make([]Payload, len(entries))
	for i, entry := range entries {
		payloads[i] = entry.payload
	}
	return payloads
}

// Summary says what an event of a CloudEvents type means. It returns "" for a type that this version does not know.
func Summary(eventType string) string {
	for _, entry := range append(loggedTypes(), queuedTypes()...) {
		if entry.payload.EventType() == eventType {
			return entry.summary
		}
	}
	return ""
}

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
