package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
)

func (s *server) addRunTools() {
	addTool(s, "start", appends, start,
		"Start a protocol: think vets a vague or risky request, socratic refines an answer by questioning it, "+
			"unstuck has five personas reframe a stuck problem. Then do what the result's next says.")
	addTool(s, "submit", appendsOnce, submit,
		"Move a run on: a step with its reply (or fail), a question with the user's option or text, "+
			"or choose with the persona that the user picked. "+
			"With none of them it resumes a failed or interrupted run.")
	addTool(s, "status", reads, status,
		"Say where a session's run stands. While a model is working it waits, up to 20 seconds, for news.")
}

// maxRequests is the most request ids that are remembered. At the limit all are forgotten,
// which is acceptable because a retry comes soon after the first call.
const maxRequests = 1000

// start begins a run and follows it. A retry with the same request id goes to the session of the first call.
func start(ctx context.Context, c call, a service.Arguments) (any, error) {
	if returned, ok := c.returnedForm(); ok {
		return c.afterForm(ctx, returned)
	}
	request, err := a.Start()
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	request.Preferred = cmp.Or(c.requests[a.RequestID], c.current)
	c.mu.Unlock()
	mark, err := c.service.Start(ctx, request)
	if err != nil {
		return nil, err
	}
	if request.Session == "" {
		c.setCurrent(mark.Session)
	}
	if a.RequestID != "" && !c.Shared {
		c.mu.Lock()
		if len(c.requests) >= maxRequests {
			clear(c.requests)
		}
		c.requests[a.RequestID] = mark.Session
		c.mu.Unlock()
	}
	return c.follow(ctx, mark, 0)
}

type submitArguments struct {
	inSession
	Step     string          `json:"step,omitempty"`
	Reply    json.RawMessage `json:"reply,omitempty" jsonschema_description:"As the step's schema asks."`
	Fail     string          `json:"fail,omitempty" jsonschema_description:"Why the step cannot be answered."`
	Question string          `json:"question,omitempty"`
	Option   string          `json:"option,omitempty" jsonschema_description:"The id of the option that the user chose."`
	Text     string          `json:"text,omitempty" jsonschema_description:"The user's own words."`
	Choose   string          `json:"choose,omitempty"`
}

// submit gives a run a reply, an answer or a choice, or else resumes it, and then follows it.
func submit(ctx context.Context, c call, a submitArguments) (any, error) {
	if returned, ok := c.returnedForm(); ok {
		return c.afterForm(ctx, returned)
	}
	session, err := c.session(ctx, a.Session, false)
	if err != nil {
		return nil, err
	}
	var mark service.Mark
	hasAnswer := a.Option != "" || a.Text != ""
	switch {
	case a.Step != "" && a.Question != "":
		err = actors.Refuse(actors.ErrInvalid, "give a step or a question, not both")
	case a.Step != "" || a.Reply != nil || a.Fail != "":
		mark, err = c.service.Submit(ctx, session, a.Step, events.ReplyText(a.Reply), a.Fail)
	case hasAnswer || (a.Question != "" && !c.canElicit()):
		// A question with no answer is a request for a form. If the client can show one, follow does that below.
		answer := rules.Answer{Question: a.Question, Option: a.Option, Text: a.Text, Channel: events.ViaMCP}
		mark, err = c.service.Answer(ctx, session, answer)
	case a.Choose != "":
		mark, err = c.service.Choose(ctx, session, rules.Choose{Persona: a.Choose, Channel: events.ViaMCP})
	default:
		mark, err = c.service.Continue(ctx, session)
	}
	if errors.Is(err, actors.ErrRefused) {
		// Tell the host what it can do instead.
		if runStatus, statusErr := c.service.Status(ctx, session); statusErr == nil {
			err = fmt.Errorf("%w. Next: %s", err, c.next(runStatus, false))
		}
	}
	if err != nil {
		return nil, err
	}
	return c.follow(ctx, mark, 0)
}

type statusArguments struct {
	inSession
	After *int `json:"after,omitempty" jsonschema:"minimum=0" jsonschema_description:"Narrate from this sequence on."`
}

// status returns a run's status. It waits for new events while a model is working or the user has a form open.
func status(ctx context.Context, c call, a statusArguments) (any, error) {
	session, err := c.session(ctx, a.Session, false)
	if err != nil {
		return nil, err
	}
	waitCtx, cancel := context.WithTimeout(ctx, c.Patience)
	defer cancel()
	runStatus, err := c.service.Watch(ctx, session, service.Watching{
		After:   a.After,
		Until:   waitCtx.Done(),
		Pending: func(s service.Status) bool { return c.formOpen(s) != nil },
	})
	if err != nil {
		return nil, err
	}
	runStatus.Next = c.next(runStatus, c.canElicit() && !c.formShown(runStatus))
	return runStatus, nil
}

// follow waits, for at most Options.Patience, until a run ends or needs the host, and returns the tool's reply.
// If the client can show forms, it uses them for the run's questions. forms is how many this call has shown so far.
func (c call) follow(ctx context.Context, mark service.Mark, forms int) (any, error) {
	waitCtx, cancel := context.WithTimeout(ctx, c.Patience)
	defer cancel()
	for {
		runStatus, err := c.service.Wait(waitCtx, mark, nil)
		if err != nil && waitCtx.Err() == nil {
			return nil, err
		}
		if err == nil && runStatus.Question != nil && c.canElicit() && forms < maxForms {
			if c.usesRoundTrips() {
				return c.requestForm(runStatus, mark, forms)
			}
			if c.showForm(waitCtx, runStatus) {
				continue
			}
		}
		runStatus.Next = c.next(runStatus, forms == maxForms)
		return runStatus, nil
	}
}
