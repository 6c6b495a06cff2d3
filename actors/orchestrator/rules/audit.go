package rules

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/internal/registry"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
)

// An AuditError names the first event of a session that the rules would not have written.
type AuditError struct {
	Sequence int
	Type     string
	Problem  string
}

func (f *AuditError) Error() string {
	return fmt.Sprintf("event %d (%s) is wrong: %s", f.Sequence, f.Type, f.Problem)
}

// Audit decides a session again from its recorded replies and answers: every score, request, stop, skip, Gate and
// result. Each run is decided by the version of the rules that it started under. The error is an [*AuditError].
// unchecked names what a later version of Ponder wrote, which this one can read but cannot recompute.
func Audit(id string, all []events.Event) (unchecked []string, err error) {
	s := &projections.Session{ID: id}
	for _, e := range all {
		if problem := recompute(s, e); problem != "" {
			return unchecked, &AuditError{e.Sequence, e.Data.EventType(), problem}
		}
		if err := s.Evolve(e); err != nil {
			return unchecked, &AuditError{e.Sequence, e.Data.EventType(), err.Error()}
		}
		if r := s.Last(); r != nil && r.StartedAt == e.Sequence && underLaterRules(r) {
			unchecked = append(unchecked, fmt.Sprintf("run %d was decided by rules version %d, and this is %d",
				r.Started.Run, r.Started.Rules, protocolOf(r).Version()))
		}
	}
	for _, e := range all {
		if _, erased := e.Data.(*events.SessionForgotten); s.Forgotten && !erased {
			problem := "the session was forgotten, but this event is not erased; run `ponder forget " + id + "`"
			return unchecked, &AuditError{e.Sequence, e.Data.EventType(), problem}
		}
	}
	if s.Unknown != "" {
		unchecked = append(unchecked, "everything from "+s.Unknown+" on, which a later version wrote")
	}
	return unchecked, nil
}

// canRecompute reports whether this version of Ponder has the rules that decided an event.
func canRecompute(s *projections.Session, e events.Event) bool {
	if s.Unknown != "" {
		return false
	}
	switch data := e.Data.(type) {
	case *events.SessionForked, *events.SessionForgotten, *events.Unknown:
		return false // These can come anywhere.
	case *events.RunStarted:
		protocol := registry.Of(data.Protocol)
		return protocol != nil && data.Rules <= protocol.Version()
	}
	return s.Last() == nil || !underLaterRules(s.Last())
}

// recompute says how an event differs from what the rules make of the session before it. It returns "" if it does not.
func recompute(s *projections.Session, e events.Event) string {
	if !canRecompute(s, e) {
		return ""
	}
	want := Next(s)
	if want.Data == nil {
		command, replayable := commandOf(s, e)
		if !replayable {
			return ""
		}
		if command == nil {
			return "nothing was due"
		}
		var err error
		if want, err = Decide(s, command); err != nil {
			return err.Error()
		}
		return mismatch(s, e, want)
	}
	problem := mismatch(s, e, want)
	if problem == "" {
		return ""
	}
	for _, other := range protocolOf(s.Last()).AlsoPossible(s.Last()) {
		if mismatch(s, e, decideDue(s, other)) == "" {
			return ""
		}
	}
	return problem
}

// mismatch says how an event differs from a decision. It returns "" if it does not.
func mismatch(s *projections.Session, e events.Event, want Decision) string {
	switch {
	case want.Data == nil:
		return "it changes nothing, so it would not have been written"
	case want.Data.EventType() != e.Data.EventType():
		if failed, ok := want.Data.(*events.StepFailed); ok {
			return failed.Reason
		}
		return "the rules give " + want.Data.EventType()
	case want.Source != e.Source || want.Cause != e.Cause:
		return fmt.Sprintf("its source and cause should be %s and %q", want.Source, want.Cause)
	}
	return difference("data", withoutWording(s, e.Data), withoutWording(s, want.Data))
}

