package setup

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"
)

// PluginsFolder holds the plugin of each host. It is beside the default data directory, so that a plugin outlives any
// one store.
func PluginsFolder() string { return filepath.Join(xdg.DataHome, "ponder-plugin") }

// NewInstallation returns the plugin's place in a host for the present user. It touches no file.
func NewInstallation(host Host, stdin io.Reader, tell func(string)) Installation {
	return Installation{
		Host:       host,
		Folder:     filepath.Join(PluginsFolder(), host.Name),
		CodexHome:  cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(xdg.Home, ".codex")),
		GeminiHome: filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), xdg.Home), ".gemini"),
		Stdin:      stdin,
		Output:     os.Stderr,
		Tell:       tell,
	}
}

// Install installs the plugin, or brings it up to date. It is safe to repeat after an error.
func (in Installation) Install(ctx context.Context, launch Launch) error {
	plan, err := in.planInstall(ctx, launch)
	if err != nil {
		return err
	}
	if err := in.carryOut(ctx, plan); err != nil {
		return err
	}
	in.Tell("Ponder is installed in " + in.Host.Name + ", from its next start. " +
		"If you once pasted an entry for Ponder into its configuration, remove that.")
	in.Tell("Left for you: " + in.Host.installer.trust)
	return nil
}

// Uninstall removes the plugin, if it is installed. It keeps the user's sessions.
func (in Installation) Uninstall(ctx context.Context) error {
	plan, err := in.planUninstall(ctx)
	if err != nil {
		return err
	}
	if len(plan) == 0 {
		in.Tell("Ponder's plugin is not installed in " + in.Host.Name + ".")
		return nil
	}
	if err := in.carryOut(ctx, plan); err != nil {
		return err
	}
	in.Tell("Ponder is removed from " + in.Host.Name + ". Your sessions are kept.")
	return nil
}

// carryOut says all that a plan will change, and then makes the changes.
func (in Installation) carryOut(ctx context.Context, plan []Change) error {
	in.Tell("Ponder will:")
	for _, change := range plan {
		in.Tell("  " + change.Description)
	}
	for _, change := range plan {
		if err := change.Make(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Explain tells the user how to configure the host by hand, and with writeSkills installs the skill files.
// Only the server's entry goes to printEntry, so that it can be redirected to a file.
func (in Installation) Explain(launch Launch, printEntry func(string), writeSkills bool) error {
	host := in.Host
	in.Tell("Add this to " + host.Where + ":")
	printEntry(host.Configuration(launch))
	if host.HooksWhere != "" {
		in.Tell("For the hooks, add this to " + host.HooksWhere + ":")
		in.Tell(host.Hooks(launch))
	}
	if host.TakesPlugin() {
		in.Tell("--install does this for you, and adds the skills, hooks and sub-agents.")
	} else {
		in.Tell("This is untested: it follows the documentation of " + host.Name + ".")
	}
	if !writeSkills {
		if host.Skills != "" && !host.TakesPlugin() {
			in.Tell("--write installs the skills in ~/" + host.Skills + ".")
		}
		return nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	messages, err := host.WriteSkills(home)
	in.Tell(strings.Join(messages, "\n"))
	return err
}
