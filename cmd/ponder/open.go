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
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/provider"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
)

// openWorkspace opens the workspace that the user named, or else the one that is recorded for the run.
// It returns the empty workspace if there is neither, or if the user gave --workspace none.
func (a *app) openWorkspace(recorded string) (workspace.Workspace, error) {
	dir := cmp.Or(a.workspace, recorded)
	if dir == "" || a.noWorkspace() {
		return "", nil
	}
	return workspace.Open(dir)
}

func (a *app) noWorkspace() bool { return strings.EqualFold(a.workspace, "none") }

// models returns the models to use for a run. recorded is what the run has used so far, and is empty for a new run.
//
// A run keeps its recorded models unless a flag names others. An environment variable is not enough to change them,
// because the run's text should not go to another provider by accident. The exception is a process with
// prefersOwnModels set: there, only a run whose roles the host plays keeps what it had.
func (a *app) models(recorded events.Models) (worker.Models, error) {
	deep := a.model
	standard := a.standardModel
	var kept events.Models
	keepRecorded := recorded.Deep == events.Host || (recorded.Deep != "" && !a.prefersOwnModels)
	if keepRecorded && !a.given("model") {
		kept = recorded
		deep = recorded.Deep
		if !a.given("standard-model") {
			standard = recorded.Standard
		}
	}
	models, err := provider.Resolve(deep, standard, os.Getenv)
	if err != nil {
		return models, err
	}
	return a.withPersonaModels(models, kept)
}

// config returns the service's configuration, as the global flags set it.
func (a *app) config() service.Config {
	return service.Config{
		Broker:      a.broker,
		KeepSecrets: a.keepSecrets,
		Models:      a.models,
		Workspace:   a.openWorkspace,
		Decisions:   a.decisionsDir,
		Language:    events.Language(a.language),
		Logger:      a.logger(slog.LevelError),
	}
}

// logger returns a logger that writes to stderr from the given level up. With --debug it writes every level.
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

// withService turns an action into a cobra RunE function, which keeps the service open while the action runs.
func (a *app) withService(do action) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		return a.useService(command.Context(), a.config(), func(s *service.Service) error {
			return do(command.Context(), s, args)
		})
	}
}

// useService opens the service, calls do, and closes the service again.
func (a *app) useService(ctx context.Context, config service.Config, do func(*service.Service) error) error {
	s, release, err := a.open(ctx, config)
	if err != nil {
		return err
	}
	defer release()
	return do(s)
}

// open opens the service, and warns if the log is damaged. The caller must call release when it is done.
func (a *app) open(ctx context.Context, config service.Config) (s *service.Service, release func(), err error) {
	if s, release, err = openService(ctx, config); err != nil {
		return nil, nil, err
	}
	if err := admin.Of(s.Store).Intact(ctx); err != nil {
		a.stderr.Complain("warning", err.Error())
	}
	return s, release, nil
}

// openService opens a service that lets go of its data directory on Ctrl-Z.
func openService(ctx context.Context, config service.Config) (s *service.Service, release func(), err error) {
	if s, err = service.Open(ctx, config); err != nil {
		return nil, nil, err
	}
	stop := releaseOnSuspend(s)
	release = func() {
		stop()
		s.Close()
	}
	return s, release, nil
}
