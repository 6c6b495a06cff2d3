package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/internal/setup"
)

func (a *app) setup() *cobra.Command {
	var write bool
	command := &cobra.Command{
		Use:   "setup HOST",
		Short: "Print the MCP configuration for a coding agent, and install its skills",
		Long: "HOST is one of " + strings.Join(setup.Names(), ", ") + ". " +
			"Your configuration files are never edited.",
		Args:      cobra.ExactArgs(1),
		ValidArgs: setup.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			host, err := setup.Find(args[0])
			if err != nil {
				return err
			}
			configuration, err := a.hostConfiguration(command, host)
			if err != nil {
				return err
			}
			a.stderr.Say("Add this to " + host.Where + ":")
			a.stdout.Say(configuration)
			if !write {
				if host.Skills != "" {
					a.stderr.Say("--write installs the skills in ~/" + host.Skills + ".")
				}
				return nil
			}
			home, err := os.UserHomeDir()
			if err != nil {
				return err
			}
			messages, err := host.Install(home)
			a.stderr.Say(strings.Join(messages, "\n"))
			return err
		},
	}
	command.Flags().BoolVar(&write, "write", false, "install the skill files, leaving any of your own alone")
	return command
}

// hostConfiguration returns the entry that makes a host run `ponder mcp` with the flags that were given here.
// The entry names this program by its full path, because a desktop host has a short PATH.
func (a *app) hostConfiguration(command *cobra.Command, host setup.Host) (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.Contains(program, "go-build") {
		program = "ponder"
		a.stderr.Say("This binary is temporary: run `go install ./cmd/ponder` first.")
	}
	// The host runs in another folder, so the path must be absolute. The loop below reads it back through the flag.
	a.broker.DataDir, err = filepath.Abs(a.broker.DataDir)
	if err != nil {
		return "", err
	}
	args := []string{"mcp", "--brief"}
	for _, name := range []string{"data-dir", "model", "standard-model", "lang"} {
		if flag := command.Flag(name); flag.Changed && flag.Value.String() != "" {
			args = append(args, "--"+name, flag.Value.String())
		}
	}
	return host.Configuration(program, args)
}