// commandOf returns the command that would lead to an event. Edits of the
// graph are not replayable: they are their author's word, with nothing to recompute.
func commandOf(s *projections.Session, e events.Event) (command Command, replayable bool) {
	pool := ""
	if r := s.Last(); r != nil {
		pool = r.Assignment.Pool
	}
	switch data := e.Data.(type) {
	case *events.RunStarted:
		return restart{*data}, true
	case *events.StepFailed:
		failed := events.WorkDone{Receipt: data.Receipt, Failure: &data.Failure}
		return delivered{Deliver: Deliver{pool, e.Source, failed}}, true
	case events.Reply:
		done := events.WorkDone{Receipt: *data.Closes()}
		done.Reply, _ = json.Marshal(data) // a payload always encodes
		if looker, ok := data.(events.Looker); ok {
			done.Looked = *looker.Looking()
		}
		return delivered{Deliver: Deliver{pool, e.Source, done}, stored: data}, true
	case *events.QuestionAnswered:
		return Answer{data.Question, data.Option, data.Text, data.Channel}, true
	case *events.MoveChosen:
		return Choose{data.Run, string(data.Persona), data.Channel}, true
	case *events.RunResumed:
		return Resume{Assignment: data.Assignment, From: pool, Again: true}, true
	case *events.TreeNoted:
		return NoteTree{*data}, true
	case *events.CommandReleased:
		return Release{}, true
	case *events.RunCancelled:
		return Cancel{}, true
	case *events.SessionOpened, *events.ThoughtsAdded, *events.ThoughtsPruned, *events.StrategySwitched:
		return nil, false
	}
	return nil, true
}

// restart is the [Start] of a run that is in the log already. The run keeps its own version of the rules.
type restart struct{ events.RunStarted }

func (c restart) decide(s *projections.Session) (Decision, error) {
	if c.Rules < 1 {
		return Decision{}, fmt.Errorf("there has never been a rules version %d", c.Rules)
	}
	start := Start(c)
	if err := start.check(); err != nil {
		return Decision{}, err
	}
	registry.Of(c.Protocol).AsRequested(&start.RunStarted)
	return start.decideUnder(s, c.Rules)
}

// ownOptions are the options whose labels Ponder writes itself.
var ownOptions = []string{
	events.OptionSkip, events.OptionApprove, events.OptionReconsider, events.OptionModify, events.OptionReject,
	events.OptionKeep, events.OptionReplace,
}

// withoutWording returns a payload as JSON, without the sentences of Ponder's own.
// A release may improve those without changing a decision.
func withoutWording(s *projections.Session, original events.Payload) gjson.Result {
	text, _ := json.Marshal(original)
	data := events.NewPayload(original.EventType())
	_ = json.Unmarshal(text, data) // This makes a copy that can be changed.
	switch data := data.(type) {
	case *events.StepsRequested:
		for i := range data.Steps {
			data.Steps[i].Instruction = ""
		}
	case *events.QuestionAsked:
		if data.Kind != events.AskSignal {
			data.Text = ""
		}
		for i, option := range data.Options {
			if slices.Contains(ownOptions, option.ID) {
				data.Options[i] = events.Option{ID: option.ID}
			}
		}
	case *events.RunFailed:
		data.Reason = ""
	}
	if r := s.Last(); r != nil {
		protocolOf(r).RemoveWording(data)
	}
	text, _ = json.Marshal(data)
	return gjson.ParseBytes(text)
}

// difference names the first place at which two JSON values differ.
func difference(path string, got, want gjson.Result) string {
	if got.Raw == want.Raw {
		return ""
	}
	if got.Type == gjson.JSON && want.Type == gjson.JSON {
		for _, side := range []gjson.Result{got, want} {
			for key := range side.ForEach {
				name := gjson.Escape(key.String())
				if found := difference(path+"."+key.String(), got.Get(name), want.Get(name)); found != "" {
					return found
				}
			}
		}
	}
	shown := func(value gjson.Result) string {
		if !value.Exists() {
			return "absent"
		}
		return fmt.Sprintf("%.120s", value.Raw)
	}
	return fmt.Sprintf("%s is %s, but the rules give %s", path, shown(got), shown(want))
}
