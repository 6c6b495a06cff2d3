package service

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
)

// A Gate is a shell command that a hook has stopped.
type Gate struct {
	// Conversation tells one agent's conversation from another's.
	Conversation string
	Command      string
	Language     events.Language
	events.GuardSettings
}

// approvalLasts is how long an approval that has not been used stays good.
const approvalLasts = time.Hour

// Session is the same whenever one conversation runs one command in one folder. That is what ties an approval to them.
func (g Gate) Session() string {
	return store.GatePrefix + derivedID(g.Host, g.Conversation, g.Folder, g.Command)
}

// Raise logs a Gate, and returns the id of its open question, if it has one. But if the user has approved this very
// command, Raise uses the approval up and says that the command may pass.
func (s *Service) Raise(ctx context.Context, gate Gate) (mayPass bool, question string, err error) {
	session := gate.Session()
	var approved bool
	read := func(state *projections.Session) {
		r := state.Last()
		if r == nil {
			return
		}
		if q := r.Asking(); q != nil {
			question = q.ID
		}
		approved = r.Result != nil && r.Result.Guard != nil && r.Result.Guard.Outcome == events.GuardApproved &&
			time.Since(state.Event(r.CompletedAt).Time) < approvalLasts
	}
	if err := s.View(ctx, session, read); err != nil || question != "" {
		return false, question, err
	}
	if approved {
		if err := s.Release(ctx, gate); !errors.Is(err, actors.ErrRefused) {
			return err == nil, "", err
		}
	}
	s.Mask(&gate) // This comes before the cut, which could leave half of a secret unrecognised.
	started := events.RunStarted{
		Protocol:   events.Guard,
		Language:   gate.Language,
		Input:      firstBytes(gate.Command, 4000),
		Assignment: events.Assignment{Models: events.Models{Deep: events.Host, Standard: events.Host}},
		Guard:      &gate.GuardSettings,
	}
	started.Guard.Folder = firstBytes(gate.Folder, 1000)
	for i, risk := range gate.Risks {
		started.Guard.Risks[i].Command = text.Clip(risk.Command, 300)
	}
	if _, err := s.execute(ctx, session, rules.Start{RunStarted: started}); err != nil {
		return false, "", err
	}
	err = s.View(ctx, session, read)
	return false, question, err
}

// Release records that a Gate's command has gone through. It is refused if the command may not, or has already.
func (s *Service) Release(ctx context.Context, gate Gate) error {
	_, err := s.execute(ctx, gate.Session(), rules.Release{})
	return err
}

func firstBytes(words string, bytes int) string {
	if len(words) <= bytes {
		return words
	}
	return strings.ToValidUTF8(words[:bytes], "") + " … (cut)"
}
