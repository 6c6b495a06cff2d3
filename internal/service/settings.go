package service

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/actors/socratic"
	"github.com/ponder/ponder/actors/think"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/check"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections/text"
)

func readSocratic(r Start, f *cleaner, started *events.RunStarted) {
	started.Input = f.required("the question", r.Input)
	settings := socratic.Defaults()
	if r.MaxRounds != nil {
		if settings.MaxRounds = *r.MaxRounds; settings.MaxRounds < 0 || settings.MaxRounds > maxItems {
			f.fail(invalid("max-rounds must be from 0 to %d, not %d", maxItems, settings.MaxRounds))
		}
	}
	if r.Threshold != nil {
		if settings.Threshold = events.ScoreOf(*r.Threshold); !(*r.Threshold >= 0 && *r.Threshold <= 1) {
			f.fail(invalid("threshold must be from 0 to 1, not %v", *r.Threshold))
		}
	}
	switch strings.ToLower(r.OnStall) {
	case "":
	case string(events.Unstuck):
		settings.RoundsAfterStall = socratic.RoundsAfterStall
	default:
		f.fail(invalid("on-stall must be unstuck, not %.40q", r.OnStall))
	}
	started.Socratic = &settings
}

func readThink(r Start, f *cleaner, started *events.RunStarted) {
	// A result may be checked against the request of an earlier run in the session.
	verifiesEarlier := r.Result != nil && r.Session+r.Preferred != "" && strings.TrimSpace(r.Input) == ""
	if !verifiesEarlier {
		started.Input = f.required("the request", r.Input)
	}
	settings := think.Defaults()
	if r.Full {
		if settings = think.Full(); len(r.Phases) > 0 {
			f.fail(invalid("give full or phase, not both"))
		}
	}
	if r.Run != 0 {
		if !verifiesEarlier {
			f.fail(invalid("run goes with a session and a result, and with no request"))
		}
		settings.Verifies = r.Run
		settings.NamedRun = true
	}
	settings.DryRun = r.DryRun
	settings.Quiet = r.Quiet
	settings.OneByOne = r.OneByOne
	settings.StrictGates = r.StrictGates
	f.fits("phases", len(r.Phases))
	names := strings.ReplaceAll(strings.ToLower(strings.Join(r.Phases, " ")), ",", " ")
	for name := range strings.FieldsSeq(names) {
		phase := events.Phase(name)
		if number, err := strconv.Atoi(name); err == nil && number >= 0 && number < len(events.Phases()) {
			phase = events.Phases()[number]
		}
		if !slices.Contains(events.Phases(), phase) {
			f.fail(invalid("%.40q is no phase: use %s", name, text.Join(events.Phases())))
		} else if !slices.Contains(settings.Phases, phase) {
			settings.Phases = append(settings.Phases, phase)
		}
	}
	if r.MaxQuestions != nil {
		if settings.MaxQuestions = *r.MaxQuestions; settings.MaxQuestions < 0 {
			f.fail(invalid("max-questions must be 0 or more, not %d", settings.MaxQuestions))
		}
	}
	if r.Result != nil {
		settings.Result = &events.Document{
			Name: f.text("a file's name", r.Result.Name),
			Text: f.required("the result", asTerminalShows(r.Result.Text)),
		}
	}
	started.Think = &settings
}

func readUnstuck(r Start, f *cleaner, started *events.RunStarted) {
	if r.Session == "" || strings.TrimSpace(r.Input) != "" { // A hook may have left the problem in the session.
		started.Input = f.required("the problem", r.Input)
	}
	settings := &events.UnstuckSettings{
		CurrentApproach: f.text("the approach", r.Approach),
		Persona:         strings.ToLower(f.text("the persona", r.Persona)),
		IfStuck:         r.IfStuck,
	}
	settings.Solo = r.Solo || settings.Persona != ""
	if f.fits("attempts", len(r.Attempts)) {
		for _, attempt := range r.Attempts {
			if attempt = f.text("an attempt", attempt); attempt != "" {
				settings.FailedAttempts = append(settings.FailedAttempts, attempt)
			}
		}
	}
	started.Unstuck = settings
}

// prepareThink shows the scan what the project's own records have settled, and notes what is dirty before the work
// begins. No other session reaches a prompt.
func (s *Service) prepareThink(
	ctx context.Context, _ *Start, folder workspace.Workspace, started *events.RunStarted,
) (err error) {
	if started.Input == "" {
		return nil
	}
	p := s.project(ctx, folder)
	defer p.Close()
	started.Think.Records = p.Shelf().Relevant(started.Input)
	if p.Tree != nil && p.Tree.Is(started.Repository.Root) {
		started.Think.Commands = check.Commands(p.Root)
		started.Think.ScanChecks = check.MayNameOne(started.Input)
		// If this fails, what was dirty counts as the task's work. That can never make a change fit.
		started.Think.Dirty, _ = p.Tree.Dirty(ctx)
	}
	return ctx.Err()
}
