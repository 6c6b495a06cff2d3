package main

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/hook"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/store"
)

func (a *app) hook() *cobra.Command {
	return &cobra.Command{
		Use:   "hook HOST",
		Short: "Answer one event of a coding agent, from standard input",
		Long: "HOST is one of " + strings.Join(hook.Names(), ", ") + ". " +
			"`ponder setup HOST --install` makes the agent run this.",
		Args:      cobra.ExactArgs(1),
		ValidArgs: hook.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			host, err := hook.Find(args[0])
			if err != nil {
				return err
			}
			answer, err := hook.Hook{
				Host:         host,
				SettingsFile: hookSettingsFile(),
				Spool:        store.SpoolIn(a.broker.DataDir),
				Ponder:       "ponder" + a.storeFlags,
				AgentsPonder: a.commandForAgents(),
				Decisions:    a.decisionsDir,
				Language:     events.Language(a.language),
				KeepSecrets:  a.keepSecrets,
				WithStore: func(ctx context.Context, use func(*service.Service) error) error {
					return a.useService(ctx, a.config(), use)
				},
				Warn: func(err error) { a.stderr.Complain("warning", err.Error()) },
			}.Answer(command.Context(), a.stdin)
			if err != nil || answer == nil {
				return err
			}
			return json.NewEncoder(a.stdout).Encode(answer)
		},
	}
}

func hookSettingsFile() string { return filepath.Join(xdg.ConfigHome, "ponder", "hooks.json") }
