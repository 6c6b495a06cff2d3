package main

import (
	"cmp"
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/mcpserver"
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
			// The workspace is never left empty, so the server never opens a folder that is named in the log.
			a.workspace = cmp.Or(a.workspace, string(workspace.Around(".")), "none")
			if _, err := a.models(events.Models{}); err != nil {
				return err
			}
			store := &lazyService{app: a}
			defer store.close()
			server := mcpserver.New(mcpserver.Options{Service: store.open, Version: version(), Brief: brief})
			err := server.Run(command.Context(), &mcp.StdioTransport{})
			if command.Context().Err() != nil {
				return nil // a signal is the normal way to stop a server
			}
			return err
		},
	}
	a.workspaceFlag(command.Flags(), "the git work tree that this is run in")
	command.Flags().BoolVar(&brief, "brief", false, "send nothing twice, which costs an agent far less context")
	return command
}

// A lazyService opens the store when it is first needed, and tries again next time if it could not.
type lazyService struct {
	app     *app
	mu      sync.Mutex
	service *service.Service
	release func()
}

func (l *lazyService) open(ctx context.Context) (_ *service.Service, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.service == nil {
		l.service, l.release, err = l.app.open(ctx, l.app.config())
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
