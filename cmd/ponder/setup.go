package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/internal/provider"
	"github.com/ponder/ponder/internal/setup"
)

func (a *app) setup() *cobra.Command {
	var write, install, uninstall bool
	command := &cobra.Command{
		Use:   "setup HOST",
		Short: "Install Ponder in a coding agent, or print its configuration",
		Long: "HOST is one of " + strings.Join(setup.Names(), ", ") + ".\n" +
			"--install adds the server, skills, hooks and sub-agents to claude-code, codex or gemini, " +
			"through the host's own command.\nWithout it, the configuration is printed for you to paste.",
		Args:      cobra.ExactArgs(1),
		ValidArgs: setup.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			host, err := setup.Find(args[0])
			if err != nil {
				return err
			}
			installation := setup.NewInstallation(host, a.stdin, a.stderr.Say)
			if uninstall {
				return installation.Uninstall(command.Context())
			}
			launch, err := a.launch(command, host)
			if err != nil {
				return err
			}
			if install {
				return installation.Install(command.Context(), launch)
			}
			return installation.Explain(launch, a.stdout.Say, write)
		},
	}
	command.Flags().BoolVar(&install, "install", false, "install the plugin, or bring it up to date")
	command.Flags().BoolVar(&uninstall, "uninstall", false, "remove the plugin, and keep your sessions")
	command.Flags().BoolVar(&write, "write", false, "install only the skill files, leaving any of your own alone")
	command.MarkFlagsMutuallyExclusive("install", "uninstall", "write")
	return command
}

// launch says how a host starts this program with the flags that were given here.
// It names the program by its full path, because a desktop host has a short PATH.
func (a *app) launch(command *cobra.Command, host setup.Host) (setup.Launch, error) {
	program, err := os.Executable()
	if err != nil {
		return setup.Launch{}, err
	}
	if strings.Contains(program, "go-build") {
		program = "ponder"
		a.stderr.Say("This binary is temporary: run `go install ./cmd/ponder` first.")
	}
	// The host runs in another folder, so paths must be absolute. givenFlags reads them back through the flags.
	for _, path := range a.storePaths() {
		if *path != "" {
			if *path, err = filepath.Abs(*path); err != nil {
				return setup.Launch{}, err
			}
		}
	}
	if a.given("nats") && withoutSecret(a.broker.URL) != a.broker.URL {
		a.broker.URL = ""
		a.stderr.Complain("warning", "--nats holds a secret, so it is left out. Set PONDER_NATS_URL for the host.")
	}
	shared := slices.Concat(givenFlags(command, storeFlagNames...), givenFlags(command, "decisions-dir", "lang"))
	if a.given("keep-secrets") && a.keepSecrets {
		shared = append(shared, "--keep-secrets")
	}
	models := givenFlags(command, "model", "standard-model")
	if a.given("persona-model") {
		models = append(models, "--persona-model", strings.Join(a.personaModels, ","))
	}
	return launchOf(program, host, shared, models), nil
}

// launchOf gives the shared flags to the server and to the hook, which must both find the same store.
func launchOf(program string, host setup.Host, shared, models []string) setup.Launch {
	hook := slices.Concat([]string{program, "hook", host.Name}, shared)
	for i, word := range hook {
		hook[i] = shellQuote(word)
	}
	return setup.Launch{
		Program:     program,
		ServerArgs:  slices.Concat([]string{"mcp"}, shared, models),
		HookCommand: strings.Join(hook, " "),
		Variables: slices.Concat(
			slices.Sorted(maps.Values(variables)),
			provider.Variables(),
			[]string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "HTTPS_PROXY", "NO_PROXY"},
		),
	}
}

// givenFlags returns those of the named flags that were on the command line, each followed by its value.
func givenFlags(command *cobra.Command, names ...string) (args []string) {
	for _, name := range names {
		if flag := command.Flag(name); flag.Changed && flag.Value.String() != "" {
			args = append(args, "--"+name, flag.Value.String())
		}
	}
	return args
}
