package web

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
)

// Actions returns the handlers of the page's forms, by pattern. What comes through them is recorded as a person's own.
func (s Site) Actions() map[string]Handler {
	type checkpoint = service.Checkpoint
	return map[string]Handler{
		"POST /sessions": s.act(func(ctx context.Context, _ string, form url.Values) (checkpoint, error) {
			start := service.Start{
				Protocol:  events.Protocol(form.Get("protocol")),
				Input:     form.Get("input"),
				RequestID: form.Get("request_id"),
				Attempts:  strings.Split(form.Get("attempts"), "\n"),
			}
			if strings.TrimSpace(form.Get("context")) != "" {
				start.Context = []events.Document{{Name: "context", Text: form.Get("context")}}
			}
			return s.Service.Start(ctx, start)
		}),
		"POST /sessions/{id}/answer": s.answer,
		"POST /sessions/{id}/submit": s.act(func(ctx context.Context, id string, form url.Values) (checkpoint, error) {
			return s.Service.Submit(ctx, id, rules.Submit{Step: form.Get("step"), Reply: form.Get("reply")})
		}),
		"POST /sessions/{id}/choose": s.act(func(ctx context.Context, id string, form url.Values) (checkpoint, error) {
			run, _ := strconv.Atoi(form.Get("run")) // 0 means the latest run
			choice := rules.Choose{Run: run, Persona: form.Get("persona"), Channel: events.ViaPage}
			return s.Service.Choose(ctx, id, choice)
		}),
		"POST /sessions/{id}/fork": s.act(func(ctx context.Context, id string, form url.Values) (checkpoint, error) {
			at, _ := strconv.Atoi(form.Get("at")) // It is 0 for a fork at a question.
			return s.Service.Fork(ctx, id, service.Fork{At: at, Question: form.Get("question")}, events.ViaPage)
		}),
		"POST /sessions/{id}/resume": s.act(func(ctx context.Context, id string, form url.Values) (checkpoint, error) {
			var limits service.Limits
			if tokens, err := strconv.Atoi(form.Get("tokens")); err == nil {
				limits.MaxTokens = &tokens
			}
			if seconds, err := strconv.Atoi(form.Get("seconds")); err == nil {
				limits.StepTimeout = new(time.Duration(seconds) * time.Second)
			}
			return s.Service.Resume(ctx, id, limits)
		}),
		"POST /sessions/{id}/cancel": s.act(func(ctx context.Context, id string, _ url.Values) (checkpoint, error) {
			return s.Service.Cancel(ctx, id)
		}),
	}
}

// act returns a handler that passes a posted form to command, and then redirects to the session's page.
func (s Site) act(command func(context.Context, string, url.Values) (service.Checkpoint, error)) Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := r.ParseForm(); err != nil {
			return actors.Refuse(actors.ErrInvalid, "the form was not taken: %v", err)
		}
		checkpoint, err := command(r.Context(), r.PathValue("id"), r.PostForm)
		if err == nil {
			http.Redirect(w, r, "/sessions/"+checkpoint.Session, http.StatusSeeOther)
		}
		return err
	}
}
