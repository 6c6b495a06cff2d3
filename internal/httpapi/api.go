// Package httpapi offers the service over HTTP: JSON, server-sent events, MCP and the web page.
package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/schema"
	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/internal/mcpserver"
	"github.com/ponder/ponder/internal/service"
)

// Options configure the API.
type Options struct {
	// NoModel says that callers play every role.
	NoModel bool

	Service *service.Service
	// Token may do everything. ReadToken, if there is one, may only read and subscribe.
	Token, ReadToken string
	// Hosts are the names, besides loopback's, that requests may be addressed to. "*" is any.
	Hosts   []string
	Version string
	Logger  *slog.Logger
}

const (
	writeTimeout = 30 * time.Second
	maxWait      = 25 * time.Second
)

type api struct {
	Options
	closing context.Context // ends when the server starts to shut down
}

// Serve answers on a listener until ctx ends, and then lets the requests in progress finish.
func Serve(ctx context.Context, listener net.Listener, o Options) error {
	server := &http.Server{
		Handler:           Handler(ctx, o),
		ErrorLog:          slog.NewLogLogger(o.Logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), maxWait)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// Handler returns every route. Streams and waits end when ctx does.
func Handler(ctx context.Context, o Options) http.Handler {
	a := &api{o, ctx}
	mux := http.NewServeMux()
	for _, route := range a.routes() {
		mux.Handle(route.pattern, a.allow(route.needs, func(w http.ResponseWriter, r *http.Request) {
			if err := route.handle(w, r); err != nil {
				status, detail := a.explain(w, r, err)
				refuse(w, status, detail)
			}
		}))
	}
	tools := mcpserver.New(mcpserver.Options{
		Service: func(context.Context) (*service.Service, error) { return o.Service, nil },
		Version: o.Version,
		Shared:  true,
		NoModel: o.NoModel,
	})
	// Only a stateless handler supports the 2026-07-28 revision, and it lets any node serve any call.
	// The SDK's own check of the host is off, because guard does that check.
	mux.Handle("/mcp", a.allow(write, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools },
		&mcp.StreamableHTTPOptions{Stateless: true, DisableLocalhostProtection: true}).ServeHTTP))
	a.addPage(mux)
	return a.guard(mux)
}

// A problem is an error response in the format of RFC 9457.
type problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	// Writing fails only if the client has gone.
	_ = json.NewEncoder(w).Encode(problem{"about:blank", http.StatusText(status), status, detail})
}

// explain returns the HTTP status and the message for an error. Both the API and the page use it.
func (a *api) explain(w http.ResponseWriter, r *http.Request, err error) (status int, detail string) {
	status = http.StatusInternalServerError
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge || errors.Is(err, service.ErrTooLong):
		status = http.StatusRequestEntityTooLarge
		err = service.TooLong("the request")
	case errors.Is(err, actors.ErrInvalid):
		status = http.StatusBadRequest
	case errors.Is(err, actors.ErrNotFound):
		status = http.StatusNotFound
	case errors.Is(err, actors.ErrConflict):
		status = http.StatusConflict
	case errors.Is(err, service.ErrBusy):
		status = http.StatusTooManyRequests
		w.Header().Set("Retry-After", "3")
	case errors.Is(err, broker.ErrUnavailable):
		status = http.StatusServiceUnavailable
	}
	if status >= http.StatusInternalServerError && r.Context().Err() == nil {
		a.Logger.Error("a request failed", "route", r.Pattern, "session", r.PathValue("id"), "error", err)
	}
	return status, err.Error()
}

func reply(w http.ResponseWriter, status int, v any) error {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // it fails only if the client has gone
	return nil
}

// body reads a request's JSON. No body is an empty object.
func body[T any](r *http.Request) (v T, err error) {
	raw, err := io.ReadAll(decode.Text(r.Body))
	if err != nil {
		return v, err
	}
	if len(raw) == 0 {
		raw = []byte("{}")
	}
	if err := schema.DecodeArguments(raw, &v); err != nil {
		return v, actors.Refuse(actors.ErrInvalid, "the body was not taken: %v", err)
	}
	return v, nil
}

// query reads a request's parameters, as body reads its JSON.
func query[T any](r *http.Request) (v T, err error) {
	values := map[string]string{}
	for name, given := range r.URL.Query() {
		if given[0] != "" {
			values[name] = given[0]
		}
	}
	raw, _ := json.Marshal(values) // strings always encode
	if err := schema.Decode(raw, &v); err != nil {
		return v, actors.Refuse(actors.ErrInvalid, "the query was not taken: %v", err)
	}
	return v, nil
}
