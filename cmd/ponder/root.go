package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/terminal"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections/text"
)

// app holds the flags that every command takes, and the process's streams.
type app struct {
	stdin          io.Reader
	interruption   <-chan struct{} // closed on Ctrl-C or SIGTERM
	stdout, stderr terminal.Screen
	// ask puts a round of questions to a person. It is nil if nobody is at a terminal; they then stay open in the log.
	ask    func(context.Context, []*events.QuestionAsked, text.Voice) ([]rules.Answer, error)
	parsed bool // the command line was understood, so an error is not one of usage

	broker               broker.Options
	json                 bool
	language             string
	model, standardModel string
	personaModels        []string
	workspace            string
	decisionsDir         string
	debug                bool
	keepSecrets          bool

	// given reports whether a flag was on the command line. A value from the environment does not count.
	given func(flag string) bool
	// prefersOwnModels makes the process use its own models for a run, in place of those that the run recorded.
	prefersOwnModels bool
	// recordPath is the record that is being verified, as the user typed it.
	recordPath string
	// storeFlags holds the flags that say where the log is, to be repeated in suggested commands.
	storeFlags string
	// hideNextCommand is set when the user cannot act on what is shown, as in a replay or the demo.
	hideNextCommand bool
}

// storeFlagNames are the global flags that say where the log is.
var storeFlagNames = []string{"data-dir", "nats", "creds", "nats-ca", "nats-cert", "nats-key"}

// variables gives the environment variable behind each global flag.
var variables = map[string]string{
	"data-dir":       "PONDER_DATA_DIR",
	"nats":           "PONDER_NATS_URL",
	"creds":          "PONDER_CREDS",
	"nats-ca":        "PONDER_NATS_CA",
	"nats-cert":      "PONDER_NATS_CERT",
	"nats-key":       "PONDER_NATS_KEY",
	"json":           "PONDER_JSON",
	"lang":           "PONDER_LANG",
	"model":          "PONDER_MODEL",
	"standard-model": "PONDER_STANDARD_MODEL",
	"decisions-dir":  "PONDER_DECISIONS_DIR",
	"persona-model":  "PONDER_PERSONA_MODELS",
	"keep-secrets":   "PONDER_KEEP_SECRETS",
	"debug":          "PONDER_DEBUG",
}

// root builds the ponder command, with its global flags and all its subcommands.
func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "ponder",
		Short: "A reasoning engine for developers and their coding agents",
		Long: "Ponder vets a request, records what was agreed, and checks the finished change against it.\n" +
			"It also refines an answer or breaks a stuck loop, and keeps every step in a log.\n" +
			"New here? Run `ponder demo`. SESSION is an id, a unique prefix of one, or `last`.",
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.configure,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.broker.DataDir, "data-dir", filepath.Join(xdg.DataHome, "ponder"), "where sessions are kept")
	flags.StringVar(&a.broker.URL, "nats", "", "the `URL` of a NATS server, in place of a data directory")
	flags.StringVar(&a.broker.CredsFile, "creds", "", "a NATS credentials `file`")
	flags.StringVar(&a.broker.CAFile, "nats-ca", "", "a `file` with the authority to trust for TLS to NATS")
	flags.StringVar(&a.broker.CertFile, "nats-cert", "", "a `file` with this client's TLS certificate")
	flags.StringVar(&a.broker.KeyFile, "nats-key", "", "a `file` with its key")
	flags.BoolVar(&a.json, "json", false, "print JSON")
	flags.StringVar(&a.language, "lang", "auto", "the language of reports: auto, en or ko")
	flags.StringVar(&a.model, "model", "", "the deep model: `PROVIDER/NAME`, or host to play the roles yourself")
	flags.StringVar(&a.standardModel, "standard-model", "", "the standard model: `PROVIDER/NAME`")
	flags.StringVar(&a.decisionsDir, "decisions-dir", "",
		"the `folder` of decision records in the repository, or none (default: docs/decisions, or an ADR folder)")
	flags.StringSliceVar(&a.personaModels, "persona-model", nil, "a persona's own model: `PERSONA=PROVIDER/NAME`")
	flags.BoolVar(&a.keepSecrets, "keep-secrets", false, "store and send keys and passwords as they are, unmasked")
	flags.BoolVar(&a.debug, "debug", false, "log what happens to stderr")
	for name, variable := range variables {
		flags.Lookup(name).Usage += " [$" + variable + "]"
	}
	group := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, command := range commands {
			command.GroupID = id
			addUsageToArgErrors(command)
			root.AddCommand(command)
		}
	}
	cobra.EnableCommandSorting = false
	group("reason", "Reason:", a.think(), a.verify(), a.witness(), a.socratic(), a.unstuck(), a.demo())
	group("move", "Move a run on:", a.status(), a.answer(), a.choose(), a.submit(), a.resume(), a.cancel())
	group("read", "Read the log:",
		a.clauses(), a.recall(), a.sessions(), a.show(), a.graph(), a.why(), a.replay(), a.watch(), a.schema())
	group("keep", "Work with the log:",
		a.record(), a.amend(), a.fork(), a.diff(), a.audit(), a.export(), a.importFile(), a.rebuild(), a.forget())
	group("serve", "Serve:", a.mcp(), a.hook(), a.setup(), a.serve(), a.worker())
	root.AddCommand(a.doctor(), a.version())
	// By default, cobra prints its help and exits with 0 for an unknown shell. Make that a usage error.
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(*cobra.Command, []string) error {
			return actors.Refuse(actors.ErrInvalid, "name a shell: bash, zsh, fish or powershell")
		}
	}
	// A command's help shows only its own flags.
	const globalFlags = "Global Flags:\n{{.InheritedFlags.FlagUsages | trimTrailingWhitespaces}}"
	const pointer = "`ponder --help` lists the flags that every command takes."
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), globalFlags, pointer, 1))
	return root
}

