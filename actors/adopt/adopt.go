// Package adopt holds the rules for making a contract of some prose. The thinker draws out the clauses, code checks
// their quotations, and the user confirms them.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package adopt

import (
	"embed"
	"fmt"
	"strings"

	"github.com/ponder/ponder/actors/internal/evidence"
	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/adopt"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

//go:embed *.tmpl
var prompts embed.FS

var thinkerTasks = protocol.Tasks{events.TaskDraw: protocol.Define(prompts, "draw.tmpl", acceptDrawing)}

// Protocol makes a contract of some prose.
type Protocol struct{ protocol.Defaults }

func (Protocol) Version() int { return 1 }

func (Protocol) Tasks() protocol.Tasks { return thinkerTasks }

func (Protocol) HasSettings(started *events.RunStarted) bool {
	return started.Adopt != nil && len(started.Context) == 1
}

func (Protocol) Request(started *events.RunStarted) []prompt.Block {
	return prompt.One("title", started.Input)
}

func (Protocol) Checks(r *projections.Run, _ *run.Step) events.Checks {
	return events.Checks{Quotable: []string{r.Started.Context[0].Text}}
}

// Thoughts gives the answer no thought, since it is about the clauses and not about the reasoning.
func (Protocol) Thoughts(*projections.Run, events.Payload, func() string) []string { return nil }

func (Protocol) Next(r *projections.Run) events.Payload {
	s := r.Protocol.(*adopt.State)
	if s.Drawn == nil {
		return s.RequestOrFail(events.Thinker, events.TaskDraw)
	}
	result := &events.AdoptResult{Clauses: s.Clauses(), Adopted: len(s.Drawn.Clauses) > 0}
	if result.Adopted && !s.Settings.Plan {
		if len(s.Questions) == 0 {
			return askToConfirm(s)
		}
		result.Adopted = s.Questions[0].Chose(events.OptionApprove)
	}
	return &events.RunCompleted{Protocol: events.Adopt, Adopt: result}
}

func askToConfirm(s *adopt.State) *events.QuestionAsked {
	v := text.Voice(s.Started.Language)
	question := v.Say("Is this what %s demands?", "%s 문서가 요구하는 내용이 맞습니까?", text.Line(s.Started.Context[0].Name))
	return &events.QuestionAsked{
		Kind: events.AskGate,
		Text: question + "\n- " + strings.Join(s.Lines(v), "\n- "),
		Options: []events.Option{
			{ID: events.OptionApprove, Label: v.Say("Yes, hold changes to these", "예, 이 조항으로 검증")},
			{ID: events.OptionReconsider, Label: v.Say("No", "아니요")},
		},
	}
}

// acceptDrawing refuses a drawing unless each quotation is in the document.
func acceptDrawing(drawing events.Drawing, checks events.Checks) (events.Reply, error) {
	document := evidence.In(checks.Quotable...)
	for i, clause := range drawing.Clauses {
		if !document.Has(clause.Quotation) {
			return nil, fmt.Errorf("clauses[%d].quotation %.80q is not in the document; copy it exactly", i,
				clause.Quotation)
		}
	}
	return &events.ClausesDrawn{Drawing: drawing}, nil
}
