package main

import (
	"context"
	"errors"

	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/terminal"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

// advanceRun opens the service, executes a command that starts or continues a run, and then follows that run.
func (a *app) advanceRun(ctx context.Context, command func(*service.Service) (service.Checkpoint, error)) error {
	return a.useService(ctx, a.config(), func(s *service.Service) error {
		checkpoint, err := command(s)
		if err != nil {
			return err
		}
		if checkpoint.Joined {
			a.stderr.Say("[Joined] Another process has this run. Your model and limits apply only if that one dies.")
		}
		return a.follow(ctx, s, checkpoint)
	})
}

// follow shows a run's progress until the run ends or waits, and then prints its status.
// Unless the run succeeded, the error is the exit code for that status.
func (a *app) follow(ctx context.Context, s *service.Service, checkpoint service.Checkpoint) error {
	if len(checkpoint.Masked) > 0 {
		a.stderr.Complain("warning", "masked before it was stored or sent: "+text.Join(checkpoint.Masked)+
			" (--keep-secrets turns this off)")
	}
	a.warnOfReplaced("the change", checkpoint.ReplacedBytes)
	status, err := a.waitAndAsk(ctx, s, checkpoint)
	return a.finish(ctx, status, err)
}

// finish prints the status at which this process has stopped following a run, and returns the exit code for it.
func (a *app) finish(ctx context.Context, status service.Status, err error) error {
	if err != nil {
		return a.reportInterruption(ctx, status, err)
	}
	if err := a.print(status); err != nil {
		return err
	}
	switch {
	case status.Status == run.Waiting:
		return exitWaiting
	case status.Status == run.Failed || status.Status == run.Cancelled:
		return exitFailed
	case status.Halted():
		return exitHalted
	case status.Blocks():
		return exitDoesNotFit
	}
	return nil
}

// waitAndAsk waits until a run ends or needs something that this process cannot supply.
// If a person is at the terminal, it asks them each round of questions and records the answers.
func (a *app) waitAndAsk(
	ctx context.Context, s *service.Service, checkpoint service.Checkpoint,
) (service.Status, error) {
	for {
		progress := a.stderr.Progress()
		status, err := s.Wait(ctx, checkpoint, progress.Update)
		progress.Stop()
		if err != nil || status.Question == nil || a.ask == nil {
			return status, err
		}
		if err := a.askRound(ctx, s, status); err != nil {
			return status, err
		}
		checkpoint.Sequence = status.Sequence
	}
}

// reportInterruption prints why this process stopped following a run and how to resume it, and returns the exit code.
func (a *app) reportInterruption(ctx context.Context, status service.Status, cause error) error {
	code := exitFailed
	status.Error = cause.Error()
	if ctx.Err() != nil || errors.Is(cause, terminal.ErrInterrupted) {
		code = exitInterrupted
		status.Error = "interrupted; what was recorded is kept"
	}
	status.Interrupted = true
	status.Working = nil
	status.Question = nil
	status.Questions = nil
	if err := a.print(status); err != nil {
		return err
	}
	return code
}
