package service

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections/run"
)

// A Checkpoint is where a session stood when a call began. Narration is told from there on.
type Checkpoint struct {
	Session  string
	Sequence int
	// Protocol is that of the run which a call has started.
	Protocol events.Protocol
	// Joined says that another process has the run, with its own models and limits.
	Joined bool
	// Masked lists the kinds of secret that were masked in what the caller gave.
	Masked []string
	// ReplacedBytes counts the bytes of a change that were replaced because they are not UTF-8.
	ReplacedBytes int
	limits        Limits // for a takeover, if the caller has joined another process's run
}

// execute carries out a command, and sees to it that someone does the steps that follow.
func (s *Service) execute(ctx context.Context, session string, command rules.Command) (Checkpoint, error) {
	checkpoint, pool, err := s.record(ctx, session, command)
	if err != nil {
		return checkpoint, err
	}
	return checkpoint, s.keepGoing(ctx, checkpoint, pool)
}

// record carries out a command, and returns the pool that is to do the steps that follow, if any do.
func (s *Service) record(ctx context.Context, session string, command rules.Command) (Checkpoint, string, error) {
	var pool string
	checkpoint := Checkpoint{Session: session, Masked: s.Mask(&command)}
	err := s.Orchestrator.Execute(ctx, session, command, func(o orchestrator.Outcome) {
		checkpoint.Sequence = o.Before
		pool = store.RunningIn(o.Session)
	})
	return checkpoint, pool, err
}

// keepGoing takes a run over if the pool that has it is dead.
func (s *Service) keepGoing(ctx context.Context, checkpoint Checkpoint, pool string) error {
	session := checkpoint.Session
	if pool == "" || pool == s.pool || s.Orchestrator.Nudge(ctx, pool, session) {
		return nil
	}
	if _, err := s.resume(ctx, session, checkpoint.limits); err != nil {
		//nolint:errorlint // The cause is not wrapped. This is no refusal, since the caller's command was recorded.
		return fmt.Errorf("session %s is saved, but cannot go on until it is resumed: %v", session, err)
	}
	return nil
}

// Resume goes on with a run that was interrupted or has failed. A run that a
// live process is working on is joined, not taken from it.
func (s *Service) Resume(ctx context.Context, session string, limits Limits) (Checkpoint, error) {
	session, err := s.Resolve(ctx, session)
	if err != nil {
		return Checkpoint{}, err
	}
	return s.resume(ctx, session, limits)
}

func (s *Service) resume(ctx context.Context, session string, limits Limits) (Checkpoint, error) {
	if checkpoint, restarted, err := s.restartOutdated(ctx, session); restarted || err != nil {
		return checkpoint, err
	}
	var command rules.Resume
	var status run.Status
	checkpoint := Checkpoint{Session: session, limits: limits}
	// Settling first lets a run that died with its end in sight finish with no model at all.
	err := s.Orchestrator.Execute(ctx, session, rules.Settle{}, func(o orchestrator.Outcome) {
		checkpoint.Sequence = len(o.Session.Events)
		status = o.Session.Status()
		if r := o.Session.Last(); r != nil {
			command.Assignment = r.Assignment
		}
	})
	if err != nil {
		return checkpoint, err
	}
	if err := limits.apply(&command.Assignment); err != nil {
		return checkpoint, err
	}
	command.From = command.Pool
	command.Again = status == run.Running && s.Orchestrator.Imported(ctx, session)
	if status == run.Running && !command.Again && s.Orchestrator.Nudge(ctx, command.From, session) {
		checkpoint.Joined = true
		return checkpoint, nil
	}
	if status == run.Running || status == run.Waiting || status == run.Failed {
		done, err := s.admit()
		if err != nil {
			return checkpoint, err
		}
		defer done()
		if command.Assignment, err = s.assign(command.Assignment); err != nil {
			return checkpoint, err
		}
	}
	return checkpoint, s.Orchestrator.Execute(ctx, session, command, nil)
}

// Continue is like [Service.Resume], but leaves a run that waits for a reply or an answer with the model that it has.
func (s *Service) Continue(ctx context.Context, session string) (Checkpoint, error) {
	status, err := s.Status(ctx, session)
	if err != nil || status.Status == run.Waiting {
		return Checkpoint{Session: status.Session, Sequence: status.Sequence}, err
	}
	return s.resume(ctx, status.Session, Limits{})
}

// Submit gives an open step its reply, or the reason why it has none.
func (s *Service) Submit(ctx context.Context, session string, command rules.Submit) (Checkpoint, error) {
	var f cleaner
	command.Fail = f.text("the reason", command.Fail)
	if len(command.Reply) > events.MaxTextBytes {
		f.fail(TooLong("the reply"))
	}
	if f.err != nil {
		return Checkpoint{}, f.err
	}
	session, err := s.Resolve(ctx, session)
	if err != nil {
		return Checkpoint{}, err
	}
	if _, restarted, err := s.restartOutdated(ctx, session); restarted || err != nil {
		return Checkpoint{}, cmp.Or(err, actors.Refuse(actors.ErrConflict,
			"this verification began under older rules, so it has started again; "+
				"get its status, and answer the new step"))
	}
	if err := s.checkExcerpts(ctx, session, &command); err != nil {
		return Checkpoint{}, err
	}
	command.Seen = s.see(ctx, session, command)
	return s.execute(ctx, session, command)
}

// Answer answers a question, and goes on with the run in this process if no other has it.
func (s *Service) Answer(ctx context.Context, session string, answer rules.Answer) (Checkpoint, error) {
	var f cleaner
	if answer.Text = f.text("the answer", answer.Text); f.err != nil {
		return Checkpoint{}, f.err
	}
	return s.command(ctx, session, answer)
}

// Choose records which move of a debate the user took.
func (s *Service) Choose(ctx context.Context, session string, choice rules.Choose) (Checkpoint, error) {
	return s.command(ctx, session, choice)
}

// Cancel ends a run for good, and aborts its calls in whichever process is making them.
func (s *Service) Cancel(ctx context.Context, session string) (Checkpoint, error) {
	return s.command(ctx, session, rules.Cancel{})
}

func (s *Service) command(ctx context.Context, session string, command rules.Command) (Checkpoint, error) {
	session, err := s.Resolve(ctx, session)
	if err != nil {
		return Checkpoint{}, err
	}
	return s.execute(ctx, session, command)
}
