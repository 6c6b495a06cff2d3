package main

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/provider"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
)

// folder returns the workspace that the user named, or else the one that a run had before.
func (a *app) folder(recorded string) (workspace.Workspace, error) {
	dir := cmp.Or(a.workspace, recorded)
	if dir == "" || a.noWorkspace() {
		return "", nil
	}
	return workspace.Open(dir)
}

func (a *app) noWorkspace() bool { return strings.EqualFold(a.workspace, "none") }

// models returns the models for a run that has had some, or none. A run keeps its own unless a flag names
// others: its text was not meant for whichever provider a variable happens to name.
func (a *app) models(recorded events.Models) (worker.Models, error) {
	deep, standard := a.model, a.standardModel
	if keeps := recorded.Deep == events.Host || recorded.Deep != "" && !a.oneModel; keeps && !a.given("model") {
		deep = recorded.Deep
		if !a.given("standard-model") {
			standard = recorded.Standard
		}
	}
	return provider.Resolve(deep, standard, os.Getenv)
}

func (a *app) config() service.Config {
	return service.Config{Broker: a.broker, Models: a.models, Workspace: a.folder, Language: events.Language(a.language), Logger: a.logger(slog.LevelError)}
}

func (a *app) logger(level slog.Level) *slog.Logger {
	if a.debug {
		level = slog.LevelDebug
	}
	if a.json {
		return slog.New(slog.NewJSONHandler(a.stderr, &slog.HandlerOptions{Level: level}))
	}
	return slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: level}))
}

// An action is the body of a command that needs the log.
type action func(ctx context.Context, s *service.Service, args []string) error

func (a *app) withService(do action) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		return a.use(command.Context(), a.config(), func(s *service.Service) error { return do(command.Context(), s, args) })
	}
}

// use opens the service for as long as do runs.
func (a *app) use(ctx context.Context, config service.Config, do func(*service.Service) error) error {
	s, release, err := a.open(ctx, config)
	if err != nil {
		return err
	}
	defer release()
	return do(s)
}

func (a *app) open(ctx context.Context, config service.Config) (s *service.Service, release func(), err error) {
	if s, err = service.Open(ctx, config); err != nil {
		return nil, nil, err
	}
	if err := s.Intact(ctx); err != nil {
		a.stderr.Complain("warning", err.Error())
	}
	stop := yieldOnSuspend(s)
	return s, func() { stop(); s.Close() }, nil
}
