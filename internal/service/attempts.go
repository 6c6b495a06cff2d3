package service

import (
	"cmp"
	"context"
	"slices"

	graphrules "github.com/ponder/ponder/actors/graph"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/workspace"
)

// attemptTag marks a thought as a failed attempt, which an unstuck run in its session is shown.
const attemptTag = "failed-attempt"

// KeepAttempts begins a session with a problem and the attempts that have failed, and returns its id.
func (s *Service) KeepAttempts(ctx context.Context, problem string, attempts []string) (string, error) {
	session := NewID()
	commands := []rules.Command{rules.Open{Problem: problem}}
	for _, attempt := range attempts {
		thought := graphrules.Think{Content: attempt, Type: events.ObservationThought, Tags: []string{attemptTag}}
		commands = append(commands, rules.Think{Think: thought})
	}
	for _, command := range commands {
		if _, err := s.execute(ctx, session, command); err != nil {
			return "", err
		}
	}
	return session, nil
}

// prepareUnstuck gives a run the problem and the attempts that were kept in its session.
func (s *Service) prepareUnstuck(
	ctx context.Context, r *Start, _ workspace.Workspace, started *events.RunStarted,
) error {
	if r.Session == "" || r.Session == r.Preferred && started.Input != "" && !s.hasEvents(ctx, r.Session) {
		return nil
	}
	state, err := s.At(ctx, r.Session, 0)
	if err != nil {
		return err
	}
	var kept []string
	for _, node := range state.Graph.Nodes {
		if slices.Contains(node.Tags, attemptTag) && len(kept) < maxItems {
			kept = append(kept, node.Content)
		}
	}
	problem := ""
	if len(kept) > 0 {
		problem = state.Graph.Problem
	}
	for _, earlier := range state.Runs {
		if earlier.Started.Unstuck != nil && earlier.Result != nil {
			problem = earlier.Started.Input
			kept = nil // That run had them, and the rules show it to this one.
		}
	}
	if started.Input = cmp.Or(started.Input, problem); started.Input == "" {
		return invalid("the problem is empty")
	}
	started.Language = cmp.Or(started.Language, detectLanguage(started.Input))
	started.Unstuck.FailedAttempts = append(kept, started.Unstuck.FailedAttempts...)
	return nil
}

func (s *Service) hasEvents(ctx context.Context, session string) bool {
	has, _ := s.Has(ctx, session) // If the log cannot be read, starting the run will say so.
	return has
}
