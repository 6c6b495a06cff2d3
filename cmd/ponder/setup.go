package main

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"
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
			switch {
			case err != nil:
				return err
			case install:
				return a.installPlugin(command, host)
			case uninstall:
				return a.uninstallPlugin(command, host)
			}
			return a.printConfiguration(command, host, write)
		},
	}
	command.Flags().BoolVar(&install, "install", false, "install the plugin, or bring it up to date")
	command.Flags().BoolVar(&uninstall, "uninstall", false, "remove the plugin, and keep your sessions")
	command.Flags().BoolVar(&write, "write", false, "install only the skill files, leaving any of your own alone")
	command.MarkFlagsMutuallyExclusive("install", "uninstall", "write")
	return command
}

func (a *app) installPlugin(command *cobra.Command, host setup.Host) error {
	launch, err := a.launch(command, host)
	if err != nil {
		return err
	}
	plan, err := a.installation(host).PlanInstall(command.Context(), launch)
	if err != nil {
		return err
	}
	if err := a.carryOut(command, plan); err != nil {
		return err
	}
	a.stderr.Say("Ponder is installed in " + host.Name + ", from its next start. " +
		"If you once pasted an entry for Ponder into its configuration, remove that.")
	a.stderr.Say("Left for you: " + host.TrustStep())
	return nil
}

func (a *app) uninstallPlugin(command *cobra.Command, host setup.Host) error {
	plan, err := a.installation(host).PlanUninstall(command.Context())
	if err != nil {
		return err
	}
	if len(plan) == 0 {
		a.stderr.Say("Ponder's plugin is not installed in " + host.Name + ".")
		return nil
	}
	if err := a.carryOut(command, plan); err != nil {
		return err
	}
	a.stderr.Say("Ponder is removed from " + host.Name + ". Your sessions are kept.")
	return nil
}

// pluginsFolder is beside the default data directory, so that a plugin outlives any one store.
func pluginsFolder() string { return filepath.Join(xdg.DataHome, "ponder-plugin") }

func (a *app) installation(host setup.Host) setup.Installation {
	return setup.Installation{
		Host:       host,
		Folder:     filepath.Join(pluginsFolder(), host.Name),
		CodexHome:  cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(xdg.Home, ".codex")),
		GeminiHome: filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), xdg.Home), ".gemini"),
		Stdin:      a.stdin,
		Output:     os.Stderr,
	}
}

// carryOut says all that a plan will change, and then makes the changes.
func (a *app) carryOut(command *cobra.Command, plan []setup.Change) error {
	a.stderr.Say("Ponder will:")
	for _, change := range plan {
		a.stderr.Say("  " + change.Description)
	}
	for _, change := range plan {
		if err := change.Make(command.Context()); err != nil {
			return err
		}
	}
	return nil
}

// printConfiguration prints the server's entry alone on stdout, so that it can be redirected to a file.
func (a *app) printConfiguration(command *cobra.Command, host setup.Host, writeSkills bool) error {
	launch, err := a.launch(command, host)
	if err != nil {
		return err
	}
	a.stderr.Say("Add this to " + host.Where + ":")
	a.stdout.Say(host.Configuration(launch))
	if host.HooksWhere != "" {
		a.stderr.Say("For the hooks, add this to " + host.HooksWhere + ":")
		a.stderr.Say(host.Hooks(launch))
	}
	if host.TakesPlugin() {
		a.stderr.Say("--install does this for you, and adds the skills, hooks and sub-agents.")
	} else {
		a.stderr.Say("This is untested: it follows the documentation of " + host.Name + ".")
	}
	if !writeSkills {
		if host.Skills != "" && !host.TakesPlugin() {
			a.stderr.Say("--write installs the skills in ~/" + host.Skills + ".")
		}
		return nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	messages, err := host.WriteSkills(home)
	a.stderr.Say(strings.Join(messages, "\n"))
	return err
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
	for _, path := range []*string{
		&a.broker.DataDir, &a.broker.CredsFile, &a.broker.CAFile, &a.broker.CertFile, &a.broker.KeyFile,
	} {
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
	shared := givenFlags(command,
		"data-dir", "nats", "creds", "nats-ca", "nats-cert", "nats-key", "decisions-dir", "lang")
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
		ServerArgs:  slices.Concat([]string{"mcp", "--brief"}, shared, models),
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
