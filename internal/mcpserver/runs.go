package mcpserver

import (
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
	addTool(s, "start", appends, "Start a protocol: think vets a vague or risky request, socratic refines an answer by questioning it, "+
		"unstuck has five personas reframe a stuck problem. Then do what the result's next says.", start)
	addTool(s, "submit", appendsOnce, "Move a run on: a step with its reply (or fail), a question with the user's option or text, "+
		"or choose with the persona that the user picked. With none of them it resumes a failed or interrupted run.", submit)
	addTool(s, "status", reads, "Say where a session's run stands. While a model is working it waits, up to 20 seconds, for news.", status)
}

// maxRequests bounds the request ids that are remembered. A retry comes soon or never.
const maxRequests = 1000

func start(ctx context.Context, c call, a service.Arguments) (any, error) {
	if returned, ok := c.returnedForm(); ok {
		return c.afterForm(ctx, returned)
	}
	request, err := a.Start()
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	if request.Preferred = c.requests[a.RequestID]; request.Preferred == "" {
		request.Preferred = c.current
	}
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

func submit(ctx context.Context, c call, a submitArguments) (any, error) {
	if returned, ok := c.returnedForm(); ok {
		return c.afterForm(ctx, returned)
	}
	session, err := c.session(ctx, a.Session, false)
	if err != nil {
		return nil, err
	}
	var mark service.Mark
	switch answered := a.Option != "" || a.Text != ""; {
	case a.Step != "" && a.Question != "":
		err = actors.Refuse(actors.ErrInvalid, "give a step or a question, not both")
	case a.Step != "" || a.Reply != nil || a.Fail != "":
		mark, err = c.service.Submit(ctx, session, a.Step, events.ReplyText(a.Reply), a.Fail)
	case answered || a.Question != "" && !c.canElicit():
		mark, err = c.service.Answer(ctx, session, rules.Answer{Question: a.Question, Option: a.Option, Text: a.Text, Channel: events.ViaMCP})
	case a.Choose != "":
		mark, err = c.service.Choose(ctx, session, rules.Choose{Persona: a.Choose, Channel: events.ViaMCP})
	default:
		mark, err = c.service.Carry(ctx, session)
	}
	if errors.Is(err, actors.ErrRefused) {
		if standing, failed := c.service.Status(ctx, session); failed == nil {
			err = fmt.Errorf("%w. Next: %s", err, c.next(standing, false))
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

func status(ctx context.Context, c call, a statusArguments) (any, error) {
	session, err := c.session(ctx, a.Session, false)
	if err != nil {
		return nil, err
	}
	patient, cancel := context.WithTimeout(ctx, c.Patience)
	defer cancel()
	standing, err := c.service.Watch(ctx, session, service.Watching{
		After: a.After, Until: patient.Done(), Pending: func(s service.Status) bool { return c.formOpen(s) != nil },
	})
	if err != nil {
		return nil, err
	}
	standing.Next = c.next(standing, c.canElicit() && !c.formShown(standing))
	return standing, nil
}

// follow waits on a run for as long as a call may, and puts its questions to the user as forms if the client can show them.
func (c call) follow(ctx context.Context, mark service.Mark, forms int) (any, error) {
	patient, cancel := context.WithTimeout(ctx, c.Patience)
	defer cancel()
	for {
		standing, err := c.service.Wait(patient, mark, nil)
		if err != nil && patient.Err() == nil {
			return nil, err
		}
		if err == nil && standing.Question != nil && c.canElicit() && forms < maxForms {
			if c.roundTrips() {
				return c.requestForm(standing, mark, forms)
			}
			if c.showForm(patient, standing) {
				continue
			}
		}
		standing.Next = c.next(standing, forms == maxForms)
		return standing, nil
	}
}
