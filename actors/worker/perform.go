package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/reply"
	"github.com/ponder/ponder/events"
)

// maxRepairs is how often a reply that fails its checks is sent back.
const maxRepairs = 2

// An attempt is one try at one step: a model call, and any further calls for look-ups and repairs.
type attempt struct {
	models    Models
	model     Model // the role's
	workspace Workspace
	offer     *events.WorkOffered
	turns     []string
	done      events.WorkDone
}

// perform asks the model until its reply passes the checks. Whatever happens, the result closes the step.
func perform(ctx context.Context, models Models, workspace Workspace, offer *events.WorkOffered) *events.WorkDone {
	model := models.of(offer.Role)
	timeout := time.Duration(offer.TimeoutSeconds) * time.Second
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if offer.TimeoutSeconds > 0 {
		go countDown(ctx, offer.TimeoutSeconds, cancel)
	}
	started := time.Now()
	a := attempt{
		models:    models,
		model:     model,
		workspace: workspace,
		offer:     offer,
		turns:     []string{offer.Prompt},
		done:      receipt(model, offer),
	}
	if a.lookupsLeft() > 0 {
		a.turns[0] += prompt.ForLookups(a.lookupsLeft())
	}
	err := a.converse(ctx)
	switch {
	case err == nil:
	case errors.Is(context.Cause(ctx), context.DeadlineExceeded):
		a.done.Failure = &events.Failure{Kind: events.FailureTimeout, Reason: fmt.Sprintf(
			"%s timed out: no reply within %s; %s", model.Name(), timeout, timeoutAdvice(err))}
	case !errors.As(err, &a.done.Failure):
		a.done.Failure = &events.Failure{Kind: events.FailureProvider, Reason: err.Error()}
	}
	a.done.DurationMS = int(time.Since(started).Milliseconds())
	return &a.done
}

// countDown counts seconds one by one, so that time spent stopped (Ctrl-Z) does not cost a reply that came in time.
func countDown(ctx context.Context, seconds int, expire context.CancelCauseFunc) {
	for range seconds {
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return
		}
	}
	expire(context.DeadlineExceeded)
}

// timeoutAdvice is the advice for a call that timed out. If it was waiting to try again, the provider has said why.
func timeoutAdvice(err error) string {
	if failure, ok := errors.AsType[*events.Failure](err); ok && failure.Kind == events.FailureProvider {
		return "raise --step-timeout. Before that, " + failure.Reason
	}
	return "check that it is up, or raise --step-timeout"
}

func receipt(model Model, offer *events.WorkOffered) events.WorkDone {
	return events.WorkDone{
		Receipt: events.Receipt{Step: offer.Step, Attempt: offer.Attempt, Usage: events.Usage{Model: model.Name()}},
	}
}

func (a *attempt) converse(ctx context.Context) error {
	for repairs := 0; ; {
		text, err := a.call(ctx)
		if err != nil {
			return err
		}
		lookups, err := a.read(text)
		if len(lookups) > 0 {
			a.turns = append(a.turns, text, a.look(ctx, lookups))
			continue
		}
		if err == nil {
			return nil
		}
		if repairs == maxRepairs {
			return a.giveUp(err)
		}
		repairs++
		if text == "" || len(text) > events.MaxTextBytes {
			text = "(no usable reply)"
		}
		complaint := fmt.Sprintf(
			"That reply cannot be used: %v. Send the whole JSON object again, corrected, and nothing else.", err)
		a.turns = append(a.turns, text, complaint)
	}
}

// giveUp returns the failure of a step whose last repair has failed with err.
// The model is called too weak only if its reply arrived whole.
func (a *attempt) giveUp(err error) *events.Failure {
	name := a.model.Name()
	flag := a.models.flag(a.offer.Role)
	if errors.Is(err, reply.ErrEmpty) || errors.Is(err, reply.ErrUnfinished) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &events.Failure{Kind: events.FailureInvalidReply, Reason: fmt.Sprintf(
			"no whole reply to the step %q came from %s in %d tries (the last: %v); "+
				"check the server's length limit, context and chat template, or use another %s",
			a.offer.Task, name, maxRepairs+1, err, flag)}
	}
	return &events.Failure{Kind: events.FailureInvalidReply, Reason: fmt.Sprintf(
		"%s seems too weak for the step %q: %d replies failed their checks (the last: %v); try a stronger %s",
		name, a.offer.Task, maxRepairs+1, err, flag)}
}

// read takes a model's text as its reply, or as look-ups that it may make.
func (a *attempt) read(text string) (lookups []events.Lookup, err error) {
	if reply.MayLook(a.offer.Task) {
		switch lookups, err = reply.Lookups(text); {
		case err != nil:
			return nil, err
		case len(lookups) > 0 && a.lookupsLeft() <= 0:
			return nil, errors.New("no more look-ups can be made, so reply without them")
		case len(lookups) > 0:
			return lookups, nil
		}
	}
	text = reply.Tidy(a.offer.Task, text, a.offer.Checks, a.done.Looked)
	if _, err = reply.Read(a.offer.Task, text, a.offer.Checks, a.done.Looked); err == nil {
		a.done.Reply, err = reply.Extract(text)
	}
	return nil, err
}

// call makes one call, within what is left of the step's share of the budget.
func (a *attempt) call(ctx context.Context) (string, error) {
	request := Request{Role: a.offer.Role, Task: a.offer.Task, Turns: a.turns, Schema: a.offer.Schema}
	if a.lookupsLeft() > 0 {
		request.Schema = reply.LookupSchema(a.offer.Task)
	}
	spent := &events.Failure{
		Kind:   events.FailureBudget,
		Reason: "the run's token budget ran out in this step; resume it with a higher --max-tokens",
	}
	if a.offer.TokensLeft > 0 {
		if request.MaxTokens = a.offer.TokensLeft - a.done.Tokens(); request.MaxTokens <= 0 {
			return "", spent
		}
	}
	completion, err := a.model.Complete(ctx, request)
	a.done.Calls++
	a.done.InputTokens += completion.InputTokens
	a.done.OutputTokens += completion.OutputTokens
	var failure *events.Failure
	if errors.As(err, &failure) && failure.Kind == events.FailureTruncated && request.MaxTokens > 0 &&
		completion.OutputTokens >= request.MaxTokens {
		return "", spent
	}
	return completion.Text, err
}
