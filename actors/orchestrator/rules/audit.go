package rules

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
)

// A Fault is the first event of a session that the rules would not have written.
type Fault struct {
	Sequence int
	Type     string
	Problem  string
}

func (f *Fault) Error() string {
	return fmt.Sprintf("event %d (%s) is wrong: %s", f.Sequence, f.Type, f.Problem)
}

// Audit decides a session again from its recorded replies and answers: every
// score, request, stop, skip, Gate and result. The error is a [*Fault].
// unchecked says what this version cannot recompute, and so has only read.
func Audit(id string, all []events.Event) (unchecked []string, err error) {
	s := &projections.Session{ID: id}
	for _, e := range all {
		r := s.Last()
		if started, ok := e.Data.(*events.RunStarted); ok && started.Rules != Version {
			unchecked = append(unchecked, fmt.Sprintf("run %d was decided by rules version %d, and this is %d", started.Run, started.Rules, Version))
		} else if s.Unknown == "" && (r == nil || r.Started.Rules == Version) {
			if problem := recompute(s, e); problem != "" {
				return unchecked, &Fault{e.Sequence, e.Data.EventType(), problem}
			}
		}
		if err := s.Evolve(e); err != nil {
			return unchecked, &Fault{e.Sequence, e.Data.EventType(), err.Error()}
		}
	}
	if s.Unknown != "" {
		unchecked = append(unchecked, "everything from "+s.Unknown+" on, which a later version wrote")
	}
	return unchecked, nil
}

// recompute says how an event differs from what the rules make of the session before it.
func recompute(s *projections.Session, e events.Event) string {
	switch e.Data.(type) {
	case *events.SessionForked, *events.Unknown:
		return "" // these can come anywhere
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
	}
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
	return difference("data", unworded(e.Data), unworded(want.Data))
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
		start := Start{*data}
		if data.Think != nil && data.Think.Verifies != 0 {
			start.Input = ""
		}
		return start, true
	case *events.StepFailed:
		return Deliver{pool, e.Source, events.WorkDone{Receipt: data.Receipt, Failure: &data.Failure}}, true
	case events.Reply:
		done := events.WorkDone{Receipt: *data.Closes()}
		done.Reply, _ = json.Marshal(data) // a payload always encodes
		if looker, ok := data.(events.Looker); ok {
			done.Looked = *looker.Looking()
		}
		return Deliver{pool, e.Source, done}, true
	case *events.QuestionAnswered:
		return Answer{data.Question, data.Option, data.Text, data.Channel}, true
	case *events.MoveChosen:
		return Choose{data.Run, string(data.Persona), data.Channel}, true
	case *events.RunResumed:
		return Resume{data.Assignment, pool}, true
	case *events.RunCancelled:
		return Cancel{}, true
	case *events.SessionOpened, *events.ThoughtsAdded, *events.ThoughtsPruned, *events.StrategySwitched:
		return nil, false
	}
	return nil, true
}

// unworded is a payload less Ponder's own wording, which a release may improve without changing a decision.
func unworded(data events.Payload) gjson.Result {
	text, _ := json.Marshal(data)
	data = events.NewPayload(data.EventType())
	_ = json.Unmarshal(text, data) // a copy
	switch data := data.(type) {
	case *events.StepsRequested:
		for i := range data.Steps {
			data.Steps[i].Instruction = ""
		}
	case *events.QuestionAsked:
		if data.Kind != events.AskSignal {
			data.Text = ""
		}
		for i, o := range data.Options {
			if slices.Contains([]string{events.OptionSkip, events.OptionApprove, events.OptionReconsider, events.OptionModify, events.OptionReject}, o.ID) {
				data.Options[i] = events.Option{ID: o.ID}
			}
		}
	case *events.RequestScanned:
		for i := range data.Literal {
			data.Literal[i].Question = ""
		}
	case *events.RunFailed:
		data.Reason = ""
	case *events.RunCompleted:
		if data.Think != nil {
			data.Think.NextSteps = nil
		}
		if data.Unstuck != nil && data.Unstuck.Routed != nil {
			data.Unstuck.Routed.Reason = ""
		}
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
