package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/sessions"
)

type (
	waitQuery struct {
		Wait int `json:"wait,omitempty" jsonschema:"minimum=0,maximum=25" jsonschema_description:"Seconds to wait while the run is running."`
	}
	statusQuery struct {
		waitQuery
		After *int `json:"after,omitempty" jsonschema:"minimum=0" jsonschema_description:"Narrate the events after this sequence."`
	}
	atQuery struct {
		At int `json:"at,omitempty" jsonschema:"minimum=1" jsonschema_description:"As it was after this event."`
	}
	stepReply struct {
		Reply json.RawMessage `json:"reply,omitempty"`
		Fail  string          `json:"fail,omitempty"`
	}
	answer struct {
		Option string `json:"option,omitempty"`
		Text   string `json:"text,omitempty"`
	}
	choice struct {
		Persona string `json:"persona"`
	}
	resumeBody struct {
		MaxTokens *int `json:"max_tokens,omitempty"`
	}
)

// runCommand decodes the request's body, passes it to command, and replies with the session's status.
func runCommand[T any](
	a *api, w http.ResponseWriter, r *http.Request, code int,
	command func(context.Context, string, T) (service.Checkpoint, error),
) error {
	wait, err := query[waitQuery](r)
	if err != nil {
		return err
	}
	arguments, err := body[T](r)
	if err != nil {
		return err
	}
	checkpoint, err := command(r.Context(), r.PathValue("id"), arguments)
	if err != nil {
		return err
	}
	if code == http.StatusCreated {
		w.Header().Set("Location", "/v1/sessions/"+checkpoint.Session)
	}
	return a.replyWithStatus(w, r, code, checkpoint, statusQuery{wait, &checkpoint.Sequence})
}

// replyWithStatus waits up to how.Wait seconds while the run is running, and then sends the session's status.
func (a *api) replyWithStatus(
	w http.ResponseWriter, r *http.Request, code int, checkpoint service.Checkpoint, how statusQuery,
) error {
	waitCtx, cancel := context.WithTimeout(a.closing, time.Duration(how.Wait)*time.Second)
	defer cancel()
	watching := service.Watching{After: how.After, Until: waitCtx.Done()}
	status, err := a.Service.Watch(r.Context(), checkpoint.Session, watching)
	if err != nil {
		return err
	}
	status.Masked = checkpoint.Masked
	status.Next = next(status)
	return reply(w, code, status)
}

// next returns the request that moves the session on, as a hint for the client, or "" if there is none.
func next(s service.Status) string {
	session := "/v1/sessions/" + s.Session
	switch s.Awaits() {
	case service.AwaitsResume:
		return "POST " + session + "/resume"
	case service.AwaitsModel:
		return "GET " + session + "?wait=25"
	case service.AwaitsReply:
		return "POST " + session + "/steps/" + s.Steps[0].ID + ` {"reply": {…}}`
	case service.AwaitsAnswer:
		return "POST " + session + "/questions/" + s.Question.ID + ` {"option": "ID"}`
	case service.AwaitsChange, service.AwaitsFix:
		return `POST /v1/sessions {"protocol": "verify", "session": "` + s.Session + `"}`
	case service.AwaitsChoice:
		return "POST " + session + `/choose {"persona": "PERSONA"}`
	}
	return ""
}

func (a *api) start(w http.ResponseWriter, r *http.Request) error {
	start := func(ctx context.Context, _ string, arguments service.Arguments) (service.Checkpoint, error) {
		request, err := arguments.Start()
		if err != nil {
			return service.Checkpoint{}, err
		}
		return a.Service.Start(ctx, request)
	}
	return runCommand(a, w, r, http.StatusCreated, start)
}

func (a *api) submit(w http.ResponseWriter, r *http.Request) error {
	submit := func(ctx context.Context, id string, b stepReply) (service.Checkpoint, error) {
		reply := rules.Submit{Step: r.PathValue("step"), Reply: events.ReplyText(b.Reply), Fail: b.Fail}
		return a.Service.Submit(ctx, id, reply)
	}
	return runCommand(a, w, r, http.StatusOK, submit)
}

func (a *api) answer(w http.ResponseWriter, r *http.Request) error {
	record := func(ctx context.Context, id string, b answer) (service.Checkpoint, error) {
		return a.Service.Answer(ctx, id, rules.Answer{
			Question: r.PathValue("question"), Option: b.Option, Text: b.Text, Channel: events.ViaHTTP,
		})
	}
	return runCommand(a, w, r, http.StatusOK, record)
}

func (a *api) choose(w http.ResponseWriter, r *http.Request) error {
	choose := func(ctx context.Context, id string, b choice) (service.Checkpoint, error) {
		return a.Service.Choose(ctx, id, rules.Choose{Persona: b.Persona, Channel: events.ViaHTTP})
	}
	return runCommand(a, w, r, http.StatusOK, choose)
}

func (a *api) fork(w http.ResponseWriter, r *http.Request) error {
	fork := func(ctx context.Context, id string, b service.Fork) (service.Checkpoint, error) {
		return a.Service.Fork(ctx, id, b, events.ViaHTTP)
	}
	return runCommand(a, w, r, http.StatusCreated, fork)
}

func (a *api) resume(w http.ResponseWriter, r *http.Request) error {
	resume := func(ctx context.Context, id string, b resumeBody) (service.Checkpoint, error) {
		return a.Service.Resume(ctx, id, service.Limits{MaxTokens: b.MaxTokens})
	}
	return runCommand(a, w, r, http.StatusOK, resume)
}

func (a *api) cancel(w http.ResponseWriter, r *http.Request) error {
	cancel := func(ctx context.Context, id string, _ struct{}) (service.Checkpoint, error) {
		return a.Service.Cancel(ctx, id)
	}
	return runCommand(a, w, r, http.StatusOK, cancel)
}

func (a *api) status(w http.ResponseWriter, r *http.Request) error {
	how, err := query[statusQuery](r)
	if err != nil {
		return err
	}
	id, err := a.Service.Resolve(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return a.replyWithStatus(w, r, http.StatusOK, service.Checkpoint{Session: id}, how)
}

func (a *api) list(w http.ResponseWriter, r *http.Request) error {
	filter, err := query[sessions.Filter](r)
	if err != nil {
		return err
	}
	filter.Limit = cmp.Or(filter.Limit, 50)
	entries, err := a.Service.Sessions(r.Context(), filter)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, entries)
}

func (a *api) report(w http.ResponseWriter, r *http.Request) error {
	when, err := query[atQuery](r)
	if err != nil {
		return err
	}
	shown, err := a.Service.Show(r.Context(), r.PathValue("id"), when.At)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/markdown; charset=utf-8")
	_, _ = io.WriteString(w, shown.Report) // it fails only if the client has gone
	return nil
}

func (a *api) graph(w http.ResponseWriter, r *http.Request) error {
	when, err := query[atQuery](r)
	if err != nil {
		return err
	}
	state, err := a.Service.At(r.Context(), r.PathValue("id"), when.At)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, state.Graph.Document())
}

func (a *api) export(w http.ResponseWriter, r *http.Request) error {
	id, err := a.Service.Resolve(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	if err := admin.Of(a.Service.Store).Export(r.Context(), id, w); err != nil {
		a.Logger.Warn("an export was cut short", "session", id, "error", err)
		// It is too late to send an error status, and a normal end would look like a shorter session.
		panic(http.ErrAbortHandler)
	}
	return nil
}
