package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/text"
)

// A form is a question that the client shows to the user, through MCP's elicitation. If the form is declined,
// is cancelled or fails, the question stays open: that is neither an approval nor a skip.
//
// How a form travels depends on the client's revision of MCP. From 2026-07-28 on, the tool returns the form and the
// client calls the tool again with the answer (requestForm, afterForm). Before that, the server sends the form to the
// client as a request of its own (showForm).

// maxForms is the most forms for one tool call. It is below the number of round trips that clients allow.
const maxForms = 7

// canElicit reports whether this call can show the user a form.
func (c call) canElicit() bool {
	capabilities := c.request.ClientCapabilities()
	if capabilities == nil || capabilities.Elicitation == nil {
		return false
	}
	// A client that names neither mode supports forms.
	supportsForms := capabilities.Elicitation.Form != nil || capabilities.Elicitation.URL == nil
	// A shared server is stateless, so it cannot send the client a request of its own.
	return supportsForms && (c.usesRoundTrips() || !c.Shared)
}

// usesRoundTrips reports whether the client expects a form as the tool's result, and then calls the tool again.
func (c call) usesRoundTrips() bool { return c.request.ProtocolVersion() >= "2026-07-28" }

// form builds the form for a status's open question. For a Gate the user must pick an option, and cannot type text.
func form(s service.Status) *mcp.ElicitParams {
	type field struct {
		Type   string   `json:"type"`
		Title  string   `json:"title"`
		Values []string `json:"enum,omitempty"`
		Labels []string `json:"enumNames,omitempty"`
	}
	q := s.Question
	v := text.Voice(s.Language)
	option := field{Type: "string", Title: v.Say("Your choice", "선택")}
	message := []string{text.Plain(q.Text)}
	if !q.Kind.Guards() {
		message = append(message, v.Say("Evidence: “%s”", "근거: “%s”", text.Clip(q.Evidence, 300)))
	}
	for _, o := range q.Options {
		option.Values = append(option.Values, o.ID)
		option.Labels = append(option.Labels, text.Line(o.Label))
		if o.Consequence != "" {
			message = append(message, "• "+text.Line(o.Label)+": "+text.Line(o.Consequence))
		}
	}
	requested := struct {
		Type       string           `json:"type"`
		Properties map[string]field `json:"properties"`
		Required   []string         `json:"required,omitempty"`
	}{Type: "object", Properties: map[string]field{"option": option}}
	if q.Kind.Guards() {
		requested.Required = []string{"option"}
	} else {
		requested.Properties["text"] = field{Type: "string", Title: v.Say("Or in your own words", "또는 직접 입력")}
	}
	return &mcp.ElicitParams{Mode: "form", Message: strings.Join(message, "\n"), RequestedSchema: requested}
}

// recordAnswer records a filled-in form as the user's answer, and reports whether it did.
// A form that was not accepted, or whose answer the rules refuse, gives false and no error.
func (c call) recordAnswer(ctx context.Context, session, question string, filled *mcp.ElicitResult) (bool, error) {
	if filled == nil || filled.Action != "accept" {
		return false, nil
	}
	answer := rules.Answer{Question: question, Channel: events.ViaElicitation}
	answer.Option, _ = filled.Content["option"].(string)
	answer.Text, _ = filled.Content["text"].(string)
	_, err := c.service.Answer(ctx, session, answer)
	if errors.Is(err, actors.ErrRefused) {
		return false, nil
	}
	return err == nil, err
}

// A formState goes to the client with a form, and comes back with the answer. It says where the call should continue.
type formState struct {
	Session  string `json:"session"`
	Sequence int    `json:"sequence"`
	Question string `json:"question"`
	Forms    int    `json:"forms"`
}

// requestForm returns the tool result that asks the client to show a form and call again.
// forms is how many forms this call has shown so far.
func (c call) requestForm(s service.Status, mark service.Mark, forms int) (any, error) {
	state, err := json.Marshal(formState{
		Session:  mark.Session,
		Sequence: mark.Sequence,
		Question: s.Question.ID,
		Forms:    forms + 1,
	})
	requests := mcp.InputRequestMap{s.Question.ID: form(s)}
	return &mcp.CallToolResult{InputRequests: requests, RequestState: string(state)}, err
}

// returnedForm reports whether the client is repeating a call to deliver a form, and returns the state that it sent.
// The first call has already acted on the arguments, so the caller must not act on them again.
func (c call) returnedForm() (returned formState, ok bool) {
	err := json.Unmarshal([]byte(c.request.Params.RequestState), &returned)
	valid := err == nil && events.ValidName(returned.Session) && returned.Sequence >= 0
	return returned, valid && c.canElicit()
}

// afterForm records the answer in a returned form, and continues to follow the run.
func (c call) afterForm(ctx context.Context, returned formState) (any, error) {
	filled, _ := c.request.Params.InputResponses[returned.Question].(*mcp.ElicitResult)
	answered, err := c.recordAnswer(ctx, returned.Session, returned.Question, filled)
	if err != nil {
		return nil, err
	}
	if !answered {
		returned.Forms = maxForms + 1 // show and offer no more forms, so the question is returned as text
	}
	return c.follow(ctx, service.Mark{Session: returned.Session, Sequence: returned.Sequence}, returned.Forms)
}

// formTimeout is how long showForm waits for an answer. The form stays open after the call that showed it returns.
const formTimeout = time.Hour

// showForm sends the client a form, unless one is open already, and reports whether an answer came before ctx ended.
// A person may take longer than a call is allowed to, so a later answer is still recorded.
func (c call) showForm(ctx context.Context, s service.Status) bool {
	closed := c.formOpen(s)
	if closed == nil {
		closed = make(chan struct{})
		c.mu.Lock()
		c.forms[s.Session+s.Question.ID] = closed
		c.mu.Unlock()
		go func() {
			defer close(closed)
			formCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), formTimeout)
			defer cancel()
			filled, _ := c.request.Session.Elicit(formCtx, form(s))
			if answered, _ := c.recordAnswer(formCtx, s.Session, s.Question.ID, filled); answered {
				c.mu.Lock()
				defer c.mu.Unlock()
				delete(c.forms, s.Session+s.Question.ID)
			}
		}()
	}
	select {
	case <-closed:
		return !c.formShown(s)
	case <-ctx.Done():
		return false
	}
}

// formFor returns the entry in s.forms for a status's open question, or nil if there is none.
func (s *server) formFor(status service.Status) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if status.Question == nil {
		return nil
	}
	return s.forms[status.Session+status.Question.ID]
}

// formShown reports whether the open question has been put in a form that has not brought an answer.
func (s *server) formShown(status service.Status) bool { return s.formFor(status) != nil }

// formOpen returns nil unless the user has the question open in a form now.
// Otherwise it returns a channel that is closed when that form closes.
func (s *server) formOpen(status service.Status) chan struct{} {
	closed := s.formFor(status)
	select {
	case <-closed:
		return nil
	default:
		return closed
	}
}
