package service

import (
	"context"
	"fmt"

	"github.com/ponder/ponder/actors/orchestrator"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// A Mark is where a session stood when a call began. Narration is told from there on.
type Mark struct {
	Session  string
	Sequence int
	// Joined says that another process has the run, with its own models and limits.
	Joined bool
	// Masked lists the kinds of secret that were masked in what the caller gave.
	Masked []string
	// ReplacedBytes counts the bytes of a change that were replaced because they are not UTF-8.
	ReplacedBytes int
	limits        Limits // for a takeover, if the caller has joined another process's run
}

// execute carries out a command, and sees to it that someone does the steps that follow.
func (s *Service) execute(ctx context.Context, session string, command rules.Command) (Mark, error) {
	mark, pool, err := s.record(ctx, session, command)
	if err != nil {
		return mark, err
	}
	return mark, s.keepGoing(ctx, mark, pool)
}

// record carries out a command, and returns the pool that is to do the steps that follow, if any do.
func (s *Service) record(ctx context.Context, session string, command rules.Command) (Mark, string, error) {
	var pool string
	mark := Mark{Session: session, Masked: s.Mask(&command)}
	err := s.orchestrator.Execute(ctx, session, command, func(o orchestrator.Outcome) {
		mark.Sequence = o.Before
		pool = runningIn(o.Session)
	})
	return mark, pool, err
}

// runningIn is the pool that has the session's run, or empty if no run needs one now.
func runningIn(state *projections.Session) string {
	if state.Status() != run.Running {
		return ""
	}
	return state.Last().Assignment.Pool
}

// keepGoing takes a run over if the pool that has it is dead.
func (s *Service) keepGoing(ctx context.Context, mark Mark, pool string) error {
	session := mark.Session
	if pool == "" || pool == s.pool || s.orchestrator.Nudge(ctx, pool, session) {
		return nil
	}
	if _, err := s.resume(ctx, session, mark.limits); err != nil {
		//nolint:errorlint // The cause is not wrapped. This is no refusal, since the caller's command was recorded.
		return fmt.Errorf("session %s is saved, but cannot go on until it is resumed: %v", session, err)
	}
	return nil
}

// Resume goes on with a run that was interrupted or has failed. A run that a
// live process is working on is joined, not taken from it.
func (s *Service) Resume(ctx context.Context, session string, limits Limits) (Mark, error) {
	session, err := s.Resolve(ctx, session)
	if err != nil {
		return Mark{}, err
	}
	return s.resume(ctx, session, limits)
}

func (s *Service) resume(ctx context.Context, session string, limits Limits) (Mark, error) {
	var command rules.Resume
	var status run.Status
	mark := Mark{Session: session, limits: limits}
	// Settling first lets a run that died with its end in sight finish with no model at all.
	err := s.orchestrator.Execute(ctx, session, rules.Settle{}, func(o orchestrator.Outcome) {
		mark.Sequence = len(o.Session.Events)
		status = o.Session.Status()
		if r := o.Session.Last(); r != nil {
			command.Assignment = r.Assignment
		}
	})
	if err != nil {
		return mark, err
	}
	if err := limits.apply(&command.Assignment); err != nil {
		return mark, err
	}
	command.From = command.Pool
	command.Again = status == run.Running && s.orchestrator.Imported(ctx, session)
	if status == run.Running && !command.Again && s.orchestrator.Nudge(ctx, command.From, session) {
		mark.Joined = true
		return mark, nil
	}
	if status == run.Running || status == run.Waiting || status == run.Failed {
		done, err := s.admit()
		if err != nil {
			return mark, err
		}
		defer done()
		if command.Assignment, err = s.assign(command.Assignment); err != nil {
			return mark, err
		}
	}
	return mark, s.orchestrator.Execute(ctx, session, command, nil)
}

// Continue is like [Service.Resume], but leaves a run that waits for a reply or an answer with the model that it has.
func (s *Service) Continue(ctx context.Context, session string) (Mark, error) {
	status, err := s.Status(ctx, session)
	if err != nil || status.Status == run.Waiting {
		return Mark{Session: status.Session, Sequence: status.Sequence}, err
	}
	return s.resume(ctx, status.Session, Limits{})
}

// Submit gives an open step its reply, or the reason why it has none.
func (s *Service) Submit(ctx context.Context, session string, command rules.Submit) (Mark, error) {
	var f cleaner
	command.Fail = f.text("the reason", command.Fail)
	if len(command.Reply) > events.MaxTextBytes {
		f.fail(TooLong("the reply"))
	}
	if f.err != nil {
		return Mark{}, f.err
	}
	session, err := s.Resolve(ctx, session)
	if err != nil {
		return Mark{}, err
	}
	if err := s.checkExcerpts(ctx, session, &command); err != nil {
		return Mark{}, err
	}
	return s.execute(ctx, session, command)
}

// Answer answers a question, and goes on with the run in this process if no other has it.
func (s *Service) Answer(ctx context.Context, session string, answer rules.Answer) (Mark, error) {
	var f cleaner
	if answer.Text = f.text("the answer", answer.Text); f.err != nil {
		return Mark{}, f.err
	}
	return s.command(ctx, session, answer)
}

// Choose records which move of a debate the user took.
func (s *Service) Choose(ctx context.Context, session string, choice rules.Choose) (Mark, error) {
	return s.command(ctx, session, choice)
}

// Cancel ends a run for good, and aborts its calls in whichever process is making them.
func (s *Service) Cancel(ctx context.Context, session string) (Mark, error) {
	return s.command(ctx, session, rules.Cancel{})
}

func (s *Service) command(ctx context.Context, session string, command rules.Command) (Mark, error) {
	session, err := s.Resolve(ctx, session)
	if err != nil {
		return Mark{}, err
	}
	return s.execute(ctx, session, command)
}
