package mcpserver

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/sjson"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/text"
)

// A form is a round of questions that the client shows to the user, through MCP's elicitation. If the form is declined,
// is cancelled or fails, the questions stay open: that is neither an approval nor a skip.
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

// A formField is one field of a form, as JSON Schema.
type formField struct {
	Type   string   `json:"type"`
	Title  string   `json:"title"`
	Values []string `json:"enum,omitempty"`
	Labels []string `json:"enumNames,omitempty"`
}

// fieldName names a field of a form's question i: "option" for the first, then "option_2" and so on.
func fieldName(kind string, i int) string {
	if i == 0 {
		return kind
	}
	return kind + "_" + strconv.Itoa(i+1)
}

// form builds one form for all of a status's open questions. For a Gate the user must pick an option, and cannot type.
func form(s service.Status) *mcp.ElicitParams {
	v := text.Voice(s.Language)
	var message []string
	requested := []byte(`{"type":"object","properties":{}}`)
	set := func(path string, value any) { // Unlike a map, this keeps the fields in order.
		requested, _ = sjson.SetBytes(requested, path, value) // The paths and values below are well formed.
	}
	for i, q := range s.Questions {
		option := formField{Type: "string", Title: v.Say("Your choice", "선택")}
		heading := text.Plain(q.Text)
		if len(s.Questions) > 1 {
			heading = strconv.Itoa(i+1) + ". " + heading
			option.Title = text.Line(heading)
		}
		message = append(message, heading)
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
		set("properties."+fieldName("option", i), option)
		if q.Kind.Guards() {
			set("required", []string{"option"})
		} else {
			words := formField{Type: "string", Title: v.Say("Or in your own words", "또는 직접 입력")}
			set("properties."+fieldName("text", i), words)
		}
	}
	return &mcp.ElicitParams{
		Mode:            "form",
		Message:         strings.Join(message, "\n"),
		RequestedSchema: json.RawMessage(requested),
	}
}

func questionIDs(s service.Status) []string {
	var ids []string
	for _, q := range s.Questions {
		ids = append(ids, q.ID)
	}
	return ids
}

// recordAnswers records a filled-in form as the user's answers, and reports whether it had any that the rules took.
// A question whose fields were left empty stays open.
func (c call) recordAnswers(ctx context.Context, session string, ids []string, filled *mcp.ElicitResult) (bool, error) {
	if filled == nil || filled.Action != "accept" {
		return false, nil
	}
	var batch service.Batch
	for i, id := range ids {
		answer := rules.Answer{Question: id, Channel: events.ViaElicitation}
		answer.Option, _ = filled.Content[fieldName("option", i)].(string)
		answer.Text, _ = filled.Content[fieldName("text", i)].(string)
		batch.Answers = append(batch.Answers, answer)
	}
	_, rejected, err := c.service.SubmitBatch(ctx, session, batch)
	return err == nil && len(rejected) < len(ids), err
}

// A formState goes to the client with a form, and comes back with the answer. It says where the call should continue.
type formState struct {
	Session   string   `json:"session"`
	Sequence  int      `json:"sequence"`
	Questions []string `json:"questions"`
	Forms     int      `json:"forms"`
	Expires   int64    `json:"expires"` // in Unix seconds
}

// formKey signs the states that this process hands out. A client could otherwise write a state of its own, and have an
// answer recorded as a person's when no form was shown.
var formKey = []byte(rand.Text())

func signature(state string) string {
	mac := hmac.New(sha256.New, formKey)
	mac.Write([]byte(state))
	return hex.EncodeToString(mac.Sum(nil))
}

// requestForm returns the tool result that asks the client to show a form and call again.
// forms is how many forms this call has shown so far.
func (c call) requestForm(s service.Status, checkpoint service.Checkpoint, forms int) (any, error) {
	state, err := json.Marshal(formState{
		Session:   checkpoint.Session,
		Sequence:  checkpoint.Sequence,
		Questions: questionIDs(s),
		Expires:   time.Now().Add(formTimeout).Unix(),
		Forms:     forms + 1,
	})
	requests := mcp.InputRequestMap{s.Question.ID: form(s)}
	signed := signature(string(state)) + "." + string(state)
	return &mcp.CallToolResult{InputRequests: requests, RequestState: signed}, err
}

// returnsForm reports whether the client is repeating a call to deliver a form.
// The first call has already acted on the arguments, so the caller must not act on them again.
func (c call) returnsForm() bool { return c.request.Params.RequestState != "" }

// afterForm records the answer in a returned form, and continues to follow the run.
func (c call) afterForm(ctx context.Context) (any, error) {
	var returned formState
	signed, state, _ := strings.Cut(c.request.Params.RequestState, ".")
	genuine := hmac.Equal([]byte(signed), []byte(signature(state))) && json.Unmarshal([]byte(state), &returned) == nil
	if !genuine || time.Now().Unix() > returned.Expires {
		return nil, actors.Refuse(actors.ErrInvalid, "this form has expired or is not from this server, so its "+
			"answers were not recorded; call submit with only the session to get a new one")
	}
	filled, _ := c.request.Params.InputResponses[returned.Questions[0]].(*mcp.ElicitResult)
	answered, err := c.recordAnswers(ctx, returned.Session, returned.Questions, filled)
	if err != nil {
		return nil, err
	}
	if !answered {
		returned.Forms = maxForms + 1 // show and offer no more forms, so the question is returned as text
	}
	return c.follow(ctx, service.Checkpoint{Session: returned.Session, Sequence: returned.Sequence}, returned.Forms)
}

// formTimeout is how long a form can be answered. It stays open after the call that showed it returns.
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
			if answered, _ := c.recordAnswers(formCtx, s.Session, questionIDs(s), filled); answered {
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