// configure runs before every command. It takes the flags that were left out from the environment, and checks them all.
func (a *app) configure(command *cobra.Command, _ []string) error {
	flags := command.Flags()
	a.given = flags.Changed
	a.broker.Notify = func(message string) { a.stderr.Say("[Log] " + message) }
	a.broker.OnStuck = func(err error) {
		a.stderr.Complain("ponder", "the data directory "+a.broker.DataDir+": "+err.Error())
		os.Exit(int(exitFailed))
	}
	a.interruption = command.Context().Done()
	if a.broker.DataDir == "" {
		return errors.New("--data-dir is empty")
	}
	for _, name := range storeFlagNames {
		if flags.Changed(name) {
			value := flags.Lookup(name).Value.String()
			if name == "nats" {
				value = withoutSecret(value)
			}
			a.storeFlags += " --" + name + " " + shellQuote(value)
		}
	}
	for name, variable := range variables {
		// --data-dir on the command line wins over a NATS server in the environment.
		overridden := flags.Changed(name) || (name == "nats" && flags.Changed("data-dir"))
		value := strings.TrimSpace(os.Getenv(variable))
		if value != "" && !overridden {
			if err := flags.Lookup(name).Value.Set(value); err != nil {
				// Only a boolean flag can fail here: the others take any text.
				return fmt.Errorf("%s must be true or false, not %.40q", variable, value)
			}
		}
	}
	if err := a.expandPaths(); err != nil {
		return err
	}
	a.language = strings.ToLower(a.language)
	switch a.language {
	case "auto":
		a.language = ""
	case string(events.English), string(events.Korean):
	default:
		return fmt.Errorf("--lang must be auto, en or ko, not %q", a.language)
	}
	if err := command.ValidateRequiredFlags(); err != nil {
		return err
	}
	if err := command.ValidateFlagGroups(); err != nil {
		return err
	}
	if !a.json && terminal.Attended() {
		a.ask = a.stderr.Form().Ask
	}
	a.parsed = true
	return nil
}

// storePaths returns the values of the store's flags that are paths.
func (a *app) storePaths() []*string {
	b := &a.broker
	return []*string{&b.DataDir, &b.CredsFile, &b.CAFile, &b.CertFile, &b.KeyFile}
}

// expandPaths replaces ~ and variables in the paths that flags and the environment gave, as a shell would have.
func (a *app) expandPaths() (err error) {
	for _, path := range append(a.storePaths(), &a.workspace) {
		if *path, err = workspace.Expand(*path); err != nil {
			return err
		}
	}
	return nil
}

// addUsageToArgErrors adds the command's usage line, which names its arguments, to any error about those arguments.
func addUsageToArgErrors(command *cobra.Command) {
	if check := command.Args; check != nil {
		command.Args = func(command *cobra.Command, args []string) error {
			if err := check(command, args); err != nil {
				return fmt.Errorf("%w\nUsage: ponder %s", err, command.Use)
			}
			return nil
		}
	}
}

// optional returns argument i, or "" if it was left out.
func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}
