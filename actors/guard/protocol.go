package guard

import (
	"strings"

	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
)

// Protocol is the Gate for one shell command. Its run has no step. It asks the user one question, unless the host
// does that itself.
type Protocol struct{ protocol.Defaults }

func (Protocol) Version() int { return 1 }

func (Protocol) Tasks() protocol.Tasks { return nil }

func (Protocol) HasSettings(started *events.RunStarted) bool { return started.Guard != nil }

func (Protocol) Request(started *events.RunStarted) []prompt.Block {
	return prompt.One("command", started.Input)
}

func (Protocol) Next(r *projections.Run) events.Payload {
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
	once := v.Say("It may run once, in this folder.", "이 폴더에서 한 번 실행할 수 있습니다.")
	if started.Guard.AnyFolder {
		once = v.Say("It may run once. The agent can choose another folder, and its host does not say if it has.",
			"한 번 실행할 수 있습니다. 에이전트가 다른 폴더를 고를 수 있고, 호스트는 이를 알려 주지 않습니다.")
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
				Consequence: once,
			},
			{ID: events.OptionReconsider, Label: v.Say("Refuse", "거부")},
		},
	}
}
