// Package amend holds the rules for changing or withdrawing one clause. Only the user may do that, so a request from
// anyone else becomes a question. It calls no model.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package amend

import (
	"strings"

	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// Protocol amends one clause.
type Protocol struct{ protocol.Defaults }

func (Protocol) Version() int { return 1 }

func (Protocol) Tasks() protocol.Tasks { return nil }

func (Protocol) HasSettings(started *events.RunStarted) bool { return started.Amend != nil }

func (Protocol) Request(started *events.RunStarted) []prompt.Block {
	return prompt.One("reason", started.Input)
}

// Thoughts gives the answer no thought, since it is about a clause and not about the reasoning.
func (Protocol) Thoughts(*projections.Run, events.Payload, func() string) []string { return nil }

func (Protocol) Next(r *projections.Run) events.Payload {
	result := &events.AmendResult{Amended: true, Channel: r.Started.Amend.AcceptedVia}
	if result.Channel == "" {
		if len(r.Questions) == 0 {
			return ask(r.Started)
		}
		result.Amended = r.Questions[0].Chose(events.OptionApprove)
		result.Channel = r.Questions[0].Answer.Channel
	}
	return &events.RunCompleted{Protocol: events.Amend, Amend: result}
}

// ask shows the clause whole, before and after, since the user accepts only what they were shown.
func ask(started *events.RunStarted) *events.QuestionAsked {
	v := text.Voice(started.Language)
	settings := started.Amend
	lines := []string{
		v.Say("May the clause %s be withdrawn?", "%s 조항을 철회해도 됩니까?", text.Line(settings.Was.ID)),
		v.Say("- It says: %s", "- 현재: %s", text.Line(verify.WholeText(&settings.Was, v))),
	}
	if settings.Now != nil {
		lines[0] = v.Say("May the clause %s be replaced?", "%s 조항을 바꿔도 됩니까?", text.Line(settings.Was.ID))
		lines = append(lines, v.Say("- It would say: %s", "- 변경 후: %s", text.Line(verify.WholeText(settings.Now, v))))
	}
	lines = append(lines, v.Say("- Why: %s", "- 이유: %s", text.Line(started.Input)))
	return &events.QuestionAsked{
		Kind: events.AskGate,
		Text: strings.Join(lines, "\n"),
		Options: []events.Option{
			{ID: events.OptionApprove, Label: v.Say("Amend it", "변경")},
			{ID: events.OptionReconsider, Label: v.Say("Keep it as it is", "그대로 유지")},
		},
	}
}
