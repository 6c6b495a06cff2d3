package service

import (
	"context"
	"errors"
	"slices"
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

// MaxGateBytes is the length of the longest command that the user is asked about. An approval must not cover text
// that was cut, or that is too long for anyone to read.
const MaxGateBytes = 4000

// approvalLasts is how long an approval that has not been used stays good.
const approvalLasts = time.Hour

// Session is the same whenever one conversation runs one command in one folder. That is what ties an approval to them.
func (g Gate) Session() string {
	return store.GatePrefix + derivedID(g.Host, g.Conversation, g.Folder, g.Command)
}

// Raise logs a Gate, unless it is open already. But if the user has approved this very command, Raise uses the
// approval up and says that the command may pass.
func (s *Service) Raise(ctx context.Context, gate Gate) (mayPass bool, err error) {
	open, approved, err := s.gateState(ctx, gate.Session())
	if err != nil || open {
		return false, err
	}
	if approved {
		if err := s.Release(ctx, gate); !errors.Is(err, actors.ErrRefused) {
			return err == nil, err
		}
	}
	return false, s.logGate(ctx, gate.Session(), gate)
}

// gateState reports whether a Gate awaits its answer, and whether it has an approval that is still good.
func (s *Service) gateState(ctx context.Context, session string) (open, approved bool, err error) {
	err = s.View(ctx, session, func(state *projections.Session) {
		r := state.Last()
		if r == nil {
			return
		}
		open = r.Asking() != nil
		approved = r.Result != nil && r.Result.Guard != nil && r.Result.Guard.Outcome == events.GuardApproved &&
			!isTooOld(state, r)
	})
	return open, approved, err
}

// isTooOld reports whether the approval that a completed run gave can no longer be used.
func isTooOld(state *projections.Session, r *projections.Run) bool {
	return time.Since(state.Event(r.CompletedAt).Time) >= approvalLasts
}

// markExpired sets Expired on each approval in a session that was not used in time. The caller must own the state.
func markExpired(state *projections.Session) {
	for _, r := range state.Runs {
		if gate, ok := r.Protocol.(*projections.GuardState); ok {
			gate.Expired = gate.HasUnusedApproval() && isTooOld(state, r)
		}
	}
}

func (s *Service) logGate(ctx context.Context, session string, gate Gate) error {
	gate.Risks = slices.Clone(gate.Risks)
	s.Mask(&gate) // This comes before any cut, which could leave half of a secret unrecognised.
	started := events.RunStarted{
		Protocol:   events.Guard,
		Language:   gate.Language,
		Input:      gate.Command,
		Assignment: events.Assignment{Models: events.Models{Deep: events.Host, Standard: events.Host}},
		Guard:      &gate.GuardSettings,
	}
	if gate.HostAsks { // The host shows the command itself, so this is only for the record.
		started.Input = firstBytes(gate.Command, MaxGateBytes)
	}
	for i, risk := range gate.Risks {
		started.Guard.Risks[i].Command = text.Clip(risk.Command, 300)
	}
	_, err := s.execute(ctx, session, rules.Start{RunStarted: started})
	if errors.Is(err, rules.ErrRunOpen) { // Another process has just logged it.
		return nil
	}
	return err
}

// Resolve returns the id of the session that a name stands for. If that is a Gate which a hook had to leave in the
// spool, because the log was busy, it is logged first. So every Gate can be approved.
func (s *Service) Resolve(ctx context.Context, name string) (string, error) {
	var late Gate
	if strings.HasPrefix(name, store.GatePrefix) && s.spool().Read(name, store.LateGate, &late) {
		open, _, err := s.gateState(ctx, name)
		if err == nil && !open {
			err = s.logGate(ctx, name, late)
		}
		if err != nil {
			return "", err
		}
		if err := s.spool().Remove(name, store.LateGate); err != nil {
			return "", err
		}
	}
	return s.Store.Resolve(ctx, name)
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
