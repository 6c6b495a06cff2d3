package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ponder/ponder/actors/internal/cast"
	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/events"
)

// maxRepairs is how often a reply that fails its checks is sent back.
const maxRepairs = 2

// A performance is one attempt at one step.
type performance struct {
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
	p := performance{models: models, model: model, workspace: workspace, offer: offer, turns: []string{offer.Prompt}, done: receipt(model, offer)}
	if p.lookupsLeft() > 0 {
		p.turns[0] += prompt.ForLookups(p.lookupsLeft())
	}
	err := p.converse(ctx)
	switch {
	case err == nil:
	case errors.Is(context.Cause(ctx), context.DeadlineExceeded):
		p.done.Failure = &events.Failure{Kind: events.FailureTimeout, Reason: fmt.Sprintf(
			"%s timed out: no reply within %s; %s", model.Name(), timeout, lastWord(err))}
	case !errors.As(err, &p.done.Failure):
		p.done.Failure = &events.Failure{Kind: events.FailureProvider, Reason: err.Error()}
	}
	p.done.DurationMS = int(time.Since(started).Milliseconds())
	return &p.done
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

// lastWord is the advice for a call that timed out. If it was waiting to try again, the provider has said why.
func lastWord(err error) string {
	if failure, ok := errors.AsType[*events.Failure](err); ok && failure.Kind == events.FailureProvider {
		return "raise --step-timeout. Before that, " + failure.Reason
	}
	return "check that it is up, or raise --step-timeout"
}

func receipt(model Model, offer *events.WorkOffered) events.WorkDone {
	return events.WorkDone{Receipt: events.Receipt{Step: offer.Step, Attempt: offer.Attempt, Usage: events.Usage{Model: model.Name()}}}
}

func (p *performance) converse(ctx context.Context) error {
	for repairs := 0; ; {
		text, err := p.call(ctx)
		if err != nil {
			return err
		}
		lookups, err := p.read(text)
		if len(lookups) > 0 {
			p.turns = append(p.turns, text, p.look(ctx, lookups))
			continue
		}
		if err == nil {
			return nil
		}
		if repairs == maxRepairs {
			return &events.Failure{Kind: events.FailureInvalidReply, Reason: fmt.Sprintf(
				"%s seems too weak for the step %q: %d replies failed their checks (the last: %v); try a stronger %s",
				p.model.Name(), p.offer.Task, repairs+1, err, p.models.flag(p.offer.Role))}
		}
		repairs++
		if text == "" || len(text) > events.MaxTextBytes {
			text = "(no usable reply)"
		}
		p.turns = append(p.turns, text, "That reply cannot be used: "+err.Error()+". Send the whole JSON object again, corrected, and nothing else.")
	}
}

// read takes a model's text as its reply, or as look-ups that it may make.
func (p *performance) read(text string) (lookups []events.Lookup, err error) {
	if cast.MayLook(p.offer.Task) {
		switch lookups, err = cast.Lookups(text); {
		case err != nil:
			return nil, err
		case len(lookups) > 0 && p.lookupsLeft() <= 0:
			return nil, errors.New("no more look-ups can be made, so reply without them")
		case len(lookups) > 0:
			return lookups, nil
		}
	}
	if _, err = cast.Read(p.offer.Task, text, p.offer.Checks, p.done.Looked); err == nil {
		p.done.Reply, err = cast.Extract(text)
	}
	return nil, err
}

// call makes one call, within what is left of the step's share of the budget.
func (p *performance) call(ctx context.Context) (string, error) {
	request := Request{Role: p.offer.Role, Task: p.offer.Task, Turns: p.turns, Schema: p.offer.Schema}
	if p.lookupsLeft() > 0 {
		request.Schema = cast.LookupSchema(p.offer.Task)
	}
	spent := &events.Failure{Kind: events.FailureBudget, Reason: "the run's token budget ran out in this step; resume it with a higher --max-tokens"}
	if p.offer.TokensLeft > 0 {
		if request.MaxTokens = p.offer.TokensLeft - p.done.Tokens(); request.MaxTokens <= 0 {
			return "", spent
		}
	}
	completion, err := p.model.Complete(ctx, request)
	p.done.Calls++
	p.done.InputTokens += completion.InputTokens
	p.done.OutputTokens += completion.OutputTokens
	var failure *events.Failure
	if errors.As(err, &failure) && failure.Kind == events.FailureTruncated && request.MaxTokens > 0 && completion.OutputTokens >= request.MaxTokens {
		return "", spent
	}
	return completion.Text, err
}
