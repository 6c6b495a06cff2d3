package think

import (
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
)

// ask returns the question about a signal. It offers the model's options, the recommended one first, and then skip.
// In the phase define, the first option is a proposal that the user can accept, modify or reject.
func ask(s *think.State, signal *think.Signal) *events.QuestionAsked {
	v := text.Voice(s.Started.Language)
	q := &events.QuestionAsked{
		Kind:     events.AskSignal,
		Phase:    phaseOf(s, signal),
		Signals:  []events.SignalID{signal.ID},
		About:    []string{signal.Thought},
		Text:     signal.Question,
		Evidence: signal.Evidence,
	}
	var labels []string
	for i, choice := range signal.Options {
		letter := string(rune('a' + i))
		q.Options = append(q.Options, events.Option{ID: letter, Label: choice.Label, Consequence: choice.Consequence})
		labels = append(labels, choice.Label)
	}
	if q.Phase == events.PhaseDefine {
		accept := q.Options[0]
		accept.ID = events.OptionAccept
		modify := events.Option{
			ID:          events.OptionModify,
			Label:       v.Say("Modify it", "고쳐 쓰기"),
			Consequence: v.Say("For example: %s", "예: %s", strings.Join(labels[1:], " / ")),
		}
		reject := events.Option{ID: events.OptionReject, Label: v.Say("Leave it undefined", "정하지 않고 두기")}
		var others []events.Option
		if offersEveryProposal(s) {
			others = q.Options[1:]
			modify.Consequence = ""
		}
		q.Options = slices.Concat([]events.Option{accept}, others, []events.Option{modify, reject})
	}
	if recorded := contradicted(s, signal); recorded != nil {
		q.Contradicts = recorded.Ref
		q.Options = []events.Option{
			{
				ID:          events.OptionKeep,
				Label:       recorded.Text,
				Consequence: v.Say("Keep %s. The request gives way.", "%s 유지. 요청을 그에 맞춥니다.", recorded.Ref),
			},
			{
				ID:          events.OptionReplace,
				Label:       labels[0],
				Consequence: v.Say("Replace %s with this, in its record.", "기록의 %s 조항을 이 내용으로 바꿉니다.", recorded.Ref),
			},
		}
	}
	q.Options = append(q.Options, events.Option{ID: events.OptionSkip, Label: v.Say("Skip", "건너뛰기")})
	return q
}

// contradicted returns the recorded clause that a signal says the request contradicts, or nil.
func contradicted(s *think.State, signal *think.Signal) (found *events.RecordedClause) {
	if signal.ID != "S1c" || !offersToReplace(s) {
		return nil
	}
	for _, recorded := range s.Settings.Records {
		// The longest ref wins, since 0003/D1 is also the start of 0003/D12.
		if strings.Contains(signal.Question, recorded.Ref) && (found == nil || len(recorded.Ref) > len(found.Ref)) {
			found = &recorded
		}
	}
	return found
}

// askPermission lists the Gates in one question, with what the user has decided about the action so far.
func askPermission(s *think.State, kind events.QuestionKind, gates []*think.Signal) events.Payload {
	v := text.Voice(s.Started.Language)
	approve := events.Option{
		ID:          events.OptionApprove,
		Label:       v.Say("Approve", "승인"),
		Consequence: v.Say("Accept these risks and go on.", "위험을 감수하고 계속합니다."),
	}
	reconsider := events.Option{
		ID:          events.OptionReconsider,
		Label:       v.Say("Reconsider", "재검토"),
		Consequence: v.Say("Stop here; nothing may be done.", "여기서 멈추고 아무것도 실행하지 않습니다."),
	}
	q := &events.QuestionAsked{
		Kind:    kind,
		Phase:   events.PhaseAttend,
		Signals: ids(gates),
		Options: []events.Option{approve, reconsider},
	}
	lines := []string{v.Say("This needs your approval.", "승인이 필요한 작업입니다.")}
	if kind == events.AskConfirm {
		lines[0] = v.Say(
			"Your answers have made the action more specific. Do you still approve it?",
			"답변으로 작업이 더 구체화되었습니다. 이대로도 승인하시겠습니까?")
	}
	var evidence []string
	for _, gate := range gates {
		line := "- " + think.SignalName(gate.ID, v) + ": “" + text.Line(gate.Evidence) + "”"
		if kind == events.AskGate {
			line += " — " + text.Line(gate.Question)
		}
		lines = append(lines, line)
		evidence = append(evidence, gate.Evidence)
		q.About = append(q.About, gate.Thought)
	}
	for i, answered := range actionAnswers(s) {
		if i == 0 {
			lines = append(lines, v.Say("As you have decided it:", "지금까지 정한 내용:"))
		}
		lines = append(lines, "- "+text.Line(answered.Text)+" → "+text.Line(answered.Said()))
	}
	q.Text = strings.Join(lines, "\n")
	q.Evidence = strings.Join(evidence, "\n")
	return q
}
