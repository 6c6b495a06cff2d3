package verify

import (
	"embed"
	"strings"

	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/verify"
)

//go:embed *.tmpl
var prompts embed.FS

// Protocol checks a change against its contract.
type Protocol struct{ protocol.Defaults }

func (Protocol) Version() int { return 1 }

func (Protocol) HasSettings(started *events.RunStarted) bool {
	return started.Verify != nil && len(started.Verify.Clauses) > 0 && len(started.Verify.Parts) > 0
}

func (Protocol) Request(started *events.RunStarted) []prompt.Block {
	return prompt.One("request", started.Input)
}

func (Protocol) Next(r *projections.Run) events.Payload {
	return next(r.Protocol.(*verify.State))
}

func (Protocol) Tasks() protocol.Tasks { return questionerTasks }

func (Protocol) Show(s *projections.Session, input events.Input) []prompt.Block {
	started, ok := s.Event(input.Event).Data.(*events.RunStarted)
	if !ok || started.Verify == nil {
		return nil
	}
	settings := started.Verify
	if input.Part == events.PartClauses {
		return showClauses(settings.Clauses)
	}
	if input.Index < 0 || input.Index >= len(settings.Parts) {
		return nil
	}
	blocks := prompt.One("change", settings.Parts[input.Index])
	if len(settings.LeftOut) > 0 {
		var paths []string
		for _, file := range settings.LeftOut[:min(len(settings.LeftOut), 40)] {
			paths = append(paths, file.Path+" ("+file.Reason+")")
		}
		blocks = append(blocks, prompt.Block{Tag: "changed_but_not_shown", Text: strings.Join(paths, "\n")})
	}
	return blocks
}

func showClauses(clauses []events.Clause) []prompt.Block {
	var lines []string
	for _, clause := range clauses {
		kind := ""
		if clause.Boundary && clause.ID != "boundary" {
			kind = " (a boundary)"
		}
		lines = append(lines, clause.ID+kind+": "+clause.Text)
	}
	return prompt.One("clauses", strings.Join(lines, "\n"))
}

func (Protocol) Checks(r *projections.Run, step *run.Step) events.Checks {
	return Checks(r.Protocol.(*verify.State), step)
}

// RemoveWording blanks the reasons of broken clauses, since Ponder words those that are about a protected path.
func (Protocol) RemoveWording(data events.Payload) {
	if completed, ok := data.(*events.RunCompleted); ok && completed.Verify != nil {
		for i, clause := range completed.Verify.Clauses {
			if clause.Verdict == events.VerdictBroken {
				completed.Verify.Clauses[i].Reason = ""
			}
		}
	}
}
