package main

import (
	"context"
	"errors"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/terminal"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

// move gives a command that moves a run on, and follows the run from there.
func (a *app) move(ctx context.Context, command func(*service.Service) (service.Mark, error)) error {
	return a.use(ctx, a.config(), func(s *service.Service) error {
		mark, err := command(s)
		if err != nil {
			return err
		}
		if mark.Joined {
			a.stderr.Say("[Joined] Another process has this run. Your model and limits apply only if that one dies.")
		}
		return a.follow(ctx, s, mark)
	})
}

// follow shows a run that a command has moved until it ends or waits, and gives the exit code.
func (a *app) follow(ctx context.Context, s *service.Service, mark service.Mark) error {
	status, err := a.converse(ctx, s, mark)
	if err != nil {
		return a.interrupted(ctx, status, err)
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
	}
	return nil
}

// converse waits on a run, and puts its questions to whoever is there to answer them.
func (a *app) converse(ctx context.Context, s *service.Service, mark service.Mark) (service.Status, error) {
	for {
		progress := a.stderr.Progress()
		status, err := s.Wait(ctx, mark, progress.Update)
		progress.Stop()
		if err != nil || status.Question == nil || a.ask == nil {
			return status, err
		}
		var answer rules.Answer
		if answer, err = a.ask(ctx, status.Question, text.Voice(status.Language)); err != nil {
			return status, err
		}
		if _, err = s.Answer(ctx, mark.Session, answer); errors.Is(err, actors.ErrRefused) {
			a.stderr.Complain("ponder", err.Error()) // it may have been answered elsewhere meanwhile
		} else if err != nil {
			return status, err
		}
		mark.Sequence = status.Sequence
	}
}

// interrupted says how to go on with a run that this process has to leave.
func (a *app) interrupted(ctx context.Context, status service.Status, cause error) error {
	code := exitFailed
	status.Error = cause.Error()
	if ctx.Err() != nil || errors.Is(cause, terminal.ErrInterrupted) {
		code, status.Error = exitInterrupted, "interrupted; what was recorded is kept"
	}
	status.Interrupted, status.Working, status.Question = true, nil, nil
	if err := a.print(status); err != nil {
		return err
	}
	return code
}
