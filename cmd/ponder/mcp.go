package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/mcpserver"
	"github.com/ponder/ponder/internal/provider"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
)

func (a *app) mcp() *cobra.Command {
	var brief bool
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP on standard input and output",
		Long: "With no --model the host's own model plays the roles, and no key is needed. " +
			"`ponder setup` prints the configuration for a host.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			a.model = cmp.Or(a.model, events.Host)
			a.prefersOwnModels = true
			models, err := a.hostedModels(events.Models{})
			if errors.Is(err, provider.ErrNoKey) {
				// A host shows little of a server that exits. It does show a tool's error, so the server starts.
				a.stderr.Complain("warning", err.Error())
			} else if err != nil {
				return err
			}
			config, project := a.hostedConfig()
			store := &lazyService{app: a, config: config}
			defer store.close()
			server := mcpserver.New(mcpserver.Options{
				Service: store.open,
				Version: version(),
				NoModel: err == nil && models.Deep == nil,
				Ponder:  a.commandForAgents(),
				Project: project,
				Brief:   brief,
			})
			err = server.Run(command.Context(), mcpserver.Stdio(a.stdin, os.Stdout))
			if command.Context().Err() != nil {
				return nil // a signal is the normal way to stop a server
			}
			return err
		},
	}
	a.workspaceFlag(command.Flags(), "the project that the host names, or the git work tree that this is run in")
	command.Flags().BoolVar(&brief, "brief", true, "send nothing twice; --brief=false gives whole results")
	return command
}

// hostedConfig returns the configuration of a service that a host has started. Unless --workspace settles the
// matter, it also returns the project that supplies the workspace. A folder that is named in the log is never opened.
func (a *app) hostedConfig() (service.Config, *mcpserver.Project) {
	config := a.config()
	config.Models = a.hostedModels
	// "--workspace ." is the home folder if the host starts its servers there.
	if a.workspace != "" && !workspace.HoldsHome(a.workspace) {
		return config, nil
	}
	project := &mcpserver.Project{Warn: func(notice string) { a.stderr.Complain("warning", notice) }}
	config.Workspace = func(string) (workspace.Workspace, error) {
		if folder := project.Folder(); folder != "" {
			return workspace.Open(string(folder))
		}
		return "", nil
	}
	return config, project
}

// hostedModels is like models, but says how to get a missing key past the host.
func (a *app) hostedModels(recorded events.Models) (worker.Models, error) {
	models, err := a.models(recorded)
	if errors.Is(err, provider.ErrNoKey) {
		err = fmt.Errorf("%w. A host may withhold your shell's variables, so set it under env in the host's entry "+
			"for this server (in Codex, list it in env_vars) and restart the host. Without --model, no key is needed",
			err)
	}
	return models, err
}

// A lazyService opens the store when it is first needed, and tries again next time if it could not.
type lazyService struct {
	app     *app
	config  service.Config
	mu      sync.Mutex
	service *service.Service
	release func()
}

func (l *lazyService) open(ctx context.Context) (_ *service.Service, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.service == nil {
		l.service, l.release, err = l.app.open(ctx, l.config)
	}
	return l.service, err
}

func (l *lazyService) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.service != nil {
		l.release()
	}
}
