package httpapi

import (
	"net/http"

	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/graph"
	"github.com/ponder/ponder/projections/sessions"
)

// A route is a handler, and what the OpenAPI document says of it.
type route struct {
	pattern string
	needs   right
	handle  func(http.ResponseWriter, *http.Request) error
	summary string
	// query, body and response are pointers to their structs. response may instead be a media type, as a string.
	query, body, response any
}

func (a *api) routes() []route {
	status := &service.Status{}
	wait := &waitQuery{}
	return []route{
		{"POST /v1/sessions", write, a.start,
			"Start a run.", wait, &service.Arguments{}, status},
		{"GET /v1/sessions", read, a.list,
			"List sessions, the latest first.", &sessions.Filter{}, nil, &[]sessions.Entry{}},
		{"GET /v1/sessions/{id}", read, a.status,
			"Say where a session stands.", &statusQuery{}, nil, status},
		{"GET /v1/sessions/{id}/report", read, a.report,
			"The reports of its runs.", &atQuery{}, nil, "text/markdown"},
		{"GET /v1/sessions/{id}/graph", read, a.graph,
			"Its thought graph.", &atQuery{}, nil, &graph.Document{}},
		{"GET /v1/sessions/{id}/events", read, a.export,
			"Its events, a CloudEvent a line.", nil, nil, "application/x-ndjson"},
		{"POST /v1/sessions/{id}/steps/{step}", write, a.submit,
			"Give an open step its reply, or fail it.", wait, &stepReply{}, status},
		{"POST /v1/sessions/{id}/questions/{question}", write, a.answer,
			"Answer an open question.", wait, &answer{}, status},
		{"POST /v1/sessions/{id}/choose", write, a.choose,
			"Record which move of a debate was taken.", wait, &choice{}, status},
		{"POST /v1/sessions/{id}/fork", write, a.fork,
			"Make a new session from its first events, or with another answer.", wait, &service.Fork{}, status},
		{"POST /v1/sessions/{id}/resume", write, a.resume,
			"Go on with a failed, interrupted or forked run.", wait, &resumeBody{}, status},
		{"POST /v1/sessions/{id}/cancel", write, a.cancel,
			"End its run for good.", nil, nil, status},
		{"GET /v1/events", read, a.stream,
			"Follow events. Last-Event-ID resumes after that position; 0 replays everything.",
			&streamQuery{}, nil, "text/event-stream"},
		{"GET /openapi.json", read, a.describe,
			"This document.", nil, nil, "application/json"},
		{"GET /metrics", read, a.metrics,
			"Prometheus's metrics.", nil, nil, "text/plain"},
		{"GET /healthz", none, a.health,
			"200 if the log and the work queue answer, and 503 if not.", nil, nil, "text/plain"},
	}
}
