package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
)

type givenReply struct {
	Step  string          `json:"step,omitempty"`
	Reply json.RawMessage `json:"reply,omitempty"`
	Fail  string          `json:"fail,omitempty"`
}

func (r givenReply) isGiven() bool { return r.Step != "" || r.Reply != nil || r.Fail != "" }

type givenAnswer struct {
	Question string `json:"question,omitempty"`
	Option   string `json:"option,omitempty"`
	Text     string `json:"text,omitempty"`
}

func (a givenAnswer) command() rules.Answer {
	return rules.Answer{Question: a.Question, Option: a.Option, Text: a.Text, Channel: events.ViaMCP}
}

type submitArguments struct {
	inSession
	givenReply
	givenAnswer
	Replies []givenReply  `json:"replies,omitempty"`
	Answers []givenAnswer `json:"answers,omitempty"`
	Choose  string        `json:"choose,omitempty"`
	Ack     bool          `json:"ack,omitempty"`
}

// An acknowledgement is all that a sub-agent gets back. It has no other persona's reply, and no question.
type acknowledgement struct {
	Next     string              `json:"next"`
	Session  string              `json:"session"`
	Rejected []service.Rejection `json:"rejected,omitempty"`
}

// submit gives a run replies, answers or a choice, or else resumes it, and then follows it.
func submit(ctx context.Context, c call, a submitArguments) (any, error) {
	if c.returnsForm() {
		return c.afterForm(ctx)
	}
	session, err := c.session(ctx, a.Session, false)
	if err != nil {
		return nil, err
	}
	var checkpoint service.Checkpoint
	hasAnswer := a.Option != "" || a.Text != ""
	switch {
	case len(a.Replies)+len(a.Answers) > 0:
		checkpoint, c.rejected, err = c.submitBatch(ctx, session, a)
	case a.Step != "" && a.Question != "":
		err = actors.Refuse(actors.ErrInvalid, "give a step or a question, not both")
	case a.isGiven():
		checkpoint, err = c.service.Submit(ctx, session, c.replyCommands(session, a.givenReply)[0])
	case hasAnswer || a.Question != "" && !c.canElicit() && !c.awaitsPerson(ctx, session):
		// A question with no answer is a request for a form. If the client can show one, follow does that below.
		checkpoint, err = c.service.Answer(ctx, session, a.command())
	case a.Choose != "":
		checkpoint, err = c.service.Choose(ctx, session, rules.Choose{Persona: a.Choose, Channel: events.ViaMCP})
	default:
		checkpoint, err = c.service.Continue(ctx, session)
	}
	if errors.Is(err, actors.ErrRefused) && !a.Ack {
		// Tell the host what it can do instead.
		if runStatus, statusErr := c.service.Status(ctx, session); statusErr == nil {
			err = fmt.Errorf("%w. Next: %s", err, c.next(runStatus, false))
		}
	}
	if err != nil {
		return nil, err
	}
	c.noteTaken(session, a)
	if a.Ack {
		next := c.rejectedFirst() + "Your part is done."
		return acknowledgement{Next: next, Session: session, Rejected: c.rejected}, nil
	}
	return c.follow(ctx, checkpoint, 0)
}

// awaitsPerson reports whether the open question is a Gate that the caller may not answer.
func (c call) awaitsPerson(ctx context.Context, session string) bool {
	status, err := c.service.Status(ctx, session)
	return err == nil && status.Strict
}

// all returns the call's replies and answers, whether they came in lists or alone.
func (a submitArguments) all() (replies []givenReply, answers []givenAnswer) {
	replies = slices.Clone(a.Replies)
	if a.isGiven() {
		replies = append(replies, a.givenReply)
	}
	answers = slices.Clone(a.Answers)
	if a.givenAnswer != (givenAnswer{}) {
		answers = append(answers, a.givenAnswer)
	}
	return replies, answers
}

// submitBatch keeps the good parts of a batch. If no part is good, that is an error.
func (c call) submitBatch(
	ctx context.Context, session string, a submitArguments,
) (service.Checkpoint, []service.Rejection, error) {
	replies, answers := a.all()
	batch := service.Batch{Replies: c.replyCommands(session, replies...)}
	for _, answer := range answers {
		batch.Answers = append(batch.Answers, answer.command())
	}
	checkpoint, rejected, err := c.service.SubmitBatch(ctx, session, batch)
	if err == nil && len(rejected) == len(replies)+len(answers) {
		var reasons []string
		for _, r := range rejected {
			reasons = append(reasons, fmt.Sprintf("%.40s: %s", r.Step+r.Question, r.Error))
		}
		err = actors.Refuse(actors.ErrInvalid, "nothing was taken. %s", strings.Join(reasons, "\n"))
	}
	return checkpoint, rejected, err
}

// replyCommands turns replies into commands. In brief mode they share the count of what was really handed out.
func (c call) replyCommands(session string, replies ...givenReply) []rules.Submit {
	var handedOut int
	c.ledgers.with(session, func(l *ledger) { handedOut = l.handedOut })
	commands := make([]rules.Submit, len(replies))
	for i, r := range replies {
		commands[i] = rules.Submit{Step: r.Step, Reply: events.ReplyText(r.Reply), Fail: r.Fail}
		if c.Brief {
			share := handedOut / (len(replies) - i)
			handedOut -= share
			commands[i].HandedOut = &share
		}
	}
	return commands
}

// noteTaken notes what the caller has supplied. A sub-agent's reply is not noted, since the main agent never saw it.
func (c call) noteTaken(session string, a submitArguments) {
	replies, answers := a.all()
	taken := func(id string) bool {
		return !slices.ContainsFunc(c.rejected, func(r service.Rejection) bool { return r.Step+r.Question == id })
	}
	c.ledgers.with(session, func(l *ledger) {
		for _, r := range replies {
			l.handedOut = 0
			if taken(r.Step) && !a.Ack {
				l.supply(r.Step)
			}
		}
		for _, answer := range answers {
			if taken(answer.Question) && answer.Option+answer.Text != "" {
				l.supply(answer.Question)
			}
		}
	})
}
