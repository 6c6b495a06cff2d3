package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
)

func (s *server) addRunTools() {
	var purposes []string
	for _, name := range service.Startable("").Values() {
		purposes = append(purposes, name+" "+service.Startable(name).Purpose())
	}
	addTool(s, "start", appends, start,
		"Start a protocol: "+strings.Join(purposes, ", ")+". Then do what the result's next says.")
	addTool(s, "submit", appendsOnce, submit,
		"Move a run on: a step with its reply (or fail), a question with the user's option or text, several of "+
			"those, or choose with the user's persona. With none it resumes a stopped run.")
	addTool(s, "status", reads, status,
		"Say where a run stands, waiting up to 20 s while a model works. With step, give that step whole.")
}

// maxRequests is the most request ids that are remembered. At the limit all are forgotten,
// which is acceptable because a retry comes soon after the first call.
const maxRequests = 1000

// start begins a run and follows it. A retry with the same request id goes to the session of the first call.
func start(ctx context.Context, c call, a service.Arguments) (any, error) {
	if c.returnsForm() {
		return c.afterForm(ctx)
	}
	request, err := a.Start()
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	request.Preferred = c.requests[a.RequestID]
	if !c.Brief || a.Session == c.current { // In brief mode each task has a session of its own.
		request.Preferred = cmp.Or(request.Preferred, c.current)
	}
	c.mu.Unlock()
	checkpoint, err := c.service.Start(ctx, request)
	if errors.Is(err, service.ErrNothingToVerify) {
		return note{Next: "There is nothing to verify.", Report: err.Error()}, nil
	} else if err != nil {
		return nil, err
	}
	if request.Session == "" {
		c.setCurrent(checkpoint.Session)
	}
	if a.RequestID != "" && !c.Shared {
		c.mu.Lock()
		if len(c.requests) >= maxRequests {
			clear(c.requests)
		}
		c.requests[a.RequestID] = checkpoint.Session
		c.mu.Unlock()
	}
	if err := c.noteSupplied(ctx, checkpoint.Session, a); err != nil {
		return nil, err
	}
	return c.follow(ctx, checkpoint, 0)
}

// noteSupplied notes the parts of a new run's request that the caller wrote, so that they are not sent back.
func (c call) noteSupplied(ctx context.Context, session string, a service.Arguments) error {
	if !c.Brief {
		return nil
	}
	return c.service.View(ctx, session, func(state *projections.Session) {
		started := state.Last().Started
		addedAttempts := started.Unstuck != nil && len(started.Unstuck.FailedAttempts) > len(a.Attempts)
		inputIsFromContract := started.Verify != nil || started.Adopt != nil
		// A supplied diff that is the work tree's own is replaced with Ponder's reading of it.
		keptDiff := started.Verify != nil && started.Verify.Digest == ""
		c.ledgers.with(session, func(l *ledger) {
			l.follow(state.Last().StartedAt)
			l.supplied[string(events.PartContext)] = a.Context != "" && started.Adopt == nil
			l.supplied[string(events.PartInput)] = a.Input != "" && !inputIsFromContract && !addedAttempts
			l.supplied[string(events.PartResult)] = a.Result != ""
			l.supplied[string(events.PartChange)] = a.Result != "" && keptDiff
			clear(l.has) // If this is a retry, the first result never arrived.
		})
	})
}

type statusArguments struct {
	inSession
	After *int   `json:"after,omitempty" jsonschema:"minimum=0" jsonschema_description:"Narrate from this sequence on."`
	Step  string `json:"step,omitempty"`
}

// status returns a run's status. It waits for new events while a model is working or the user has a form open.
func status(ctx context.Context, c call, a statusArguments) (any, error) {
	session, err := c.session(ctx, a.Session, false)
	if err != nil {
		return nil, err
	}
	if a.Step != "" {
		return c.oneStep(ctx, session, a.Step)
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
	return c.reply(ctx, runStatus, c.canElicit() && !c.formShown(runStatus))
}

// stepAlone is a status with one step, and with nothing that a sub-agent should not see.
type stepAlone struct {
	Next    string         `json:"next"`
	Session string         `json:"session"`
	Steps   []service.Step `json:"steps"`
}

// oneStep returns an open step that is complete in itself.
func (c call) oneStep(ctx context.Context, session, id string) (any, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	alone := stepAlone{Session: session}
	alone.Next = fmt.Sprintf(`Answer the prompt as the schema asks. Call submit {"session":%q,"step":%q,"reply":{…}}, `+
		`with "ack":true if you are a sub-agent.`, session, id)
	var open []string
	err := c.service.View(ctx, session, func(state *projections.Session) {
		if r := state.Last(); r != nil && r.Hosted() {
			for _, step := range r.Open() {
				open = append(open, step.ID)
				if step.ID == id {
					alone.Steps = append(alone.Steps, wholeStep(state, step))
				}
			}
		}
	})
	if err == nil && len(alone.Steps) == 0 {
		err = actors.Refuse(actors.ErrNotFound, "%.40q awaits no reply in session %s; the open steps are: %s",
			id, session, cmp.Or(strings.Join(open, ", "), "none"))
	}
	c.ledgers.with(session, func(l *ledger) { l.handedOut += characters(alone) })
	return alone, err
}

// reply returns a status as the tool's reply, with what to do next.
func (c call) reply(ctx context.Context, s service.Status, offerForm bool) (any, error) {
	s.Rejected = c.rejected
	if c.Brief {
		return c.brief(ctx, s, offerForm, c.request.Params.Name != "submit")
	}
	s.Next = c.rejectedFirst() + c.next(s, offerForm)
	return s, nil
}

// follow waits, for at most Options.Patience, until a run ends or needs the host, and returns the tool's reply.
// If the client can show forms, it uses them for the run's questions. forms is how many this call has shown so far.
func (c call) follow(ctx context.Context, checkpoint service.Checkpoint, forms int) (any, error) {
	waitCtx, cancel := context.WithTimeout(ctx, c.Patience)
	defer cancel()
	for {
		runStatus, err := c.service.Wait(waitCtx, checkpoint, nil)
		if err != nil && waitCtx.Err() == nil {
			return nil, err
		}
		mayShowForm := c.canElicit() && forms < maxForms && len(c.rejected) == 0
		if err == nil && runStatus.Question != nil && mayShowForm {
			if c.usesRoundTrips() {
				return c.requestForm(runStatus, checkpoint, forms)
			}
			if c.showForm(waitCtx, runStatus) {
				continue
			}
		}
		return c.reply(ctx, runStatus, forms == maxForms)
	}
}
