// Package ponder embeds Ponder in a Go program. It is the only import that most programs need.
//
// [Open] returns an [Engine]. [Engine.Run] takes a request through a protocol, and [Engine.Answer] answers the
// questions that it raises. Everything is stored in a log, which [Engine.Subscribe] follows and [Engine.Replay] reads
// back. The log is the one that the ponder command uses, and both may have it open at once.
package ponder

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/provider"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
)

// These are what a program needs to bring a model of its own.
type (
	// A Model completes a conversation.
	Model = worker.Model
	// A ModelRequest is one call of a [Model].
	ModelRequest = worker.Request
	// A Completion is what a [Model] wrote.
	Completion = worker.Completion
)

// A call that returns one of these errors has changed nothing. Match them with [errors.Is].
var (
	ErrInvalid  = actors.ErrInvalid
	ErrNotFound = actors.ErrNotFound
	ErrConflict = actors.ErrConflict
)

// Options say where the log is, and which model plays the roles. Only DataDir or URL is required.
type Options struct {
	// DataDir is a folder for the log. It is made if it is missing.
	DataDir string
	// URL is a NATS server or cluster to use instead, and CredsFile its credentials.
	URL, CredsFile string

	// Model is PROVIDER/NAME, such as "ollama/qwen3". Keys and addresses come from the same environment variables as
	// for the ponder command. If it is empty, the first provider that has a key is used.
	Model string
	// StandardModel is a cheaper model for every role but the thinker.
	StandardModel string
	// OwnModel plays every role, in place of a provider's.
	OwnModel Model

	// Workspace is a folder in which the roles may look things up. If it is empty, they read no file.
	Workspace string
	// Language is "en" or "ko". If it is empty, each run uses the language of its input.
	Language events.Language
	// KeepSecrets turns off the masking of keys, tokens and passwords.
	KeepSecrets bool
	Logger      *slog.Logger
}

// An Engine is a program's access to Ponder. It is safe for concurrent use.
type Engine struct{ service *service.Service }

// Open connects to the log. It needs no model until a run does, so a program that only reads may have none.
func Open(ctx context.Context, o Options) (*Engine, error) {
	switch {
	case o.DataDir == "" && o.URL == "":
		return nil, actors.Refuse(ErrInvalid, "set Options.DataDir or Options.URL")
	case o.OwnModel != nil && o.Model+o.StandardModel != "":
		return nil, actors.Refuse(ErrInvalid, "set Options.OwnModel or Options.Model, not both")
	case o.Language != "" && o.Language != events.English && o.Language != events.Korean:
		return nil, actors.Refuse(ErrInvalid, "Options.Language must be en or ko, not %.40q", o.Language)
	}
	s, err := service.Open(ctx, service.Config{
		Broker:      broker.Options{DataDir: o.DataDir, URL: o.URL, CredsFile: o.CredsFile},
		Models:      o.models,
		Workspace:   o.workspace,
		Language:    o.Language,
		KeepSecrets: o.KeepSecrets,
		Logger:      o.Logger,
	})
	if err != nil {
		return nil, err
	}
	return &Engine{service: s}, nil
}

// Close stops the engine's work. A run that it leaves unfinished can be resumed, by this program or another.
func (e *Engine) Close() { e.service.Close() }

// models returns the models for a run. Unless the options name others, a run keeps those that it had.
func (o Options) models(recorded events.Models) (worker.Models, error) {
	if o.OwnModel != nil {
		return worker.Models{Deep: o.OwnModel, Standard: o.OwnModel}, nil
	}
	named := events.Models{Deep: o.Model, Standard: o.StandardModel}
	if o.Model == "" {
		named = events.Models{Deep: recorded.Deep, Standard: cmp.Or(o.StandardModel, recorded.Standard)}
	}
	models, err := provider.Resolve(named.Deep, named.Standard, os.Getenv)
	isHost := err == nil && models.Deep == nil
	if isHost || errors.Is(err, provider.ErrNoModel) {
		return models, actors.Refuse(ErrInvalid,
			"no model can play the roles: set Options.Model to PROVIDER/NAME, or set Options.OwnModel")
	}
	return models, err
}

func (o Options) workspace(string) (workspace.Workspace, error) {
	if o.Workspace == "" {
		return "", nil
	}
	return workspace.Open(o.Workspace)
}
