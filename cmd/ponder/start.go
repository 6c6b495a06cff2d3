package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	decoding "github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/internal/provider"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/terminal"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections/run"
)

// startsProtocol makes a command start a run of a protocol, and returns that command. It adds the flags that all
// protocols share. fill is called to copy the command's own flags and arguments into the request.
func (a *app) startsProtocol(
	command *cobra.Command,
	protocol events.Protocol,
	fill func(request *service.Start, args []string) error,
) *cobra.Command {
	request := service.Start{Protocol: protocol}
	flags := command.Flags()
	flags.StringVar(&request.Session, "session", "", "add the run to this `session`")
	files := flags.StringArray("context", nil, "a `file` for the roles to read; may be repeated")
	a.workspaceFlag(flags, "the git work tree that this is run in")
	limits := limitFlags(flags)
	command.RunE = func(command *cobra.Command, args []string) error {
		request.Limits = limits()
		request.NoLookups = a.noWorkspace()
		a.workspace = cmp.Or(a.workspace, string(workspace.Current()))
		if _, err := a.openWorkspace(""); err != nil {
			return err
		}
		if err := fill(&request, args); err != nil {
			return err
		}
		for _, file := range *files {
			document, err := a.readDocument(file)
			if err != nil {
				return err
			}
			if strings.TrimSpace(document.Text) == "" {
				a.stderr.Complain("warning", "the context file "+document.Name+" is empty")
			}
			request.Context = append(request.Context, document)
		}
		if err := request.Check(); err != nil {
			return err
		}
		return a.useService(command.Context(), a.config(), func(s *service.Service) error {
			return a.startAndFollow(command.Context(), s, request)
		})
	}
	return command
}

// startAndFollow starts a run, and follows it. To verify against prose takes two runs: the first draws out the clauses.
func (a *app) startAndFollow(ctx context.Context, s *service.Service, request service.Start) error {
	checkpoint, err := s.Start(ctx, request)
	switch {
	case errors.Is(err, service.ErrNothingToVerify) && a.json:
		return a.printJSON(service.Status{Status: run.Idle, Report: err.Error()})
	case errors.Is(err, service.ErrNothingToVerify):
		return a.stdout.Markdown(err.Error() + "\n")
	case errors.Is(err, provider.ErrNoModel) && request.Protocol == events.Verify:
		return fmt.Errorf("%w\n  checks alone   --no-model (code and the checks decide what they can)", err)
	case err != nil:
		return err
	case checkpoint.Protocol == request.Protocol:
		return a.follow(ctx, s, checkpoint)
	}
	status, err := a.waitAndAsk(ctx, s, checkpoint)
	if err != nil || status.Awaits() != service.AwaitsChange {
		return a.finish(ctx, status, err)
	}
	return a.startAndFollow(ctx, s, request)
}

// workspaceFlag adds --workspace. byDefault is only for the help text: the command applies its own default.
func (a *app) workspaceFlag(flags *pflag.FlagSet, byDefault string) {
	flags.StringVar(&a.workspace, "workspace", "",
		"the `folder` that roles may look into, or none (default: "+byDefault+")")
}

// limitFlags adds the flags that bound a run, and returns a function that reads them.
func limitFlags(flags *pflag.FlagSet) func() service.Limits {
	tokens := flags.Int("max-tokens", 0, "stop the run once it has used this many tokens, in and out")
	timeout := flags.Duration("step-timeout", service.DefaultStepTimeout, "how long a model may take over one step")
	return func() service.Limits {
		return service.Limits{
			MaxTokens:   given(flags, "max-tokens", tokens),
			StepTimeout: given(flags, "step-timeout", timeout),
		}
	}
}

// given returns a flag's value, or nil if the user left it out.
func given[T any](flags *pflag.FlagSet, name string, value *T) *T {
	if !flags.Changed(name) {
		return nil
	}
	return value
}

// readInput joins the words of a command line, or reads standard input for "-".
func (a *app) readInput(words ...string) (string, error) {
	if len(words) != 1 || words[0] != "-" {
		return strings.Join(words, " "), nil
	}
	stdin := a.stdin
	a.stdin = nil // standard input can be read only once
	if stdin == nil {
		return "", actors.Refuse(actors.ErrInvalid, "only one text can come from standard input")
	}
	if terminal.Attended() {
		a.stderr.Say("Reading from the terminal; end with Ctrl-D.")
	}
	// A read cannot be cancelled, so it runs in a goroutine and Ctrl-C can still end the command.
	var text string
	read := make(chan error, 1)
	go func() {
		var err error
		text, err = service.ReadText("standard input", stdin)
		read <- err
	}()
	select {
	case err := <-read:
		return text, err
	case <-a.interruption:
		return "", context.Canceled
	}
}

// readDocument reads a file, or standard input for "-". Only its base name reaches the log.
func (a *app) readDocument(path string) (events.Document, error) {
	if path == "-" {
		text, err := a.readInput(path)
		return a.document("stdin", text), err
	}
	path, err := workspace.Expand(path)
	if err != nil {
		return events.Document{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return events.Document{}, actors.Refuse(actors.ErrInvalid, "%v", err)
	}
	defer file.Close()
	text, err := service.ReadText(path, file)
	return a.document(filepath.Base(path), text), err
}

// document makes a document of a file's text. Stray bytes that are not UTF-8 are replaced, with a warning.
func (a *app) document(name, text string) events.Document {
	text, replaced := decoding.Repair(text)
	a.warnOfReplaced(name, replaced)
	return events.Document{Name: name, Text: text}
}

func (a *app) warnOfReplaced(what string, replaced int) {
	if replaced == 1 {
		a.stderr.Complain("warning", what+" has 1 byte that is not UTF-8; it was replaced")
	} else if replaced > 1 {
		a.stderr.Complain("warning",
			fmt.Sprintf("%s has %d bytes that are not UTF-8; they were replaced", what, replaced))
	}
}
