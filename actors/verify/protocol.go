package verify

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

//go:embed *.tmpl
var prompts embed.FS

// Protocol checks a change against its contract.
type Protocol struct{ protocol.Defaults }

func (Protocol) Version() int { return 2 }

func (Protocol) HasSettings(started *events.RunStarted) bool {
	settings := started.Verify
	return settings != nil && len(settings.Parts) > 0 && (len(settings.Clauses) > 0 || settings.NoModel)
}

func (Protocol) Request(started *events.RunStarted) []prompt.Block {
	return prompt.One("request", started.Input)
}

func (Protocol) Next(r *projections.Run) events.Payload {
	return next(r.Protocol.(*verify.State))
}

func (Protocol) Tasks() protocol.Tasks { return questionerTasks }

func (Protocol) Show(s *projections.Session, input events.Input) []prompt.Block {
	if checked, ok := s.Event(input.Event).Data.(*events.ChangeChecked); ok {
		return showReview(checked.Review)
	}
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
	for _, edit := range verify.TestEditsIn(*settings, input.Index) {
		heading := fmt.Sprintf("%s, %s: %s\n", edit.ID, edit.Path, verify.TestEditName(edit.Kind, ""))
		blocks = append(blocks, prompt.Block{Tag: "test_edit", Text: heading + edit.Text})
	}
	var names []string
	for _, file := range slices.Concat(settings.LeftOut, settings.Unread) {
		names = append(names, file.Path+" ("+file.Reason+")")
	}
	if len(names) > maxNamed {
		names = append(names[:maxNamed], fmt.Sprintf("and %d more", len(names)-maxNamed))
	}
	if len(names) > 0 {
		blocks = append(blocks, prompt.Block{Tag: "changed_but_not_shown", Text: strings.Join(names, "\n")})
	}
	return blocks
}

// maxNamed is how many of the files that are not shown the judge is told of by name.
const maxNamed = 200

// showReview shows what the review of one part has found for each clause.
func showReview(review events.Review) []prompt.Block {
	var notes []string
	for _, check := range review.Clauses {
		notes = append(notes, fmt.Sprintf("%s (%s): %s\n%s", check.ID, check.Verdict, check.Reason, check.Evidence))
	}
	return prompt.One("notes_on_one_part", strings.Join(notes, "\n"))
}

func showClauses(clauses []events.Clause) []prompt.Block {
	var lines []string
	for _, clause := range clauses {
		kind := ""
		if clause.Boundary && clause.ID != "boundary" {
			kind = " (a boundary)"
		}
		if clause.From != nil && clause.From.Why != events.PickedAdded {
			kind = " (a boundary: an earlier decision, which this change must not undo)"
		}
		line := clause.ID + kind + ": " + text.Line(clause.Text)
		if len(clause.Paths) > 0 {
			line += " (protected paths: " + text.Join(clause.Paths) + ")"
		}
		if clause.Check != "" {
			line += " (check: " + text.Line(clause.Check) + ")"
		}
		lines = append(lines, line)
	}
	return prompt.One("clauses", strings.Join(lines, "\n"))
}

func (Protocol) Checks(r *projections.Run, step *run.Step) events.Checks {
	return checksOf(r.Protocol.(*verify.State), step)
}

// Annotate gives an audit what Ponder saw beside a review, since that cannot be seen again.
func (Protocol) Annotate(_ *projections.Run, reply, stored events.Reply) {
	if was, audited := stored.(*events.ChangeChecked); audited {
		reply.(*events.ChangeChecked).Seen = was.Seen
	}
}

// Thoughts gives a review one thought. An answer about an edit adds none.
func (p Protocol) Thoughts(r *projections.Run, data events.Payload, newID func() string) []string {
	if _, isAnswer := data.(*events.QuestionAnswered); isAnswer {
		return nil
	}
	return p.Defaults.Thoughts(r, data, newID)
}

// RemoveWording blanks the reasons of clauses that are not met, since Ponder words those that code has decided.
func (Protocol) RemoveWording(data events.Payload) {
	if completed, ok := data.(*events.RunCompleted); ok && completed.Verify != nil {
		for i, clause := range completed.Verify.Clauses {
			if clause.Verdict != events.VerdictMet {
				completed.Verify.Clauses[i].Reason = ""
			}
		}
	}
}
