package protocols

import (
	"strings"

	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/task"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
)

// A guard run has no step. It asks the user one question, unless the host does that itself.
type guardProtocol struct{ Defaults }

func (guardProtocol) Version() int { return 1 }

func (guardProtocol) Tasks() map[events.Task]task.Definition { return nil }

func (guardProtocol) HasSettings(started *events.RunStarted) bool { return started.Guard != nil }

func (guardProtocol) Request(started *events.RunStarted) []prompt.Block {
	return prompt.One("command", started.Input)
}

func (guardProtocol) Next(r *projections.Run) events.Payload {
	result := &events.GuardResult{Outcome: events.GuardLeftToHost}
	if !r.Started.Guard.HostAsks {
		if len(r.Questions) == 0 {
			return askToRun(r.Started)
		}
		result = &events.GuardResult{Outcome: events.GuardRefused, Channel: r.Questions[0].Answer.Channel}
		if r.Questions[0].Chose(events.OptionApprove) {
			result.Outcome = events.GuardApproved
		}
	}
	return &events.RunCompleted{Protocol: events.Guard, Guard: result}
}

func askToRun(started *events.RunStarted) *events.QuestionAsked {
	v := text.Voice(started.Language)
	lines := []string{
		v.Say("May the agent run this command?", "에이전트가 이 명령을 실행해도 됩니까?"),
		"$ " + strings.ReplaceAll(started.Input, "\n", "\n  "),
		v.Say("In: %s", "폴더: %s", text.Line(started.Guard.Folder)),
	}
	for _, risk := range started.Guard.Risks {
		lines = append(lines, "- “"+text.Line(risk.Command)+"”: "+text.Line(risk.Reason))
	}
	return &events.QuestionAsked{
		Kind:     events.AskGate,
		Signals:  []events.SignalID{events.Irreversible},
		Text:     strings.Join(lines, "\n"),
		Evidence: started.Input,
		Options: []events.Option{
			{
				ID:          events.OptionApprove,
				Label:       v.Say("Approve", "승인"),
				Consequence: v.Say("It may run once, in this folder.", "이 폴더에서 한 번 실행할 수 있습니다."),
			},
			{ID: events.OptionReconsider, Label: v.Say("Refuse", "거부")},
		},
	}
}
